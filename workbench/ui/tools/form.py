"""The fields of one tool."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.i18n import tr
from workbench.project.tools import USUAL_SECONDS
from workbench.ui.tools.drafts import Draft
from workbench.ui.tools.kinds import builtin_words, kind_words
from workbench.ui.tools.parameters import ParametersEdit
from workbench.ui.tools.rows import TableLine
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.form import combo, form, text_field
from workbench.ui.widgets.layouts import STRETCH, holding, row
from workbench.ui.widgets.lines import Lines
from workbench.ui.widgets.text_edit import TextEdit


class ToolForm(QWidget):
    edited = Signal()
    file_wanted = Signal()
    listing_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.draft = Draft()
        self.kind = combo(tr("Source"), ((name, words.title) for name, words in kind_words().items()))
        self.explanation = label(role="hint", wrap=True)
        self.python = named(QLineEdit(placeholderText="tools.py:add"), tr("Function"))
        self.server = named(QLineEdit(placeholderText=tr("python server.py, or an http(s) address")), tr("Server"))
        self.name, self.description = QLineEdit(), text_field(tr("Description"))
        self.mock = text_field(tr("Result"), most_lines=8)
        self.mock.setPlaceholderText(tr("Such as: It is sunny in {{ city }}."))
        self.table = Lines(TableLine, tr("Add a row"))
        self.timeout = named(QLineEdit(placeholderText=str(USUAL_SECONDS)), tr("Time-out in seconds"))
        self.timeout.setMaximumWidth(80)
        self.list_tools = button(tr("List its tools"), self.listing_wanted.emit)
        self._texts: dict[str, QLineEdit | TextEdit] = {
            name: getattr(self, name) for name in ("python", "server", "name", "description", "mock", "timeout")
        }
        self._of_kind: dict[str, QWidget] = {
            "python": holding(row(self.python, button(tr("Choose…"), self.file_wanted.emit))),
            "mcp": holding(row(self.server, self.list_tools)),
            "mock": self.mock,
            "table": self.table,
        }
        self.parameters = ParametersEdit()
        self._timeout_row = holding(row(self.timeout, label(tr("seconds"), "muted"), STRETCH))
        rows = [(tr("Source"), self.kind), (tr("Function"), self._of_kind["python"])]
        rows += [(tr("Server"), self._of_kind["mcp"]), (tr("Name"), self.name), (tr("Description"), self.description)]
        rows += [(tr("Parameters"), self.parameters), (tr("Result"), self.mock), (tr("Results"), self.table)]
        rows += [(tr("Time-out"), self._timeout_row)]
        self._form = form(rows)
        self._form.insertRow(1, self.explanation)
        self.setLayout(self._form)
        self._connect()

    def show_draft(self, draft: Draft) -> None:
        self.draft = draft
        self.kind.setCurrentIndex(self.kind.findData(draft.kind))
        for name, field in self._texts.items():
            field.setText(draft.text(name)) if isinstance(field, QLineEdit) else field.set_text(draft.text(name))
        self.table.show_lines(map(TableLine, draft.table_rows()))
        self.parameters.show_draft(draft)
        self._show_rows()

    def set_text(self, name: str, text: str) -> None:
        self._store(name, text)
        self.show_draft(self.draft)

    def focus_first(self) -> None:
        {"python": self.python, "mcp": self.server}.get(self.draft.kind, self.name).setFocus()

    def _connect(self) -> None:
        for name, field in self._texts.items():
            signal = field.textEdited if isinstance(field, QLineEdit) else field.edited
            signal.connect(partial(self._store_text, name))
        self.kind.activated.connect(self._change_kind)
        self.table.edited.connect(lambda: self._store("table", [line.value() for line in self.table.lines]))
        self.parameters.edited.connect(self.edited)

    def _change_kind(self) -> None:
        self.draft.kind = self.kind.currentData()
        self._store("kind", self.draft.kind)

    def _store_text(self, name: str, _: object) -> None:
        self._store(name, self._texts[name].text())

    def _store(self, name: str, value: object) -> None:
        self.draft.typed[name] = value
        self._show_rows()
        self.edited.emit()

    def _show_rows(self) -> None:
        draft, kind = self.draft, self.draft.kind
        self.explanation.setText(kind_words()[kind].explanation)
        for name, field in self._of_kind.items():
            self._form.setRowVisible(field, name == kind)
        self._form.setRowVisible(self.description, not draft.is_whole_server)
        self._form.setRowVisible(self._timeout_row, draft.takes_time)
        self._form.setRowVisible(self.parameters, draft.takes_parameters)
        names = {"python": tr("The function's"), "mcp": tr("All of its tools")} | {
            each: each for each in builtin_words()
        }
        self.name.setPlaceholderText(names.get(kind, tr("Such as get_weather")))
        abouts = {"python": tr("The docstring"), "mcp": tr("The server's")} | dict.fromkeys(
            builtin_words(), tr("Its own")
        )
        self.description.setPlaceholderText(abouts.get(kind, tr("What it does, and when the model should use it")))
        hints = {
            "python": tr("Without any, the function's are used."),
            "mcp": tr("Without any, the server's are used."),
        }
        self.parameters.hint.setText(hints.get(kind, ""))
        self.parameters.hint.setVisible(kind in hints)
