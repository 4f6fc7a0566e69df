"""The table of cases: a number, the values, and one result for each column. It stores nothing of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from workbench.cases.case import CaseSet
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.evaluation.results import EXCERPT_LENGTH, Cell, Results, Status
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import SIGNS, asides, status_word
from workbench.ui.widgets.cell_editing import Index
from workbench.ui.widgets.controls import plain_tip

_ROOT = QModelIndex()
_WORST_FIRST = ("failed", "error", "unchecked", "passed")
_LONGEST_TIP = 600


@dataclass(frozen=True, slots=True)
class Shown:
    """Of the repeats of one case in one column, the one that most needs a look."""

    repeat: int
    cell: Cell
    status: Status
    text: str


def shown_cell(results: Results, case: int, column: int) -> Shown | None:
    cells = [(repeat, cell) for repeat, cell in enumerate(results.cells(case, column)) if cell]
    if not cells:
        return None
    found = [results.status(case, cell) for _, cell in cells]
    status = min(found, key=_WORST_FIRST.index)
    repeat, cell = cells[found.index(status)]
    passed, failed = found.count("passed"), found.count("failed")  # an error is no failure
    parts = [
        f"{passed}/{passed + failed}" if results.repeats > 1 and (passed or failed) else "",
        *asides(results, case, cell),
        cell.error.message.partition("\n")[0] if cell.error else cell.excerpt,
    ]
    return Shown(repeat, cell, status, " ".join(filter(None, parts)))


class CasesModel(QAbstractTableModel):
    """The last row is for typing a new case."""

    def __init__(self, parent: QObject, may_change: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._may_change = may_change
        self.cases = CaseSet()
        self.results: Results | None = None
        self.summary: Summary | None = None
        self.names: Sequence[str] = ()
        self.titles: Sequence[str] = ()
        self.rows: Sequence[int] = ()
        self.awaits_check: Callable[[int, int], bool] = lambda _case, _column: False
        self._row_count = self._column_count = 1

    def show(
        self, cases: CaseSet, names: Sequence[str], titles: Sequence[str], results: Results | None, rows: Sequence[int]
    ) -> None:
        """Without a reset, which would close the editor and drop the selection."""
        self.cases, self.names, self.titles, self.results, self.rows = cases, names, titles, results, rows
        height, width = len(rows) + 1, 1 + len(names) + len(titles)
        if height != self._row_count:
            grows = height > self._row_count
            low, high = sorted((height, self._row_count))
            (self.beginInsertRows if grows else self.beginRemoveRows)(_ROOT, low, high - 1)
            self._row_count = height
            (self.endInsertRows if grows else self.endRemoveRows)()
        if width != self._column_count:
            grows = width > self._column_count
            low, high = sorted((width, self._column_count))
            (self.beginInsertColumns if grows else self.beginRemoveColumns)(_ROOT, low, high - 1)
            self._column_count = width
            (self.endInsertColumns if grows else self.endRemoveColumns)()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, width - 1)

    def case_at(self, row: int) -> int | None:
        return self.rows[row] if 0 <= row < len(self.rows) else None

    def name_at(self, section: int) -> str | None:
        return self.names[section - 1] if 0 < section <= len(self.names) else None

    def column_at(self, section: int) -> int | None:
        column = section - 1 - len(self.names)
        return column if 0 <= column < len(self.titles) else None

    def is_typed(self, index: Index) -> bool:
        case = self.case_at(index.row())
        return self.name_at(index.column()) is not None and (case is None or case >= self.cases.linked)

    def result_at(self, index: Index) -> Shown | None:
        case, column = self.case_at(index.row()), self.column_at(index.column())
        return None if case is None or column is None or not self.results else shown_cell(self.results, case, column)

    def value_at(self, index: Index) -> str:
        case, name = self.case_at(index.row()), self.name_at(index.column())
        return "" if case is None or name is None else as_text(self.cases.cases[case].values.get(name, ""))

    def text_at(self, index: Index) -> str:
        case = self.case_at(index.row())
        if index.column() == 0:
            return "+" if case is None else f"{case + 1}" + " ★" * self.cases.cases[case].must_pass
        if shown := self.result_at(index):
            return " ".join(filter(None, [SIGNS[shown.status], self._change_at(index), shown.text]))
        if case is not None and (column := self.column_at(index.column())) is not None:
            return tr("answered; run to check it") if self.results and self.awaits_check(case, column) else ""
        return self.value_at(index)[: EXCERPT_LENGTH * 2].replace("\r", "").replace("\n", " ↵ ")

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._row_count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._column_count

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        titles = ("#", *self.names, *self.titles)
        return titles[section] if section < len(titles) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if self.is_typed(index) and self._may_change() else usual

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text_at(index)
        if role == Qt.ItemDataRole.AccessibleTextRole and (shown := self.result_at(index)):
            return f"{status_word(shown.status)}: {shown.text}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(self._tip(index)[:_LONGEST_TIP]) or None
        return None

    def _change_at(self, index: Index) -> str:
        """Against an earlier run, whose cell is not there to see."""
        case, column = self.case_at(index.row()), self.column_at(index.column())
        columns = self.summary.columns if self.summary else ()
        comparison = columns[column].comparison if column is not None and column < len(columns) else None
        if not comparison or comparison.baseline is not None:
            return ""
        return tr("(fixed)") if case in comparison.fixed else tr("(broke)") if case in comparison.broken else ""

    def _tip(self, index: Index) -> str:
        case = self.case_at(index.row())
        if shown := self.result_at(index):
            return "\n".join([shown.text, *(mark.reason for mark in shown.cell.marks if mark.reason)])
        if index.column() == 0 and case is not None and self.cases.cases[case].must_pass:
            return tr("This case must pass.")
        return self.value_at(index)
