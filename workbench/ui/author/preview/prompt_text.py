"""The preview's text, with roles and layer colours in its margin."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.core.i18n import tr
from workbench.core.layers import layer_title
from workbench.ui.theme.theme import colours, small_font, theme, wash
from workbench.ui.widgets.controls import plain_tip
from workbench.ui.widgets.styled_text import Piece, StyledText

_BAR, _BAR_GAP = 3, 4


class _Margin(QWidget):
    def __init__(self, text: "PromptText") -> None:
        super().__init__(text)
        self._text = text

    def paintEvent(self, event: QPaintEvent) -> None:
        font = small_font()
        font.setWeight(font.Weight.Medium)
        line_height = max(self._text.fontMetrics().lineSpacing(), QFontMetrics(font).lineSpacing())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(colours().muted))
            for area, piece, at_start in self._text.visible_lines():
                if piece.heading and at_start:
                    painter.drawText(
                        QRectF(0, area.top(), self.width(), line_height), Qt.AlignmentFlag.AlignVCenter, piece.heading
                    )
                if piece.source:
                    bar = QRectF(self.width() - _BAR - _BAR_GAP, area.top(), _BAR, area.height())
                    painter.fillRect(bar, QColor(colours().layer(piece.source.layer)))


class PromptText(StyledText):
    def __init__(self) -> None:
        super().__init__(tr("Preview"))
        self._margin, self._margin_width = _Margin(self), 0
        self._active_block: str | None = None
        self._has_roles = self._has_bars = False
        self.updateRequest.connect(self._repaint_margin)
        theme().changed.connect(self._fit_margin)

    def show_margin(self, *, roles: bool, bars: bool) -> None:
        self._has_roles, self._has_bars = roles, bars
        self._fit_margin()

    def _fit_margin(self) -> None:
        width = QFontMetrics(small_font()).horizontalAdvance(tr("ASSISTANT")) + 12 if self._has_roles else 0
        width += _BAR + _BAR_GAP if self._has_bars else 0
        if width != self._margin_width:
            self._margin_width = width
            self.setViewportMargins(width, 0, 0, 0)
            self._place_margin()

    def mark_block(self, key: str | None) -> None:
        self._active_block = key
        self.viewport().update()

    def visible_lines(self) -> Iterator[tuple[QRectF, Piece, bool]]:
        """Each line's area, the piece that it starts in, and whether it starts that piece."""
        block = self.firstVisibleBlock()
        while block.isValid():
            area = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if area.top() > self.viewport().height():
                return
            area.setHeight(block.layout().boundingRect().height())
            found = self.piece_at(block.position())
            # The blank line between two blocks belongs to neither.
            if found and not (found[0].source and found[0].source.kind == "added" and found[0].text.isspace()):
                yield area, found[0], found[1] == 0
            block = block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._margin_width:
            with QPainter(self.viewport()) as painter:
                for area, piece, _ in self.visible_lines():
                    if piece.source and piece.source.block == self._active_block:
                        painter.fillRect(area, wash(colours().layer(piece.source.layer), 0.08))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_margin()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        found = self.piece_under(event.pos())
        span = found[0].source if found else None
        tip = " · ".join(filter(None, [layer_title(span.layer), span.variable])) if span else ""
        QToolTip.showText(event.globalPos(), plain_tip(tip), self)
        return True

    def _place_margin(self) -> None:
        self._margin.setGeometry(0, self.viewport().y(), self._margin_width, self.viewport().height())

    def _repaint_margin(self) -> None:
        self._margin.update()
