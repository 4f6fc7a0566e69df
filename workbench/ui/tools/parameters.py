"""A tool's parameters, as rows or as JSON."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.ui.tools.drafts import Draft
from workbench.ui.tools.rows import ParameterLine
from workbench.ui.tools.schema_rows import rows_of
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.lines import Lines
from workbench.ui.widgets.segments import Segments


class ParametersEdit(QWidget):
    edited = Signal()
    refused = Signal(str)  # why the other view cannot be shown

    def __init__(self) -> None:
        super().__init__()
        self._draft = Draft()
        self.views = Segments({"rows": tr("Rows"), "json": tr("JSON")})
        self.rows = Lines(ParameterLine, tr("Add a parameter"))
        self.json = text_field(tr("The parameters' JSON Schema"), most_lines=16)
        self.json.setPlaceholderText('{"type": "object", "properties": {"city": {"type": "string"}}}')
        self.hint = label(role="hint", wrap=True)
        self.setLayout(column(self.rows, self.json, self.hint, row(self.rows.add, STRETCH, self.views)))
        self.views.chosen.connect(self._switch)
        self.rows.edited.connect(lambda: self._store([line.value() for line in self.rows.lines]))
        self.json.edited.connect(lambda: self._store(self.json.text()))

    def show_draft(self, draft: Draft) -> None:
        self._draft, typed = draft, draft.typed.get("parameters")
        if isinstance(typed, str):
            self.json.set_text(typed)
            self._show_view("json")
        elif typed is not None:
            self.rows.show_lines(map(ParameterLine, typed))
            self._show_view("rows")
        else:
            self._fill("json" if rows_of(draft.parameters()) is None else "rows")

    def _switch(self, view: str) -> None:
        current = "json" if self.rows.isHidden() else "rows"
        try:
            if view != current:
                self._fill(view)
        except InputError as error:
            self._show_view(current)
            self.refused.emit(error.message)

    def _fill(self, view: str) -> None:
        schema = self._draft.parameters()
        if view == "json":
            self.json.set_text("" if schema is None else format_json(schema))
        elif (rows := rows_of(schema)) is not None:
            self.rows.show_lines(map(ParameterLine, rows))
        else:
            raise InputError(tr("Rows hold only names, plain types and descriptions, and this schema says more."))
        self._show_view(view)

    def _show_view(self, view: str) -> None:
        self.views.show_choice(view)
        self.rows.setVisible(view == "rows")
        self.rows.add.setVisible(view == "rows")
        self.json.setVisible(view == "json")

    def _store(self, value: object) -> None:
        self._draft.typed["parameters"] = value
        self.edited.emit()
