"""Visits every screen, dialog and menu of the real window, filled by a scripted model."""

import asyncio
import json
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QWidget

from tests.support import tour_world
from tests.support.local_servers import LOCAL_PRESETS
from tests.support.tour_world import local
from tests.support.window import Driver, activate, fill, until
from workbench.calls.prices import Price
from workbench.connections.connection import Connection
from workbench.project.consent import Code
from workbench.ui.connections.price_dialog import edit_price
from workbench.ui.consent import ask_consent
from workbench.ui.fault_dialog import FaultDialog
from workbench.ui.projects.merge_dialog import merge_with_disk
from workbench.ui.tasks import Tasks
from workbench.ui.user import WindowUser
from workbench.ui.widgets.dialogs import shown
from workbench.ui.widgets.focus import scroll_into_view
from workbench.ui.widgets.segments import Segments
from workbench.ui.window import MainWindow

# Those from `blocks` to `exchange` go on from `author`.
PARTS = (
    *("first_start", "author", "blocks", "test", "tuning", "history", "connections", "exchange"),
    *("desk", "tools", "trouble"),
)


class Tour:
    """At each stop it awaits `visit(name, surface)`, where the surface is the window, a dialog or a menu."""

    def __init__(self, services, server, folder, visit):
        self._services, self._folder, self._visit, self._menus = services, folder, visit, set()
        server.script = [tour_world.model]
        services.connections.save(Connection("test", "vllm", base_url=server.url))
        for name in LOCAL_PRESETS:  # or the system check would ask whatever listens on their usual ports
            services.connections.save(Connection(name, name, base_url=server.url))
        services.prices.set("test/tiny", Price(0.1, 0.4))
        services.prices.set("test/large", Price(2, 8))
        self.window = MainWindow(services, [])
        self.app = Driver(self.window)

    async def take(self, size, parts=PARTS):
        self.window.showNormal()
        self.window.resize(size)
        await activate(self.window)
        try:
            for part in parts:
                await getattr(self, f"_{part}")()
        finally:
            await self.window.tasks.stop()
            await self.window.shut_down(keep_drafts=False)

    async def _first_start(self):
        await self._screen("first start")
        for title in self.window.menuBar().actions():
            await self._menu(f"menu {self.window.menuBar().actions().index(title)}", QMenu.menuInAction(title))
        for name in ("examples", "palette", "guide", "shortcuts", "doctor", "about"):
            await self._dialog(name, self._action(name))
        self._do("close")  # which leaves a new project
        await self._settle(self.window)
        for view in ("author", "desk", "test", "ablate", "improve", "history"):
            self._do(view)
            await self._screen(f"empty {view}")

    async def _author(self):
        await self._open(tour_world.classifier)
        await self._run()
        self._do("variables")
        await self._run()
        await self._screen("author")
        for view in ("plain", "request"):
            self._do(view)
            await self._screen(f"preview {view}")
        self._do("messages", "replace")
        fill(self.app.author.find_bar.sought, local("the", "的"))
        await self._screen("find")
        self.app.author.find_bar.leave()
        self._do("parameters")
        fill(self.app.author.parameters.fields["seed"].editor, "1.5")
        await self._screen("parameters")
        self._do("undo", "parameters")
        for name in ("compare", "details", "new_variant", "save_case"):
            await self._dialog(name, self._action(name))

    async def _blocks(self):
        commands = self.app.author.layers.commands
        text, examples = (self.app.view("instruction", at).block.key for at in (0, 1))
        await self._dialog("choose examples", partial(commands.select_examples, examples))
        await self._dialog("rewrite", partial(commands.rewrite, text), lambda dialog: dialog.write.click())

    async def _test(self):
        self._do("test")
        view, commands = self.app.test, self.app.test.commands
        await self._screen("test before a run")
        self._do("run_cases")
        await self._settle(self.window)
        self.app.click_cell(1, view.cases.model.columnCount() - 1)
        await self._screen("test")
        await self._pages("chart", view.charts.kinds)
        await self._dialog("request", view.results.show_request)
        await self._dialog("case", commands.edit_current)
        await self._dialog("checks", commands.edit_checks, lambda dialog: dialog._add("rubric"))
        await self._dialog("generate", commands.generate, lambda dialog: dialog.start.click())
        await self._dialog("link cases", partial(commands.link, self._folder / "cases.csv"))

    async def _tuning(self):
        for name in ("ablate", "improve"):
            self._do(name)
            view = self.app.page.tuning[name]
            if name == "improve":
                fill(view.budget, "80")
            await self._settle(self.window)
            view.run()
            await self._screen(name)
            if name == "ablate":
                view.run_slimming()
                await self._screen("slim")
                self._do("author")
                await self._screen("effects in the editor")
        self._do("author")
        self.app.page.document.choose_variant(local("terse", "简短"))
        await self._screen("variant")

    async def _history(self):
        self._do("history")
        view = self.app.page.history
        await until(lambda: view.details.run)
        view.listing.table.selectRow(3)
        await self._pages("history", view.details.tabs)
        await self._dialog("delete runs", view.details.delete.click)

    async def _connections(self):
        def unfold(dialog):
            dialog.form.more.click()
            dialog.form.proxy.setCurrentIndex(2)
            dialog.form.headers._add_empty()
            dialog._is_edited = False

        await self._dialog("connections", self._action("connections"), unfold)
        await self._dialog("model", self._action("model"))
        await self._dialog("price", self._task(edit_price, self.window, self._services.prices, "test/tiny"))

    async def _exchange(self):
        await self._dialog("export", self._action("export"), lambda dialog: dialog.formats.setCurrentRow(5))
        request = json.dumps(
            {
                "messages": [
                    {"role": "tool", "content": "1", "tool_call_id": "1"},
                    {"role": "user", "content": local("Hello", "你好")},
                ],
                "temperature": 9,
            }
        )
        await self._dialog("paste", self._action("import_text"), lambda dialog: dialog.box.insertPlainText(request))
        (self._folder / "test.json").write_text(request)
        await self.window.importer.import_files([self._folder / "test.json"])
        await self._screen("imported")
        await self._dialog("import notes", self._action("import_notes"))

    async def _desk(self):
        await self._open(tour_world.agent)
        self._do("desk")
        view = self.app.page.desk
        for purpose in (local("Make the tax a parameter.", "把税率改成参数。"), local("Round it.", "四舍五入。")):
            fill(view.composer.field, purpose)
            self._do("run")
            await self._settle(self.window)
        await self._pages("desk", view.files.views, view.records.tabs)
        await self._dialog("round's prompt", view.timeline.cards[-1].prompt.click)
        user = WindowUser(self.window)
        await self._dialog("command", self._task(user.approves, "python main.py"))
        await self._dialog("tool's result", self._task(user.result_of, "rate", {"city": local("Bern", "杭州")}))

    async def _tools(self):
        def react(dialog):
            dialog.loop.protocol.setCurrentIndex(2)
            dialog.loop.protocol.activated.emit(2)
            dialog.pages.chosen.emit("loop")

        await self._dialog("tools", self._action("tools"), lambda dialog: dialog._add("table"), react)
        code = Code.of(self._folder, "main.py:total", "main.py:total", {"main.py": tour_world.SOURCE})
        await self._dialog("consent", self._task(ask_consent, self.window, self._services.consents, [code]))

    async def _trouble(self):
        async def report():
            dialog = FaultDialog(self.window, is_safe=False)
            dialog.show_errors([ValueError()])
            async with shown(dialog):
                pass

        await self._open(tour_world.faulty)
        await self._run()
        self.app.columns[1].body.fold.click()
        await self._screen("failed answer")
        self._do("markdown")
        fill(self.app.editor("purpose"), local("{{ inptu }}", "{{ 输入 }}"))
        self._do("run")
        tour_world.faulty(self._folder, purpose=local("Sum up: {{ input }}", "总结：{{ input }}"))
        self.app.page.storage.check_file()
        await self._screen("refusal and conflict")
        await self._dialog("merge", self._task(merge_with_disk, self.window, self.app.page.storage))
        await self._dialog("unsaved edits", self._action("close"))
        await self._dialog("fault", self._task(report))

    def _action(self, name):
        return self.window.commands.actions[name].trigger

    def _do(self, *names):
        for name in names:
            self._action(name)()

    def _task(self, function, *arguments):
        return lambda: self.window.tasks.start(function(*arguments))

    async def _open(self, project):
        await self.window.files.open([project(self._folder)])
        await self._settle(self.window)

    async def _run(self):
        self._do("run")
        await self._settle(self.window)

    async def _settle(self, surface):
        def is_idle():
            modal = QApplication.activeModalWidget()
            assert modal in (None, surface), f"“{modal.windowTitle()}” came unasked"
            return all(each.is_idle for each in tasks) and not (surface is self.window and self._is_working())

        if surface is self.window:
            await self.app.preview()
        for _ in range(2):  # one piece of work may start the next from a timer
            owners = [surface, *surface.findChildren(QWidget)]
            tasks = [each for owner in owners for each in vars(owner).values() if isinstance(each, Tasks)]
            await until(is_idle, 60)
            await asyncio.sleep(0.04)

    def _is_working(self):
        page = self.app.page
        is_linted = page.view != "author" or page.author.lint.live.linted is page.document.project
        return page.is_running or not is_linted or (page.view == "test" and page.test.live.is_working)

    async def _screen(self, name, surface=None):
        surface = surface or self.window
        await activate(surface)
        await self._settle(surface)
        await self._visit(name, surface)
        for button in surface.findChildren(QPushButton):
            key = button.accessibleName(), button.text()
            if button.property("opens_menu") and button.isVisible() and button.isEnabled() and key not in self._menus:
                self._menus.add(key)
                scroll_into_view(button)
                button.click()
                await self._menu(f"{name}, menu {len(self._menus)}", QApplication.activePopupWidget())
        await activate(surface)

    async def _pages(self, name, *switches: Segments):
        pages = [switch.findChildren(QPushButton) for switch in switches]
        for at in range(max(map(len, pages))):
            for buttons in pages:
                buttons[at % len(buttons)].click()
            await self._screen(f"{name} {at + 1}")

    async def _menu(self, name, menu):
        if not menu.isVisible():
            menu.popup(self.window.mapToGlobal(QPoint(0, 24)))
        await self._visit(name, menu)
        for at, action in enumerate(menu.actions()):
            if (submenu := QMenu.menuInAction(action)) and action.isEnabled():
                await self._menu(f"{name}.{at}", submenu)
        menu.close()

    async def _dialog(self, name, opening, *steps):
        await activate(self.window)
        opening()
        dialog = await until(QApplication.activeModalWidget)
        if name == "doctor":
            await until(dialog._copy.isEnabled)
        await self._screen(name, dialog)
        for number, step in enumerate(steps, 2):
            step(dialog)
            await self._screen(f"{name} {number}", dialog)
        dialog.reject()
        await self.app.back()
