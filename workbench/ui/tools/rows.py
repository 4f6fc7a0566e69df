"""Lists of rows that the user adds to and removes from: a tool's parameters, and its table."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.core.i18n import tr
from workbench.ui.tools.drafts import TableRow
from workbench.ui.tools.schema_rows import Parameter, type_titles
from workbench.ui.widgets.controls import STRETCH, button, column, discard, named, row
from workbench.ui.widgets.form import combo, text_field


class Line(QWidget):
    edited = Signal()

    def __init__(self, fields: Sequence[tuple[QWidget, int]], removal: str) -> None:
        """Each field comes with its share of the width."""
        super().__init__()
        self.remove = button("✕", role="quiet", name=removal)
        self.fields = [*(field for field, _ in fields), self.remove]
        layout = row(*self.fields)
        for index, (_, share) in enumerate(fields):
            layout.setStretch(index, share)
        self.setLayout(layout)

    def value(self) -> Any:
        raise NotImplementedError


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


class Lines(QWidget):
    edited = Signal()

    def __init__(self, make: Callable[[Any], Line], addition: str) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._make, self._column = make, column(spacing=4)
        self.add = button(addition, self._add_empty)
        self.setLayout(column(self._column, row(self.add, STRETCH), spacing=4))

    def values(self) -> list[Any]:
        return [line.value() for line in self.lines]

    def show_values(self, values: Iterable[Any]) -> None:
        while self.lines:
            discard(self.lines.pop())
        for value in values:
            self._add(value)

    def _add(self, value: Any) -> Line:
        line = self._make(value)
        self._column.addWidget(line)
        previous: QWidget = self.lines[-1].remove if self.lines else self.add
        for field in (*line.fields, self.add):
            QWidget.setTabOrder(previous, field)
            previous = field
        self.lines.append(line)
        line.edited.connect(self.edited)
        line.remove.clicked.connect(partial(self._remove, line))
        line.show()
        return line

    def _add_empty(self) -> None:
        self._add(None).fields[0].setFocus()

    def _remove(self, line: Line) -> None:
        self.lines.remove(line)
        discard(line)
        self.edited.emit()
