"""One variable in the form."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from workbench.core.encodings import read_project_text
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.attachments import adopt_file
from workbench.project.schema import Project, Source
from workbench.rendering.outcome import Use
from workbench.ui.author.variables.kinds import Kind, as_text, converted, from_text, kind_of, kind_titles
from workbench.ui.projects.document import Document, Place
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import code_font
from workbench.ui.widgets.controls import ElidedLabel, add_item, button, label, literal, menu_button, named, restyle
from workbench.ui.widgets.dialogs import choose_files
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.text_edit import TextEdit

_NOT_SHOWN: Any = object()


class VariableRow(QWidget):
    validity_changed = Signal()

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self._document, self.name = document, name
        self._tasks = Tasks(self)
        self.kind: Kind = "text"
        self._kind_is_settled = False
        self._value = _NOT_SHOWN
        self.invalid = ""  # why the text in the field is not the variable's value
        self._title, self._error = ElidedLabel(), label(role="error", wrap=True)
        self.menu = menu_button("", self._fill_menu, "quiet", name=tr("Kind of the variable {name}", name=name))
        self.menu.setProperty("small", True)
        self.field = TextEdit(name, most_lines=6)
        self.field.setProperty("role", "field")
        self.field.edited.connect(self._store_text)
        self.flag = named(QCheckBox(literal(name)), name)
        self.flag.clicked.connect(self._store)
        self.file = button("", self.choose_file, "field", name=tr("Choose the file of {name}", name=name), elided=True)
        self.setLayout(column(row(self.flag, self._title, self.menu), self.field, self.file, self._error, spacing=1))
        self._error.hide()

    def show_variable(self, use: Use | None) -> None:
        """`use` is None if the prompt does not read it."""
        project = self._document.project
        source, value = project.sources.get(self.name), project.variables.get(self.name)
        if source or value is not self._value or (value is None and not self._kind_is_settled):
            self._kind_is_settled = source is not None or value is not None
            origin: Kind = "file" if source and source.prompt is None else "prompt"
            self._show_value(value, origin if source else kind_of(value) if value is not None else use or "text")
        remark = tr("unused") if use is None else tr("not set") if self.kind == "flag" and value is None else ""
        self._title.setText(" · ".join(filter(None, ["" if self.kind == "flag" else self.name, remark])))
        self.field.setPlaceholderText(tr("no value") if value is None else tr("empty"))
        self.file.setText(literal(source.file or source.prompt or "") if source else "")

    def revert(self) -> None:
        self._show_value(self._value, self.kind)

    def choose_file(self, kind: Kind | None = None) -> None:
        self._tasks.start(self._choose_prompt() if (kind or self.kind) == "prompt" else self._choose_file())

    def use_file(self, path: Path) -> None:
        try:
            name = adopt_file(self._document.folder, path)
        except InputError as error:
            self._show_error(error.message, invalid=False)
        else:
            self._edit(tr("Choose file"), edits.set_source(self._document.project, self.name, Source(file=name)))

    def _show_value(self, value: Any, kind: Kind) -> None:
        self._value, self.kind = value, kind
        self.field.set_text(as_text(value, kind) if kind in ("text", "number", "data") else "")
        self.field.setFont(code_font() if kind == "data" else self.font())
        self.flag.setChecked(value is True)
        editor = {"flag": self.flag, "file": self.file, "prompt": self.file}.get(kind, self.field)
        for each in (self.field, self.flag, self.file):
            each.setVisible(each is editor)
        self.setFocusProxy(editor)
        self.menu.setText(f"{kind_titles()[kind]} ▾")
        self._show_error("")

    def _show_error(self, message: str, *, invalid: bool = True) -> None:
        self._error.setText(message)
        self._error.setVisible(bool(message))
        old, self.invalid = self.invalid, message if invalid else ""
        restyle(self.field, invalid=bool(self.invalid))
        if old != self.invalid:
            self.validity_changed.emit()

    def _store_text(self, typing: bool) -> None:
        self._kind_is_settled = True
        try:
            value = from_text(self.field.text(), self.kind)
        except InputError as error:
            self._show_error(error.message)
        else:
            self._show_error("")
            self._store(value, typing=typing)

    def _store(self, value: Any, *, typing: bool = False) -> None:
        self._value, self._kind_is_settled = value, True
        self._edit(
            tr("Change {name}", name=self.name), edits.set_variable(self._document.project, self.name, value), typing
        )

    def _edit(self, title: str, project: Project, typing: bool = False) -> None:
        self._document.edit(title, project, Place("variable", self.name), typing=typing)

    def _fill_menu(self, menu: QMenu) -> None:
        for kind, title in kind_titles().items():
            is_source = kind in ("file", "prompt")
            chosen = partial(self.choose_file if is_source else self._change_kind, kind)
            add_item(menu, f"{title}…" if is_source else title, chosen, checked=kind == self.kind)
        menu.addSeparator()
        project = self._document.project
        add_item(
            menu, tr("Remove the value"), self._remove, enabled=self.name in {*project.variables, *project.sources}
        )

    def _change_kind(self, kind: Kind) -> None:
        value = self.field.text() if self.invalid else self._value
        if (source := self._document.project.sources.get(self.name)) and source.file:
            with suppress(InputError):
                value = read_project_text(self._document.folder, source.file).text
        try:
            value = converted(value, kind)
        except InputError:
            value = None  # undo brings the old one back
        self._show_value(value, kind)
        self._store(value)
        self.setFocus()

    def _remove(self) -> None:
        self._edit(tr("Remove {name}", name=self.name), edits.remove_variable(self._document.project, self.name))

    async def _choose_prompt(self) -> None:
        document, title = self._document, tr("The prompt whose answer “{name}” takes", name=self.name)
        for path in await choose_files(self, title, document.picking_folder, "JSON (*.json)"):
            if not path.resolve().is_relative_to(document.folder.resolve()):
                return self._show_error(tr("Save this project in the folder of that prompt first."), invalid=False)
            source = Source(prompt=adopt_file(document.folder, path))
            self._edit(tr("Chain a prompt"), edits.set_source(document.project, self.name, source))
        return None

    async def _choose_file(self) -> None:
        for path in await choose_files(self, tr("File for “{name}”", name=self.name), self._document.picking_folder):
            self.use_file(path)
