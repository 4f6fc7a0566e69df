"""Lines of fields that the user adds to and removes from."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.controls import button
from workbench.ui.widgets.layouts import STRETCH, column, discard, row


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


SomeLine = TypeVar("SomeLine", bound=Line)


class Lines(QWidget, Generic[SomeLine]):
    edited = Signal()

    def __init__(self, make_empty: Callable[[], SomeLine], addition: str) -> None:
        super().__init__()
        self.lines: list[SomeLine] = []
        self._make_empty, self._column = make_empty, column(spacing=4)
        self.add = button(addition, self._add_empty)
        self.setLayout(column(self._column, row(self.add, STRETCH), spacing=4))

    def show_lines(self, lines: Iterable[SomeLine]) -> None:
        while self.lines:
            discard(self.lines.pop())
        for line in lines:
            self._add(line)

    def _add(self, line: SomeLine) -> None:
        self._column.addWidget(line)
        previous: QWidget = self.lines[-1].remove if self.lines else self.add
        for field in (*line.fields, self.add):
            QWidget.setTabOrder(previous, field)
            previous = field
        self.lines.append(line)
        line.edited.connect(self.edited)
        line.remove.clicked.connect(partial(self._remove, line))
        line.show()

    def _add_empty(self) -> None:
        self._add(line := self._make_empty())
        line.fields[0].setFocus()
        self.edited.emit()

    def _remove(self, line: SomeLine) -> None:
        self.lines.remove(line)
        discard(line)
        self.edited.emit()
