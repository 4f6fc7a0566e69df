"""An on/off switch."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from workbench.ui.theme.theme import colours


class Switch(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFixedSize(28, 18)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(self.rect()).adjusted(1.5, 2, -1.5, -2)
        radius = track.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().text if self.hasFocus() else "transparent"))
            painter.setBrush(QColor(colours().accent if self.isChecked() else colours().faint))
            painter.drawRoundedRect(track, radius, radius)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("white"))
            centre = track.right() - radius if self.isChecked() else track.left() + radius
            painter.drawEllipse(QPointF(centre, track.center().y()), radius - 2, radius - 2)
