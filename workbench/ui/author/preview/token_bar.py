"""Each layer's share of the prompt."""

from collections import Counter
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRectF, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.rendering.prompt import RenderedPrompt, count_tokens
from workbench.ui.theme.theme import colours

_THICKNESS, _NARROWEST = 7, 4


class TokenBar(QWidget):
    clicked = Signal(str)  # a layer

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Tokens by layer"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(15)
        self.tokens: dict[Layer, int] = {}
        self._filled = 1.0

    def show_prompt(self, prompt: RenderedPrompt, *, filled: float = 1) -> None:
        """`filled` is the share of the bar that it takes."""
        self._filled, tokens = min(filled, 1), Counter[Layer]()
        for (layer, _), count in count_tokens(prompt.spans()).items():
            tokens[layer] += count
        self.tokens = {layer: tokens[layer] for layer in LAYERS if tokens.get(layer)}
        self.setAccessibleDescription(", ".join(map(self._describe, self.tokens)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QPainterPath()
        track.addRoundedRect(self._strip(0, self.width()), _THICKNESS / 2, _THICKNESS / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.tokens or self._filled < 1:
                painter.fillPath(track, QColor(colours().well))
            for layer, left, width in self._shares():
                painter.setClipRect(self._strip(left, width - 1))
                painter.fillPath(track, QColor(colours().layer(layer)))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (layer := self._layer_at(event.pos().x())):
            QToolTip.showText(event.globalPos(), self._describe(layer), self)
            return True
        return super().event(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if layer := self._layer_at(event.position().x()):
            self.clicked.emit(layer)

    def _strip(self, left: float, width: float) -> QRectF:
        return QRectF(left, (self.height() - _THICKNESS) / 2, width, _THICKNESS)

    def _shares(self) -> Iterator[tuple[Layer, float, float]]:
        left, total = 0.0, sum(self.tokens.values())
        room = (self.width() + 1 - _NARROWEST * len(self.tokens)) * self._filled
        for layer, tokens in self.tokens.items():
            width = _NARROWEST + room * tokens / total
            yield layer, left, width
            left += width

    def _layer_at(self, x: float) -> Layer | None:
        return next((layer for layer, left, width in self._shares() if x < left + width), None)

    def _describe(self, layer: Layer) -> str:
        share = self.tokens[layer] / sum(self.tokens.values())
        return tr("{layer}: ≈{n:,} tokens, {share:.0%}", layer=layer_title(layer), n=self.tokens[layer], share=share)
