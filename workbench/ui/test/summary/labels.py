"""The confusion matrix. Its columns are numbered like its rows, as their names would not fit."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from workbench.core.i18n import tr
from workbench.evaluation.confusion import Confusion
from workbench.ui.theme.theme import colours, small_font, wash
from workbench.ui.widgets.cell_editing import Index
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.painting import CENTRE, INSET, LEFT, TableHeader, set_up_rows, write
from workbench.ui.widgets.sizing import digits, with_text_size

_SHARE = Qt.ItemDataRole.UserRole


class LabelsTable(QTableWidget):
    cases_chosen = Signal(str, object)  # what they have in common, and the cases

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Confusion matrix"))
        self.confusion: Confusion | None = None
        self.setHorizontalHeader(TableHeader(self, lambda column: CENTRE if column else LEFT))
        self.verticalHeader().setMinimumSectionSize(0)
        set_up_rows(self, padding=7)
        self.setItemDelegate(_Cells(self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectItems)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        with_text_size(self, LabelsTable._fit_columns)
        for signal in (self.cellClicked, self.cellActivated):
            signal.connect(lambda row, column: self._choose(row, column))

    def show_confusion(self, confusion: Confusion) -> None:
        if confusion == self.confusion:
            return
        self.confusion = confusion
        self.setRowCount(len(confusion.expected))
        self.setColumnCount(len(confusion.given) + 1)
        numbers = (str(number) if given else "?" for number, given in enumerate(confusion.given, 1))
        self.setHorizontalHeaderLabels([tr("expected ↓ given →"), *numbers])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self._fit_columns()
        for row, expected in enumerate(confusion.expected):
            self.setItem(row, 0, QTableWidgetItem(f"{row + 1}  {expected}"))
            total = sum(confusion.count(expected, given) for given in confusion.given)
            for column, given in enumerate(confusion.given, 1):
                count = confusion.count(expected, given)
                self.setItem(row, column, item := QTableWidgetItem(str(count or "·")))
                item.setData(_SHARE, count / total)
                item.setToolTip(plain_tip(f"{_pair(expected, given)}: {count:,}"))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{_pair(expected, given)}: {count:,}")

    def _fit_columns(self) -> None:
        self.horizontalHeader().setMinimumSectionSize(digits(self, 3) + 2)
        self.setColumnWidth(0, digits(self, 17))

    def _choose(self, row: int, column: int) -> None:
        if self.confusion and column:
            pair = self.confusion.expected[row], self.confusion.given[column - 1]
            if cases := self.confusion.cases.get(pair):
                self.cases_chosen.emit(_pair(*pair), set(cases))


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shades, share, area = colours(), index.data(_SHARE), option.rect
        painter.save()
        painter.setFont(small_font())
        if share:
            colour = shades.good if index.column() == index.row() + 1 else shades.danger
            painter.fillRect(area.adjusted(1, 1, -1, -1), wash(colour, 0.08 + 0.27 * share))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(shades.accent_text)
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        if index.column():
            write(painter, area, index.data() or "", shades.text if share else shades.muted, CENTRE)
        else:
            write(painter, area.adjusted(INSET, 0, 0, 0), index.data() or "", shades.text)
        painter.restore()


def _pair(expected: str, given: str) -> str:
    return f"{expected} → {given or tr('(other)')}"
