"""The list of runs, and how its cells look."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.core.i18n import tr
from workbench.core.phrases import excerpt
from workbench.history.records import Summary
from workbench.history.wording import outcome
from workbench.ui.history.model import (
    ANSWER,
    COST,
    MODEL,
    PROJECT,
    STAR,
    TOKENS,
    VERSION,
    WHEN,
    Index,
    RunsModel,
    cell_text,
)
from workbench.ui.theme.theme import code_font, colours
from workbench.ui.widgets.painting import (
    CENTRE,
    INSET,
    LEFT,
    RIGHT,
    TableHeader,
    chip,
    mark_selection,
    set_up_rows,
    underline,
    write,
)
from workbench.ui.widgets.sizing import with_text_size

_ROOM_FOR_ALL = 105  # characters
_WIDTHS = {STAR: 4, WHEN: 11, PROJECT: 13, MODEL: 23, VERSION: 8, TOKENS: 13, COST: 12}  # in characters


def _side(column: int) -> Qt.AlignmentFlag:
    return RIGHT if column in (TOKENS, COST) else CENTRE if column == STAR else LEFT


class _Cells(QStyledItemDelegate):
    def __init__(self, runs: RunsModel) -> None:
        super().__init__(runs)
        self._runs, self._code_font = runs, code_font()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        mark_selection(painter, option, index.column())
        underline(painter, option.rect)
        if run := self._runs.run_at(index.row()):
            self._paint_text(painter, option.rect.adjusted(INSET, 0, -INSET, -1), run, index.column())
        painter.restore()

    def _paint_text(self, painter: QPainter, area: QRect, run: Summary, column: int) -> None:
        shades = colours()
        ink = shades.text if column in (PROJECT, MODEL, ANSWER) else shades.muted
        if column == STAR:
            ink = shades.accent_text if run.starred else shades.muted
        elif column == VERSION:
            painter.setFont(self._code_font)
        elif column == ANSWER:
            if word := outcome(run):
                tones = (shades.danger, shades.danger_wash), (shades.warning, shades.warning_wash)
                _chip(painter, area, word, *tones[run.finish != "error"])
            if run.note:
                _chip(painter, area, excerpt(run.note, 100), shades.text, shades.selection)
        write(painter, area, cell_text(run, column), ink, _side(column), keep_end=column == MODEL)


def _chip(painter: QPainter, area: QRect, text: str, ink: str, paper: str) -> None:
    chip(painter, area, text, ink, paper, most=max(area.width() // 2, min(area.width(), 80)))


class RunsTable(QTableView):
    star_toggled = Signal(object)  # a Summary
    delete_wanted = Signal()

    def __init__(self, runs: RunsModel) -> None:
        super().__init__()
        self.setAccessibleName(tr("Runs"))
        self._runs, self._has_projects = runs, False
        self.setHorizontalHeader(TableHeader(self, _side))
        self.setModel(runs)
        self.setItemDelegate(_Cells(runs))
        set_up_rows(self)
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionPressed.disconnect()  # a click sorts, and does not select the column
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(ANSWER, QHeaderView.ResizeMode.Stretch)
        with_text_size(self, RunsTable._size_columns)

    @property
    def _character(self) -> int:
        return self.fontMetrics().horizontalAdvance("0")

    def show_projects(self, shown: bool) -> None:
        self._has_projects = shown
        self._fit_columns()

    def show_order(self, column: int, *, descending: bool) -> None:
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(column, order)
        self._fit_columns()

    def chosen(self) -> list[int]:
        """The numbers of the selected runs, newest first."""
        selection, numbers = self.selectionModel().selection(), self._runs.numbers
        ranges = (selection.at(index) for index in range(selection.count()))
        return sorted({number for each in ranges for number in numbers[each.top() : each.bottom() + 1]}, reverse=True)

    def show_numbers(self, numbers: list[int]) -> None:
        """Keeps the selection and the place. If no chosen run is left, the one in their row is chosen."""
        chosen, row, scrolled = set(self.chosen()), self.currentIndex().row(), self.verticalScrollBar().value()
        added = len(numbers) - len(self._runs.numbers)
        are_kept = self._runs.show_numbers(numbers)
        if numbers and not self.selectionModel().hasSelection():
            rows = [index for index, number in enumerate(numbers) if number in chosen] if chosen else []
            self._select(rows or [min(max(row, 0), len(numbers) - 1)])
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled + added if are_kept and scrolled else scrolled)
        self.viewport().update()

    def start_at_top(self) -> None:
        self.selectionModel().clearCurrentIndex()
        self.scrollToTop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_wanted.emit()
        elif event.key() == Qt.Key.Key_Space and not event.modifiers():
            self._toggle_star(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End) and self._runs.numbers:
            self._select([0 if event.key() == Qt.Key.Key_Home else len(self._runs.numbers) - 1])
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() == STAR and event.button() == Qt.MouseButton.LeftButton:
            self._toggle_star(index)
        super().mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _size_columns(self) -> None:
        for column, width in _WIDTHS.items():
            self.setColumnWidth(column, width * self._character)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The answer keeps its room, and the figures give way. The column that sets the order always shows."""
        sorted_by = self.horizontalHeader().sortIndicatorSection()
        has_projects = self._has_projects or sorted_by == PROJECT
        spare = self.width() // self._character - _ROOM_FOR_ALL - (_WIDTHS[PROJECT] if has_projects else 0)
        first, last = (COST, TOKENS) if sorted_by == TOKENS else (TOKENS, COST)
        self.setColumnHidden(PROJECT, not has_projects)
        self.setColumnHidden(first, spare < -10)
        self.setColumnHidden(last, spare < -28 and last != sorted_by)

    def _toggle_star(self, index: Index) -> None:
        if index.isValid() and (run := self._runs.run_at(index.row())):
            self.star_toggled.emit(run)

    def _select(self, rows: list[int]) -> None:
        spans: list[list[int]] = []
        for row in rows:
            if spans and spans[-1][1] == row - 1:
                spans[-1][1] = row
            else:
                spans.append([row, row])
        selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for top, bottom in spans:
            selection.select(self._runs.index(top, 0), self._runs.index(bottom, COST))
        self.selectionModel().setCurrentIndex(self._runs.index(rows[0], WHEN), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)
