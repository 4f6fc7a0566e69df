"""The chart that ranks the pieces of a prompt. It is a table, so that the keyboard and screen readers can walk it."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableWidget, QTableWidgetItem

from workbench.core.i18n import tr
from workbench.evaluation.summary import Comparison
from workbench.evaluation.wording import points
from workbench.tuning.ablation import Effect
from workbench.ui.theme.theme import colours, small_font, wash
from workbench.ui.tuning.reports import tone_of
from workbench.ui.widgets.cell_editing import Index
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.painting import (
    INSET,
    LEFT,
    RIGHT,
    TableHeader,
    chip,
    mark_selection,
    rounded,
    set_up_rows,
    share_width,
    underline,
    write,
)
from workbench.ui.widgets.text_edit import ENTER_KEYS

PIECE, TOKENS, BAR, CHANGE, EFFECT = range(5)
_SHARES = (33, 7, 19, 18, 23)
_LEAST_SPAN = 0.2  # of the axis, so that a trifle does not fill it


class Ranking(QTableWidget):
    piece_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__(0, len(_SHARES))
        self.setAccessibleName(tr("Pieces, the most needed first"))
        self.effects: Sequence[Effect] = ()
        self.axis, self.is_stale = (-_LEAST_SPAN, 0.0), False
        self.setHorizontalHeader(TableHeader(self, lambda column: RIGHT if column == TOKENS else LEFT))
        titles = (
            tr("Piece"),
            tr("Tokens"),
            tr("Change in pass rate without it"),
            tr("Points (95% interval)"),
            tr("Effect"),
        )
        self.setHorizontalHeaderLabels(titles)
        set_up_rows(self)
        self.setItemDelegate(_Cells(self))
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.clicked.connect(self._follow_link)

    @property
    def chosen(self) -> Effect | None:
        return self.effects[self.currentRow()] if 0 <= self.currentRow() < len(self.effects) else None

    def show_effects(self, effects: Sequence[Effect], *, is_stale: bool) -> None:
        """The choice stays with its piece as the ranks change, unless it is at the top."""
        chosen = self.chosen.piece if self.chosen and self.currentRow() else None
        self.effects, self.is_stale = effects, is_stale
        ends = [end for each in effects if (found := _figures(each)) for end in found.interval]
        high = max([0.0, *ends])
        self.axis = min([high - _LEAST_SPAN, 0.0, *ends]), high
        with QSignalBlocker(self):
            self.setRowCount(len(effects))
            for row, effect in enumerate(effects):
                for column, text in enumerate(_texts(effect)):
                    if not (item := self.item(row, column)) or item.text() != text:
                        self.setItem(row, column, item := QTableWidgetItem(text))
                        item.setToolTip(plain_tip(text))
            row = next((row for row, each in enumerate(effects) if each.piece == chosen), 0)
            if row != self.currentRow():
                self.setCurrentCell(row, PIECE)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.chosen:
            self.piece_wanted.emit(self.chosen.piece)
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_on_link = self.indexAt(event.position().toPoint()).column() == PIECE
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_on_link else Qt.CursorShape.ArrowCursor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        share_width(self, _SHARES)

    def _follow_link(self, index: QModelIndex) -> None:
        if index.column() == PIECE:
            self.piece_wanted.emit(self.effects[index.row()].piece)


def _figures(effect: Effect) -> Comparison | None:
    return effect.comparison if effect.comparison and effect.comparison.pairs else None


def _texts(effect: Effect) -> tuple[str, ...]:
    change = ""
    if found := _figures(effect):
        low, high = map(points, found.interval)
        change = tr("{change} ({low} to {high})", change=points(found.change), low=low, high=high)
    return f"{effect.piece.title}: {effect.piece.excerpt}", f"≈{effect.tokens:,}", change, change, str(effect)


class _Cells(QStyledItemDelegate):
    def __init__(self, table: Ranking) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, shades = self._table, colours()
        effect, area = table.effects[index.row()], option.rect.adjusted(INSET, 0, -INSET, -1)
        painter.save()
        mark_selection(painter, option, index.column())
        underline(painter, option.rect)
        if index.column() == PIECE:
            _paint_name(painter, area, effect)
        elif index.column() == BAR:
            painter.setOpacity(0.6 if table.is_stale else 1)
            _paint_bar(painter, area, effect, table.axis)
        elif index.column() == TOKENS:
            write(painter, area, index.data(), shades.text, RIGHT)
        elif index.column() == EFFECT and effect.comparison:
            tones = {"good": (shades.good, shades.good_wash), "warning": (shades.warning, shades.warning_wash)}
            chip(painter, area, index.data(), *tones.get(tone_of(effect), (shades.muted, shades.well)))
        else:
            painter.setFont(small_font())
            write(painter, area, index.data(), shades.text if effect.comparison else shades.muted)
        painter.restore()


def _paint_name(painter: QPainter, area: QRect, effect: Effect) -> None:
    shades, piece = colours(), effect.piece
    rounded(painter, QRect(area.left() + 4, area.top() + 6, 4, area.height() - 12), shades.layer(piece.layer), 2)
    area.setLeft(area.left() + 16)
    area.setLeft(area.left() + write(painter, area, piece.title, shades.accent_text, keep_end=True) + INSET + 2)
    if area.width() > 8 * INSET:
        painter.setFont(small_font())
        write(painter, area, piece.excerpt, shades.muted)


def _paint_bar(painter: QPainter, area: QRect, effect: Effect, axis: tuple[float, float]) -> None:
    def x(change: float) -> int:
        return area.left() + INSET + round((change - axis[0]) / (axis[1] - axis[0]) * (area.width() - 2 * INSET))

    shades, middle = colours(), area.center().y()
    painter.fillRect(x(0), area.top(), 1, area.height() + 1, QColor(shades.outline))
    if found := _figures(effect):
        start, end = sorted((x(0), x(found.change)))
        paper = wash(shades.layer(effect.piece.layer), 0.45 if found.verdict == "unclear" else 0.9)
        rounded(painter, QRect(start, middle - 7, max(2, end - start), 15), paper, 2)
        low, high = map(x, found.interval)
        for line in ((low, middle, high - low, 1), (low, middle - 3, 1, 7), (high, middle - 3, 1, 7)):
            painter.fillRect(QRect(*line), QColor(shades.text))
