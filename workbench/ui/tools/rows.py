"""The lines of a tool's parameters, and of its table."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit

from workbench.core.i18n import tr
from workbench.ui.tools.drafts import TableRow
from workbench.ui.tools.schema_rows import Parameter, type_titles
from workbench.ui.widgets.controls import named
from workbench.ui.widgets.form import combo, text_field
from workbench.ui.widgets.lines import Line


class ParameterLine(Line):
    def __init__(self, parameter: Parameter | None = None) -> None:
        given = parameter or Parameter()
        name = named(QLineEdit(given.name, placeholderText=tr("name")), tr("Parameter name"))
        kind = combo(tr("Parameter type"), type_titles().items())
        required = QCheckBox(tr("Required"))
        description = named(
            QLineEdit(given.description, placeholderText=tr("description")), tr("Parameter description")
        )
        super().__init__([(name, 2), (kind, 0), (required, 0), (description, 4)], tr("Remove this parameter"))
        self.name, self.type, self.required, self.description = name, kind, required, description
        kind.setCurrentIndex(kind.findData(given.type))
        required.setChecked(given.required)
        description.setCursorPosition(0)
        for signal in (name.textEdited, kind.activated, required.clicked, description.textEdited):
            signal.connect(self.edited)

    def value(self) -> Parameter:
        return Parameter(self.name.text(), self.type.currentData(), self.required.isChecked(), self.description.text())


class TableLine(Line):
    def __init__(self, given: TableRow | None = None) -> None:
        given = given or TableRow("", "", {})
        when, result = (
            text_field(tr("Arguments that it is for"), given.when, 4),
            text_field(tr("Result"), given.result, 4),
        )
        super().__init__([(when, 1), (result, 1)], tr("Remove this row"))
        self.when, self.result, self._stored = when, result, given.stored
        when.setPlaceholderText(tr("id = A1, or empty for any call"))
        result.setPlaceholderText(tr("result"))
        for field in (when, result):
            field.edited.connect(self.edited)
            if layout := self.layout():
                layout.setAlignment(field, Qt.AlignmentFlag.AlignTop)

    def value(self) -> TableRow:
        return TableRow(self.when.text(), self.result.text(), self._stored)
