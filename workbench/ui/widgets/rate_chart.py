"""What the charts of pass rates share: their room, their axes, and their words for those who cannot see them."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.theme.theme import colours, small_font
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.painting import CENTRE, LEFT, RIGHT, write
from workbench.ui.widgets.sizing import lines, with_text_size

_INDENT = 16  # of the outer points


class RateChart(QWidget):
    """Places in it are shares from 0 to 1, across and up."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # for screen readers
        with_text_size(self, lambda chart: chart.setMinimumHeight(lines(chart, 7)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(small_font())
            line, left = painter.fontMetrics().height(), painter.fontMetrics().horizontalAdvance("100%") + 16
            self._paint(painter, self.rect().adjusted(left + _INDENT, line + 6, -14 - _INDENT, -2 * line - 2), line)

    def _paint(self, painter: QPainter, area: QRect, line: int) -> None:
        """`area` holds the points, and `line` is the height of a text."""
        raise NotImplementedError

    def _describe(self, points: Iterable[str]) -> None:
        words = "\n".join(points)
        self.setAccessibleDescription(words)
        self.setToolTip(plain_tip(words))
        self.update()


def place(area: QRect, x: float, y: float) -> QPoint:
    return QPoint(area.left() + round(x * area.width()), area.bottom() - round(y * area.height()))


def paint_axes(
    painter: QPainter, area: QRect, rates: Iterable[tuple[float, str]], start: str, caption: str, end: str
) -> None:
    shades, line, grid = colours(), painter.fontMetrics().height(), area.adjusted(-_INDENT, 0, _INDENT, 0)
    for share, text in rates:
        y = place(area, 0, share).y()
        painter.fillRect(grid.left(), y, grid.width(), 1, QColor(shades.border))
        write(painter, QRect(0, y - line // 2, grid.left() - 6, line), text, shades.muted, RIGHT)
    below = QRect(grid.left() + 4, grid.bottom() + line // 2 + 2, grid.width() - 4, line)
    taken = max(write(painter, below, start, shades.muted, LEFT), write(painter, below, end, shades.muted, RIGHT))
    write(painter, below.adjusted(taken + 4, 0, -taken - 4, 0), caption, shades.muted, CENTRE)
