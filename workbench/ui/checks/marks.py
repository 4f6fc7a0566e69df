"""What each check said about one answer."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.evaluation.checks.marks import Mark
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.layouts import STRETCH, column, discard, holding, row

TONES = {"passed": "good", "better": "good", "failed": "danger", "worse": "danger", "error": "warning"}
_SIGNS = {"passed": "✓ ", "failed": "✗ ", "error": "! "}
_LONGEST_NAME = 24


class MarkList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self._rows: list[QWidget] = []
        self._list = column(spacing=3)
        self.setLayout(self._list)
        self.hide()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        if marks != self.marks:
            for old in self._rows:
                discard(old)
            self.marks, self._rows = marks, [_row(mark) for mark in marks]
            for new in self._rows:
                self._list.addWidget(new)
                new.show()
        self.setVisible(bool(marks))


def _row(mark: Mark) -> QWidget:
    name = mark.check if len(mark.check) <= _LONGEST_NAME else mark.check[: _LONGEST_NAME - 1] + "…"
    chip = label(_SIGNS.get(mark.status, "") + name, "chip")
    chip.setProperty("tone", TONES.get(mark.status, ""))
    layout = row(chip, label(mark.reason, "small", wrap=True) if mark.reason else STRETCH)
    layout.setAlignment(chip, Qt.AlignmentFlag.AlignTop)
    layout.setStretch(1, 1)
    return holding(layout)
