"""The rounded pane that everything sits on."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.core.layers import Layer
from workbench.ui.theme.theme import RADIUS, colours

_EDGE = 4


class Card(QWidget):
    def __init__(self, name: str, layer: Layer | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._edge = layer
        self.outlined = False

    def paintEvent(self, event: QPaintEvent) -> None:
        shape = QPainterPath()
        shape.addRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shape, QColor(colours().card))
            painter.strokePath(shape, QPen(QColor(colours().accent_text if self.outlined else colours().border)))
            if self._edge:
                painter.setClipRect(0, 0, _EDGE, self.height())
                painter.fillPath(shape, QColor(colours().layer(self._edge)))
