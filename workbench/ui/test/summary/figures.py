"""The table with one row of figures for each column."""

from PySide6.QtCore import QRect, QSignalBlocker, Qt
from PySide6.QtGui import QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableWidget, QTableWidgetItem

from workbench.core.i18n import tr
from workbench.evaluation.results import Results
from workbench.evaluation.summary import ColumnSummary, Summary
from workbench.evaluation.wording import Figures, against, figures
from workbench.ui.theme.theme import colours, small_font, wash
from workbench.ui.widgets.cell_editing import Index
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.painting import (
    INSET,
    TableHeader,
    chip,
    mark_selection,
    rounded,
    set_up_rows,
    share_width,
    underline,
    write,
)
from workbench.ui.widgets.sizing import with_text_size

VARIANT, MODEL, PASSED, INTERVAL, AGAINST, ERRORS, TIME, COST = range(8)
_SHARES = (15, 22, 9, 18, 24, 6, 11, 12)
_ROWS_IN_SIGHT = 4  # two variants on two models


class FiguresTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(_SHARES))
        self.setAccessibleName(tr("Figures of each column"))
        self.results: Results | None = None
        self.summary: Summary | None = None
        self.setHorizontalHeader(TableHeader(self))
        self.setHorizontalHeaderLabels(list(Figures.titles()))
        set_up_rows(self, padding=13)
        with_text_size(self, FiguresTable._fit_rows)
        self.setItemDelegate(_Cells(self))
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def chosen(self) -> int | None:
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def show_summary(self, results: Results | None, summary: Summary | None) -> None:
        self.results, self.summary = results, summary
        with QSignalBlocker(self):  # a slot that came back here while a selected row goes would free its items twice
            self.setRowCount(len(results.columns) if results else 0)
        for row in range(self.rowCount()) if results and summary else ():
            assert results and summary
            for column, text in enumerate(figures(results, summary, row)):
                if not (item := self.item(row, column)) or item.text() != text:
                    self.setItem(row, column, item := QTableWidgetItem(text))
                    item.setToolTip(plain_tip(text))
        self._fit_rows()
        self.setColumnHidden(ERRORS, not (summary and summary.counts["error"]))
        share_width(self, _SHARES)
        self.viewport().update()

    def _fit_rows(self) -> None:
        if self.summary:  # or the panes would jump while a new one is made
            rows = min(self.rowCount(), _ROWS_IN_SIGHT) * self.verticalHeader().defaultSectionSize()
            self.setMinimumHeight(self.horizontalHeader().sizeHint().height() + rows + 2 * self.frameWidth())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        share_width(self, _SHARES)


class _Cells(QStyledItemDelegate):
    def __init__(self, table: FiguresTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        mark_selection(painter, option, index.column())
        underline(painter, option.rect)
        if (results := self._table.results) and (summary := self._table.summary):
            _paint_figure(painter, option.rect.adjusted(INSET, 0, -INSET, -1), results, summary, index)
        painter.restore()


def _paint_figure(painter: QPainter, area: QRect, results: Results, summary: Summary, index: Index) -> None:
    shades, row, column = colours(), index.row(), index.column()
    each = summary.columns[row]
    if column == INTERVAL and each.interval:
        return _paint_interval(painter, area, each)
    if column == AGAINST and each.comparison and each.comparison.pairs:
        change, baseline = against(results, summary, row)
        tones = {"better": (shades.good, shades.good_wash), "worse": (shades.danger, shades.danger_wash)}
        chip(painter, area, change, *tones.get(each.comparison.verdict, (shades.muted, shades.well)))
        painter.setFont(small_font())
        write(painter, area, baseline, shades.muted)
        return None
    if column == AGAINST and any(other.comparison and other.comparison.baseline == row for other in summary.columns):
        return chip(painter, area, tr("baseline"), shades.muted, shades.well)
    if column == PASSED and each.rate is not None:
        font = painter.font()
        font.setWeight(QFont.Weight.Bold)
        painter.setFont(font)
    ink = shades.warning if column == ERRORS and each.counts["error"] else shades.text
    write(painter, area, index.data() or "", ink, keep_end=column == MODEL)
    return None


def _paint_interval(painter: QPainter, area: QRect, each: ColumnSummary) -> None:
    assert each.interval and each.rate is not None
    track = QRect(area.left(), area.center().y() - 4, area.width() - 2 * INSET, 10)
    low, middle, high = (
        track.left() + round(share * track.width()) for share in (each.interval[0], each.rate, each.interval[1])
    )
    rounded(painter, track, colours().well, 5)
    rounded(painter, QRect(low, track.top(), high - low, track.height()), wash(colours().accent_text, 0.3), 5)
    rounded(painter, QRect(low, track.center().y(), high - low, 2), colours().accent_text, 0)
    rounded(painter, QRect(middle - 1, track.top() - 2, 3, track.height() + 4), colours().accent_text, 1)
