"""Draws a chart: each column's pass rate, with its interval."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor, QPainter

from workbench.core.i18n import tr
from workbench.evaluation.charts import Chart
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.painting import LEFT, RIGHT, rounded, write
from workbench.ui.widgets.rate_chart import RateChart, paint_axes, place


class Scatter(RateChart):
    def __init__(self) -> None:
        super().__init__(tr("Chart"))
        self.chart = Chart("", (), (), ())

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self._describe(f"{point.title}: {point.description}" for point in chart.points)

    def _paint(self, painter: QPainter, area: QRect, line: int) -> None:
        shades, points, ends = colours(), self.chart.points, dict(self.chart.x_ticks)
        paint_axes(painter, area, self.chart.y_ticks, ends.get(0, ""), self.chart.caption, ends.get(1, ""))
        widest = max((painter.fontMetrics().horizontalAdvance(point.title) for point in points), default=0)
        width = min(widest + 4, area.width() // 2 + 6)
        for point in points:
            top, bottom = place(area, point.x, point.high), place(area, point.x, point.low)
            rounded(painter, QRect(top.x(), top.y(), 1, bottom.y() - top.y()), shades.accent_text, 0)
            at = place(area, point.x, point.y)
            rounded(painter, QRect(at.x() - 4, at.y() - 4, 9, 9), shades.accent_text, 4.5)
        heights = self.chart.label_heights((width + 10) / max(1, area.width()), line / max(1, area.height()))
        for index, height in heights.items():
            point = points[index]
            at, middle = place(area, point.x, point.y), place(area, 0, height).y()
            start, side = (at.x() + 10, LEFT) if point.x < 0.5 else (at.x() - 10 - width, RIGHT)
            if middle != at.y():  # it gave way to another label
                painter.setPen(QColor(shades.muted))
                painter.drawLine(at, QPoint(at.x() + (8 if point.x < 0.5 else -8), middle))
            write(painter, QRect(start, middle - line // 2, width, line), point.title, shades.text, side)
