"""Every action of the window, declared once. Menus, shortcuts and the command palette are made from this."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence, QUndoStack
from PySide6.QtWidgets import QMenu

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.project.schema import MAIN_VARIANT, MOST_COLUMNS
from workbench.ui.author.answers.column_commands import SAMPLE_COUNTS
from workbench.ui.author.answers.compare import compare_answers, listed_answers
from workbench.ui.author.editor.block_commands import BlockCommands, new_blocks
from workbench.ui.help import show_about, show_layer_guide
from workbench.ui.keys import RUN_KEYS, TEST_KEYS
from workbench.ui.language import choose_language, language_choices
from workbench.ui.projects.page import TUNING_VIEWS
from workbench.ui.widgets.zoom import Zoom

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView
    from workbench.ui.window import MainWindow

Key = QKeySequence.StandardKey
_EDITING = ("author", "desk", "test")
_WORKING = (*_EDITING, *TUNING_VIEWS)


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    text: str
    do: Callable[[], object]  # may return a coroutine, which is then run
    keys: Sequence[str | Key] = ()
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    views: Sequence[str] = ("author",)  # where it acts; from any other, the first comes forward. Empty means any


@dataclass(frozen=True, slots=True)
class Submenu:
    """Its items are made each time it opens."""

    text: str
    fill: Callable[[QMenu], None]


Item = Action | Submenu | None  # None is a separator


def _anywhere(*items: Item) -> list[Item]:
    return [replace(item, views=()) if isinstance(item, Action) else item for item in items]


def _file_menu(window: "MainWindow") -> list[Item]:
    files, workspace = window.files, window.workspace

    async def export() -> None:
        from workbench.ui.exchange.export_dialog import show_export

        await show_export(window, window.context, workspace.current)

    def has_import_notes() -> bool:
        return bool(workspace.current.import_notes)

    return [
        *_anywhere(
            Action("new", tr("New"), workspace.new, [Key.New]),
            Action("examples", tr("New from an example…"), files.open_example, ["Ctrl+Shift+N"]),
            Action("open", tr("Open…"), files.open, [Key.Open]),
            Submenu(tr("Open recent"), window.fill_recent_menu),
            None,
            Action("save", tr("Save"), lambda: files.save(workspace.current), [Key.Save]),
            Action("save_as", tr("Save as…"), lambda: files.save_as(workspace.current), ["Ctrl+Shift+S"]),
            Action("details", tr("Project details…"), lambda: files.edit_details(workspace.current)),
            None,
            Action("import", tr("Import…"), lambda: window.importer.choose(), ["Ctrl+I"]),
            Action("import_text", tr("Import pasted text…"), lambda: window.importer.paste(), ["Ctrl+Shift+I"]),
            Action("import_notes", tr("Import notes…"), lambda: window.importer.show_notes(), enabled=has_import_notes),
            Action("export", tr("Export…"), export, ["Ctrl+E"]),
            None,
            Action("close", tr("Close project"), lambda: files.close(workspace.current), ["Ctrl+W"]),
            Action("quit", tr("Quit"), window.close, ["Ctrl+Q"]),
        ),
    ]


def _edit_menu(window: "MainWindow") -> list[Item]:
    def on_block(name: str, text: str, command: Callable[[BlockCommands, str], None], keys: str) -> Action:
        def do() -> None:
            command(window.author.layers.commands, window.author.layers.active or "")

        return Action(name, text, do, [keys], lambda: window.author.layers.active is not None)

    def history() -> QUndoStack:
        return window.workspace.current.document.undo_stack

    def find() -> None:
        window.test.cases.begin_search() if window.workspace.current.view == "test" else window.author.find_bar.begin()

    def can_undo() -> bool:
        return history().canUndo() or bool(window.author.invalid_fields())

    return [
        Action("undo", tr("Undo"), lambda: window.author.undo(), [Key.Undo], can_undo, views=_WORKING),
        Action(
            "redo",
            tr("Redo"),
            lambda: history().redo(),
            ["Ctrl+Shift+Z", "Ctrl+Y"],
            lambda: history().canRedo(),
            views=_WORKING,
        ),
        None,
        Action("find", tr("Find…"), find, [Key.Find], views=("author", "test")),
        Action("replace", tr("Replace…"), lambda: window.author.find_bar.begin(replacing=True), ["Ctrl+H"]),
        Action("find_next", tr("Find next"), lambda: window.author.find_bar.step(1), ["F3"]),
        Action("find_previous", tr("Find previous"), lambda: window.author.find_bar.step(-1), ["Shift+F3"]),
        None,
        *(
            on_block(
                f"add_block_{index}",
                title,
                partial(BlockCommands.add_below, make=make),
                "" if index else "Ctrl+Shift+B",
            )
            for index, (title, make) in enumerate(new_blocks().items())
        ),
        None,
        on_block("rename_block", tr("Rename block…"), BlockCommands.rename, "F2"),
        on_block("duplicate_block", tr("Duplicate block"), BlockCommands.duplicate, "Ctrl+Shift+D"),
        on_block("copy_block", tr("Copy block"), BlockCommands.copy, ""),
        on_block("remove_block", tr("Remove block"), BlockCommands.remove, ""),
        on_block("block_up", tr("Move block up"), partial(BlockCommands.shift, by=-1), "Alt+Up"),
        on_block("block_down", tr("Move block down"), partial(BlockCommands.shift, by=1), "Alt+Down"),
        on_block("switch_block", tr("Switch block on or off"), BlockCommands.switch, "Ctrl+/"),
        on_block("lock_block", tr("Lock or unlock block"), BlockCommands.lock, "Ctrl+L"),
        on_block("rewrite_block", tr("Rewrite or draft block with a model…"), BlockCommands.rewrite, "Ctrl+R"),
    ]


def _view_menu(window: "MainWindow") -> list[Item]:
    async def palette() -> None:
        from workbench.ui.palette import show_palette

        await show_palette(window, window.commands.actions)

    def go_to(layer: Layer) -> None:
        window.author.focus_layer(layer, add=True)

    def preview(view: str, text: str, keys: str) -> Action:
        def is_shown() -> bool:
            return window.workspace.current.document.session.preview == view

        return Action(view, text, lambda: window.author.preview.choose_view(view), [keys], checked=is_shown)

    def view(name: str, text: str, keys: str) -> Action:
        def show() -> None:
            window.workspace.current.show_view(name)

        return Action(name, text, show, [keys], checked=lambda: window.workspace.current.view == name)

    def zoom() -> Zoom:
        view = window.workspace.current.view
        if view in TUNING_VIEWS:
            return window.workspace.current.tuning[view].zoom
        return window.test.zoom if view == "test" else window.desk.zoom if view == "desk" else window.author.zoom

    def theme(choice: str, text: str) -> Action:
        return Action(choice, text, partial(window.choose_theme, choice), checked=lambda: window.theme_choice == choice)

    def language(choice: str, text: str) -> Action:
        choose = partial(choose_language, window, choice)
        return Action(f"language_{choice}", text, choose, checked=lambda: window.language_choice == choice)

    def switch(choice: str, text: str) -> Action:
        def is_on() -> bool:
            return bool(getattr(window.workspace.current.document.session, choice))

        return Action(
            choice, text, lambda: window.workspace.current.document.set_view(**{choice: not is_on()}), checked=is_on
        )

    return [
        *_anywhere(
            Action("palette", tr("Command palette…"), palette, ["Ctrl+K"]),
            None,
            view("author", tr("Author view"), "Ctrl+Shift+E"),
            view("desk", tr("Desk view"), "Ctrl+Shift+K"),
            view("test", tr("Test view"), "Ctrl+Shift+T"),
            view("history", tr("History view"), "Ctrl+Shift+H"),
        ),
        None,
        *(
            Action(layer, tr("Go to {layer}", layer=layer_title(layer)), partial(go_to, layer), [f"Ctrl+{number}"])
            for number, layer in enumerate(LAYERS, 1)
        ),
        Action("variables", tr("Go to the variables"), lambda: window.author.focus_variables(), ["Ctrl+8"]),
        Action("problem", tr("Go to the first problem"), lambda: window.author.go_to_first_obstacle(), ["F8"]),
        Action("lint", tr("Go to the lint findings"), lambda: window.author.lint.go_to_list(), ["Shift+F8"]),
        Action("lint_fix", tr("Fix the nearest lint finding"), lambda: window.author.lint.fix_nearest(), ["Ctrl+."]),
        None,
        preview("messages", tr("Preview as messages"), "Alt+1"),
        preview("plain", tr("Preview as plain text"), "Alt+2"),
        preview("request", tr("Preview the request"), "Alt+3"),
        switch("markdown", tr("Answers as Markdown")),
        switch("scroll_together", tr("Scroll the answers together")),
        Action(
            "zoom_answers",
            tr("Fill the window with the answers"),
            lambda: window.author.zoom.toggle(window.author.answers),
            ["Ctrl+Shift+A"],
        ),
        Action(
            "zoom",
            tr("Fill the window with this pane"),
            lambda: zoom().toggle(),
            ["Ctrl+Shift+M"],
            checked=lambda: zoom().is_on,
            views=_WORKING,
        ),
        None,
        *_anywhere(
            Action("next_project", tr("Next project"), partial(window.workspace.step, 1), ["Ctrl+PgDown", "Ctrl+Tab"]),
            Action("previous_project", tr("Previous project"), partial(window.workspace.step, -1), ["Ctrl+PgUp"]),
            None,
            theme("system", tr("Theme of the system")),
            theme("light", tr("Light theme")),
            theme("dark", tr("Dark theme")),
            None,
            *(language(choice, text) for choice, text in language_choices().items()),
        ),
    ]


def _run_menu(window: "MainWindow") -> list[Item]:
    def sample(times: int) -> None:
        window.author.run(times=times)

    def run() -> None:
        view = window.workspace.current.view
        (
            window.workspace.current.tuning[view].run
            if view in TUNING_VIEWS
            else window.test.runs.run_selected
            if view == "test"
            else window.desk.send
            if view == "desk"
            else window.author.run
        )()

    async def edit_tools() -> None:
        from workbench.ui.tools import dialog

        await dialog.edit_tools(window, window.context, window.workspace.current.document)

    def has_two_answers() -> bool:
        return len(listed_answers(window.workspace.current.document)) > 1

    def is_in_variant() -> bool:
        return window.workspace.current.document.variant != MAIN_VARIANT

    def has_curl() -> bool:
        return window.author.preview.curl_call is not None

    return [
        Action("run", tr("Run"), run, RUN_KEYS, views=_WORKING),
        Action(
            "stop",
            tr("Stop"),
            lambda: window.workspace.current.stop(),
            ["Esc"],
            lambda: window.workspace.current.is_running,
            views=(),
        ),
        *(Action(f"sample_{n}", tr("Sample {n} times", n=n), partial(sample, n)) for n in SAMPLE_COUNTS),
        Action(
            "compare",
            tr("Compare two answers…"),
            lambda: compare_answers(window, window.workspace.current.document),
            enabled=has_two_answers,
        ),
        None,
        Action("open_on_desk", tr("Open files on the desk…"), lambda: window.desk.commands.open(), views=("desk",)),
        Action("write_desk", tr("Write the desk to its files…"), lambda: window.desk.commands.write(), views=("desk",)),
        None,
        Action("new_variant", tr("New variant…"), lambda: window.author.variants.add()),
        Action(
            "promote",
            tr("Promote the variant to main"),
            lambda: window.author.variants.promote(),
            enabled=is_in_variant,
        ),
        None,
        Action("parameters", tr("Parameters…"), lambda: window.author.toggle_parameters(), ["Ctrl+Shift+P"]),
        Action("tools", tr("Tools…"), edit_tools, views=()),
        Action("curl", tr("Copy as curl"), lambda: window.author.preview.copy_as_curl(), enabled=has_curl),
    ]


def _test_menu(window: "MainWindow") -> list[Item]:
    def action(name: str, text: str, do: Callable[["TestView"], object], keys: Sequence[str] = ()) -> Action:
        return Action(name, text, lambda: do(window.test), keys, views=("test",))

    def tuning(view: str, text: str, keys: str) -> Action:
        def show() -> None:
            window.workspace.current.show_view(view)
            window.header.show_page(window.workspace.current)  # its button stays down on a second click

        return Action(view, text, show, [keys], views=())

    def run_cases() -> None:
        page = window.workspace.current
        window.test.runs.run_all()  # first, as it asks about the cost unless that was on show
        page.show_view("test")

    def save_as_case() -> None:
        next(iter(window.author.answers.columns.values())).save_as_case()

    return [
        Action("run_cases", tr("Run all cases"), run_cases, TEST_KEYS, views=()),
        action("run_failing", tr("Run the failing cases"), lambda view: view.runs.run_failing()),
        None,
        action("checks", tr("Checks…"), lambda view: view.commands.edit_checks()),
        action("link_cases", tr("Link a file of cases…"), lambda view: view.commands.link()),
        action("generate_cases", tr("Generate cases with a model…"), lambda view: view.commands.generate()),
        Action("save_case", tr("Save as test case…"), save_as_case),
        None,
        tuning("ablate", tr("Ablate: what is each block worth?"), "Ctrl+Shift+L"),
        tuning("improve", tr("Improve: search for a better prompt"), "Ctrl+Shift+O"),
        None,
        action("report", tr("Save an HTML report…"), lambda view: view.results.report()),
    ]


def _models_menu(window: "MainWindow") -> list[Item]:
    def has_room() -> bool:
        return len(window.author.answers.columns) < MOST_COLUMNS

    async def edit_connections() -> None:
        from workbench.ui.connections import dialog

        await dialog.edit_connections(window.context, window)

    def change_first() -> None:
        next(iter(window.author.answers.columns.values())).commands.choose_model()

    return [
        Action("model", tr("Change the first model…"), change_first),
        Action(
            "add_model",
            tr("Add a model…"),
            lambda: window.author.answers.add_column(),
            enabled=has_room,
            views=_EDITING,
        ),
        None,
        *_anywhere(
            Action("connections", tr("Connections…"), edit_connections, ["Ctrl+,"]),
        ),
    ]


def _help_menu(window: "MainWindow") -> list[Item]:
    async def check_system() -> None:
        from workbench.ui.doctor import show_doctor

        await show_doctor(window, window.context.services)

    return [
        *_anywhere(
            Action("guide", tr("The seven layers"), partial(show_layer_guide, window), ["F1"]),
            Action("doctor", tr("System check…"), check_system),
            Action("about", tr("About"), partial(show_about, window)),
        ),
    ]


class Commands:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._declared: list[Action] = []
        self.actions: dict[str, QAction] = {}
        menus = {
            tr("&File"): _file_menu,
            tr("&Edit"): _edit_menu,
            tr("&View"): _view_menu,
            tr("&Run"): _run_menu,
            tr("&Test"): _test_menu,
            tr("&Models"): _models_menu,
            tr("&Help"): _help_menu,
        }
        for title, items in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for item in items(window):
                self._add(menu, item)

    def refresh(self) -> None:
        for declared in self._declared:
            if declared.enabled:
                self.actions[declared.id].setEnabled(declared.enabled())
            if declared.checked:
                self.actions[declared.id].setChecked(declared.checked())

    def _add(self, menu: QMenu, item: Item) -> None:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, Submenu):
            submenu = menu.addMenu(item.text)
            submenu.aboutToShow.connect(partial(item.fill, submenu))
        else:
            action = self.actions[item.id] = menu.addAction(item.text)
            action.setShortcuts([QKeySequence(keys) for keys in item.keys])
            action.setCheckable(item.checked is not None)
            action.triggered.connect(lambda: self._do(item))
            self._declared.append(item)

    def _do(self, action: Action) -> None:
        page = self._window.workspace.current
        if action.views and page.view not in action.views:
            page.show_view(action.views[0])
        result = action.do()
        if inspect.iscoroutine(result):
            self._window.tasks.start(result)
        self.refresh()
