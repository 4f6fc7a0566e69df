"""The list of runs, and how its cells look."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.core.i18n import tr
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
from workbench.ui.theme.theme import code_font, colours, small_font, wash

_INSET = 6
_ROOM_FOR_ALL = 105  # characters
_WIDTHS = {STAR: 4, WHEN: 11, PROJECT: 13, MODEL: 23, VERSION: 8, TOKENS: 13, COST: 11}  # in characters


def _write(painter: QPainter, area: QRect, text: str, ink: str, column: int) -> int:
    """Returns the width that it took."""
    flags = Qt.AlignmentFlag
    side = flags.AlignRight if column in (TOKENS, COST) else flags.AlignHCenter if column == STAR else flags.AlignLeft
    elide = Qt.TextElideMode.ElideMiddle if column == MODEL else Qt.TextElideMode.ElideRight
    text = painter.fontMetrics().elidedText(text, elide, area.width())
    painter.setPen(QColor(ink))
    painter.drawText(area, side | flags.AlignVCenter, text)
    return painter.fontMetrics().horizontalAdvance(text)


def _underline(painter: QPainter, area: QRect) -> None:
    painter.fillRect(area.left(), area.bottom(), area.width(), 1, QColor(colours().border))


class _Header(QHeaderView):
    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        font = small_font()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.fillRect(rect, QColor(colours().card))
        painter.fillRect(rect, wash(colours().well, 0.35))
        _underline(painter, rect)
        title = self.model().headerData(column, Qt.Orientation.Horizontal)
        _write(painter, rect.adjusted(_INSET, 0, -_INSET, 0), title, colours().muted, column)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 12)


class _Cells(QStyledItemDelegate):
    def __init__(self, runs: RunsModel) -> None:
        super().__init__(runs)
        self._runs, self._code_font = runs, code_font()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, wash(colours().selection, 0.5))
        _underline(painter, option.rect)
        if run := self._runs.run_at(index.row()):
            self._paint_text(painter, option.rect.adjusted(_INSET, 0, -_INSET, -1), run, index.column())
        painter.restore()

    def _paint_text(self, painter: QPainter, area: QRect, run: Summary, column: int) -> None:
        shades = colours()
        ink = shades.text if column in (PROJECT, MODEL, ANSWER) else shades.muted
        if column == STAR:
            ink = shades.accent_text if run.starred else shades.faint
        elif column == VERSION:
            painter.setFont(self._code_font)
        elif column == ANSWER:
            if word := outcome(run):
                tones = (shades.danger, shades.danger_wash), (shades.warning, shades.warning_wash)
                _chip(painter, area, word, *tones[run.finish != "error"])
            if run.note:
                _chip(painter, area, " ".join(run.note[:100].split()), shades.text, shades.selection)
        _write(painter, area, cell_text(run, column), ink, column)


def _chip(painter: QPainter, area: QRect, text: str, ink: str, paper: str) -> None:
    """Draws it at the start of `area`, which then lacks that room."""
    painter.save()
    painter.setFont(small_font())
    metrics = painter.fontMetrics()
    width = min(metrics.horizontalAdvance(text) + 2 * _INSET + 2, max(area.width() // 2, min(area.width(), 80)))
    chip = QRect(area.left(), area.center().y() - metrics.height() // 2 - 1, width, metrics.height() + 4)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(paper))
    painter.drawRoundedRect(chip, 8, 8)
    _write(painter, chip.adjusted(_INSET + 1, 0, 1 - _INSET, 0), text, ink, ANSWER)
    painter.restore()
    area.setLeft(chip.right() + _INSET)


class RunsTable(QTableView):
    star_toggled = Signal(object)  # a Summary
    delete_wanted = Signal()

    def __init__(self, runs: RunsModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(tr("Runs"))
        self._runs, self._has_projects = runs, False
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self))
        self.setModel(runs)
        self.setItemDelegate(_Cells(runs))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.horizontalHeader().setSectionResizeMode(ANSWER, QHeaderView.ResizeMode.Stretch)
        # To style a section, a header asks of every row whether it is selected. These have nothing to ask.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(runs, self))
        for column, width in _WIDTHS.items():
            self.setColumnWidth(column, width * self._character)

    @property
    def _character(self) -> int:
        return self.fontMetrics().horizontalAdvance("0")

    def show_projects(self, shown: bool) -> None:
        self._has_projects = shown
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

    def _fit_columns(self) -> None:
        """The answer keeps its room, and the figures give way."""
        spare = self.width() // self._character - _ROOM_FOR_ALL - (_WIDTHS[PROJECT] if self._has_projects else 0)
        self.setColumnHidden(PROJECT, not self._has_projects)
        self.setColumnHidden(TOKENS, spare < -10)
        self.setColumnHidden(COST, spare < -28)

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
