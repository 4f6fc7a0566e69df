"""Draws a chart: each column's pass rate, with its interval."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.core.i18n import tr
from workbench.evaluation.charts import Chart
from workbench.ui.theme.theme import colours, small_font
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.painting import CENTRE, LEFT, RIGHT, rounded, write
from workbench.ui.widgets.sizing import lines, with_text_size

_INDENT = 18  # of the outer points


class Scatter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Chart"))
        with_text_size(self, lambda chart: chart.setMinimumHeight(lines(chart, 7)))
        self.chart = Chart("", (), (), ())

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        words = "\n".join(f"{point.title}: {point.description}" for point in chart.points)
        self.setAccessibleDescription(words)
        self.setToolTip(plain_tip(words))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(small_font())
            line, left = painter.fontMetrics().height(), painter.fontMetrics().horizontalAdvance("100%") + 16
            area = self.rect().adjusted(left, line, -14, -2 * line - 2)
            self._paint_axes(painter, area, line)
            self._paint_points(painter, area, line)

    def _paint_axes(self, painter: QPainter, area: QRect, line: int) -> None:
        shades = colours()
        for share, text in self.chart.y_ticks:
            y = _place(area, 0, share).y()
            painter.fillRect(area.left(), y, area.width(), 1, QColor(shades.border))
            write(painter, QRect(0, y - line // 2, area.left() - 6, line), text, shades.muted, RIGHT)
        below = QRect(area.left(), area.bottom() + line // 2 + 2, area.width(), line)
        write(painter, below, self.chart.caption, shades.muted, CENTRE)
        for share, text in self.chart.x_ticks:
            write(painter, below.adjusted(4, 0, 0, 0), text, shades.muted, RIGHT if share else LEFT)

    def _paint_points(self, painter: QPainter, area: QRect, line: int) -> None:
        shades, points = colours(), self.chart.points
        widest = max((painter.fontMetrics().horizontalAdvance(point.title) for point in points), default=0)
        width = min(widest + 4, area.width() // 2)
        for point in points:
            top, bottom = _place(area, point.x, point.high), _place(area, point.x, point.low)
            rounded(painter, QRect(top.x(), top.y(), 1, bottom.y() - top.y()), shades.accent_text, 0)
        heights = self.chart.label_heights((width + 10) / max(1, area.width()), line / max(1, area.height()))
        for point, height in zip(points, heights, strict=True):
            at = _place(area, point.x, point.y)
            rounded(painter, QRect(at.x() - 4, at.y() - 4, 9, 9), shades.accent_text, 4.5)
            start, side = (at.x() + 10, LEFT) if point.x < 0.5 else (at.x() - 10 - width, RIGHT)
            middle = _place(area, 0, height).y()
            if middle != at.y():  # it gave way to another label
                painter.setPen(QColor(shades.muted))
                painter.drawLine(at, QPoint(at.x() + (8 if point.x < 0.5 else -8), middle))
            write(painter, QRect(start, middle - line // 2, width, line), point.title, shades.text, side)


def _place(area: QRect, x: float, y: float) -> QPoint:
    return QPoint(
        area.left() + _INDENT + round(x * (area.width() - 2 * _INDENT)), area.bottom() - round(y * area.height())
    )
