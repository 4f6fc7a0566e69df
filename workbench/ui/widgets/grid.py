"""A small table of texts, as for a preview."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from workbench.ui.widgets.painting import TableHeader, set_up_rows
from workbench.ui.widgets.sizing import digits


class Grid(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "grid")
        self.setHorizontalHeader(TableHeader(self))
        set_up_rows(self)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(digits(self, 14))

    def show_rows(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(0)
        self.setColumnCount(len(titles))
        self.setHorizontalHeaderLabels(list(titles))
        self.add_rows(rows)

    def add_rows(self, rows: Sequence[Sequence[str]]) -> None:
        start = self.rowCount()
        self.setRowCount(start + len(rows))
        for row, texts in enumerate(rows, start):
            for column, text in enumerate(texts):
                self.setItem(row, column, QTableWidgetItem(text))
