"""The dialog that edits a project's tools, and the loop that runs them."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QListWidget, QMenu, QPushButton, QStackedWidget, QWidget

from workbench.agent.tools.mcp import list_tools
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import format_json
from workbench.core.phrases import quoted_names
from workbench.core.tools import ToolSpec
from workbench.project.attachments import adopt_file
from workbench.project.encode import encode
from workbench.project.server_command import server_code
from workbench.project.tool_specs import tool_specs
from workbench.project.tools import McpServer, Tool
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import scaled
from workbench.ui.tools.drafts import Draft
from workbench.ui.tools.form import ToolForm
from workbench.ui.tools.kinds import builtin_words, source_words
from workbench.ui.tools.loop_page import LoopPage
from workbench.ui.widgets.controls import add_item, button, label, menu_button, named
from workbench.ui.widgets.dialogs import MARGINS, accept_on_run_keys, choose_files, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, holding, row, scrolling
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece, StyledText


async def edit_tools(parent: QWidget, context: Context, document: Document) -> None:
    before = document.project
    dialog = ToolsDialog(parent.window(), context, document)
    async with shown(dialog, dialog.tasks.stop, dialog.showing.stop) as accepted:
        if accepted:
            edited = {"tools": dialog.tools(), "agent": dialog.loop.agent()}
            changes = {name: new for name, new in edited.items() if encode(new) != encode(getattr(before, name))}
            if changes:
                document.edit(tr("Edit tools"), document.project.model_copy(update=changes))


class ToolsDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Tools"))
        self.resize(920, 660)
        self._context, self._document = context, document
        self.tasks, self.showing = Tasks(self), Tasks(self)
        self.drafts = [Draft(tool) for tool in document.project.tools]
        self.pages, self._stack = Segments({"tools": tr("Tools"), "loop": tr("The loop")}), QStackedWidget()
        self.list, self.form, self.problem = named(QListWidget(), tr("Tools")), ToolForm(), Notice()
        self.loop, self.loop_state = LoopPage(document.project.agent), label(role="muted")
        self.add = menu_button("", self._fill_add_menu, "", name=tr("Add a tool"))
        self.add.setText(tr("&Add") + " ▾")
        self.remove = button(tr("Remove"), self._remove)
        self.heading, self.derived = label(role="muted"), StyledText(tr("What the model is told"))
        self._listed: McpServer | None = None  # whose tools are shown
        self._lay_out()
        self.pages.chosen.connect(self._show_page)
        self.list.currentRowChanged.connect(self._show_current)
        self.form.edited.connect(self._follow_edit)
        self.form.parameters.refused.connect(lambda why: self.problem.say(why, "warning"))
        self.form.file_wanted.connect(lambda: self.tasks.start(self._choose_file()))
        self.form.listing_wanted.connect(lambda: self.showing.restart(self._list_server()))
        self.loop.edited.connect(self._follow_loop)
        self._show_page("tools")
        self._show_list(0)
        accept_on_run_keys(self)
        (self.list if self.drafts else self._empty.findChildren(QPushButton)[0]).setFocus()

    def tools(self) -> tuple[Tool, ...]:
        return tuple(draft.tool() for draft in self.drafts)

    def accept(self) -> None:
        index = None
        try:
            for index in range(len(self.drafts)):
                self._tool_at(index)
            index = None
            self.loop.agent()
        except InputError as error:
            self._show_page("loop" if index is None else "tools")
            self.list.setCurrentRow(self.list.currentRow() if index is None else index)
            self.showing.cancel()
            return self.problem.say(error.message, "danger")
        return super().accept()

    def _lay_out(self) -> None:
        self.list.setFixedWidth(scaled(240))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.derived.setProperty("role", "field")
        self.derived.setMinimumHeight(140)
        self._empty = self._first_choice()
        self._derived_box = holding(column(self.heading, self.derived))
        content = column(self.form, self._derived_box, spacing=12)
        content.setStretch(1, 1)
        content.addStretch(0)
        self._editor = scrolling(content)
        panes = row(column(self.list, row(self.add, self.remove, STRETCH)), self._editor, self._empty, spacing=16)
        for index in (1, 2):
            panes.setStretch(index, 1)
        self._stack.addWidget(holding(panes))
        self._stack.addWidget(scrolling(column(self.loop)))
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), default_button(tr("OK"), self))
        top = row(self.pages, STRETCH, self.loop_state)
        self.setLayout(column(top, self._stack, self.problem, buttons, margins=MARGINS, spacing=12))

    def _first_choice(self) -> QWidget:
        """While there are no tools, what each source is for."""
        choices = QGridLayout()
        choices.setSpacing(8)
        for at, (kind, words) in enumerate((source_words() | builtin_words()).items()):
            choices.addWidget(button(words.title, partial(self._add, kind)), at, 0)
            choices.addWidget(label(words.explanation, "hint", wrap=True), at, 1)
        choices.setColumnStretch(1, 1)
        title = label(tr("Add a tool. Where do its results come from?"), "title")
        return scrolling(column(title, choices, STRETCH, spacing=12))

    def _show_page(self, page: str) -> None:
        self.pages.show_choice(page)
        self._stack.setCurrentIndex(page == "loop")
        self._follow_loop()

    def _follow_loop(self) -> None:
        self.problem.say("")
        is_worth_saying = self._stack.currentIndex() == 0 and bool(self.drafts)
        self.loop_state.setText(self.loop.protocol.currentText() if is_worth_saying else "")

    def _fill_add_menu(self, menu: QMenu) -> None:
        for kind, words in source_words().items():
            add_item(menu, words.title, partial(self._add, kind))
        menu.addSeparator()
        for kind, words in builtin_words().items():
            add_item(menu, words.title, partial(self._add, kind), enabled=all(d.kind != kind for d in self.drafts))

    def _add(self, kind: str) -> None:
        self.drafts.append(Draft(kind=kind))
        if len(self.drafts) == 1:
            self.loop.turn_on()
        self._show_list(len(self.drafts) - 1)
        self._follow_loop()
        self.form.focus_first()

    def _remove(self) -> None:
        del self.drafts[index := self.list.currentRow()]
        self._show_list(min(index, len(self.drafts) - 1))

    def _show_list(self, current: int) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([draft.title for draft in self.drafts])
        self.list.setCurrentRow(current)
        self.list.blockSignals(False)
        self._show_current()

    def _show_current(self) -> None:
        is_chosen = 0 <= self.list.currentRow() < len(self.drafts)
        self._editor.setVisible(is_chosen)
        self._empty.setVisible(not is_chosen)
        self.remove.setEnabled(is_chosen)
        self.showing.cancel()
        self.problem.say("")
        self._show_specs("", ())
        if is_chosen:
            self.form.show_draft(self.drafts[self.list.currentRow()])
            self._follow_edit()

    def _follow_edit(self) -> None:
        self.list.currentItem().setText(self.form.draft.title)
        self.showing.restart(self._derive(self.list.currentRow()))

    def _tool_at(self, index: int) -> Tool:
        tool = self.drafts[index].tool()
        if tool.called and tool.called in (draft.called for draft in self.drafts[:index]):
            raise InputError(tr("Two tools are called “{name}”.", name=tool.called))
        return tool

    async def _derive(self, index: int) -> None:
        """It runs no code, and asks no server."""
        draft = self.drafts[index]
        try:
            tool = self._tool_at(index)
            specs = await asyncio.to_thread(tool_specs, [tool], self._document.folder)
            unknown = [name for name in await asyncio.to_thread(self._read_by, tool) if name not in draft.properties]
        except InputError as error:
            self._show_specs("", ())
            self.problem.say(error.message if draft.original or draft.typed else "", "warning")
            return
        text = trn(
            "The result depends on {names}, but the model is not told of that parameter.",
            "The result depends on {names}, but the model is not told of those parameters.",
            len(unknown),
            names=quoted_names(unknown),
        )
        self.problem.say(text * bool(unknown), "warning", [(tr("Add"), partial(self._add_parameters, unknown))])
        if not (tool.mcp and self._listed == tool.mcp):
            self._show_specs(tr("What the model is told"), specs if tool.python or tool.builtin else ())

    def _read_by(self, tool: Tool) -> list[str]:
        """The arguments that its mock or its table reads. Blocks."""
        if tool.mock:
            return list(
                self._context.services.templates.render("jinja2", tool.mock, {}, self._document.folder)["variables"]
            )
        return list(dict.fromkeys(name for each in tool.table or () for name in each.when))

    def _add_parameters(self, names: Sequence[str]) -> None:
        self.form.draft.add_parameters(names)
        self._show_current()

    async def _list_server(self) -> None:
        scripts, folder = self._context.services.scripts, self._document.folder
        try:
            server = self.form.draft.server()
            code = await asyncio.to_thread(server_code, server, folder)
            unallowed = [] if await asyncio.to_thread(scripts.allows, code) else [code]
            if not await ask_consent(self, scripts.consents, unallowed):
                return
            self.problem.say(tr("Asking the server…"), links=[(tr("Stop"), self._follow_edit)])
            specs = await list_tools(server, folder)
        except InputError as error:
            self._show_specs("", ())
            self.problem.say(error.message, "danger")
            return
        self.problem.say("" if specs else tr("The server has no tools."), "warning")
        self._show_specs(trn("The server has {n} tool", "The server has {n} tools", len(specs)), specs, brief=True)
        self._listed = server

    def _show_specs(self, heading: str, specs: Sequence[ToolSpec], *, brief: bool = False) -> None:
        self._listed = None
        self.heading.setText(heading)
        self.derived.set_pieces(piece for spec in specs for piece in _pieces(spec, brief))
        self._derived_box.setVisible(bool(specs))

    async def _choose_file(self) -> None:
        folder = self._document.picking_folder
        for path in await choose_files(self, tr("File with the function"), folder, tr("Python files (*.py)")):
            try:
                name = await asyncio.to_thread(adopt_file, self._document.folder, path)
            except InputError as error:
                self.problem.say(error.message, "danger")
            else:
                self.form.set_text("python", f"{name}:{self.form.python.text().partition(':')[2]}")
                self.form.python.setFocus()


def _pieces(spec: ToolSpec, brief: bool) -> Iterator[Piece]:
    yield Piece(spec.name, "link")
    if brief:
        yield Piece(f"({', '.join(spec.parameters.get('properties') or ())})")
    yield Piece(f"\n{spec.description}".rstrip() + ("\n\n" if brief else f"\n\n{format_json(spec.parameters)}"))
