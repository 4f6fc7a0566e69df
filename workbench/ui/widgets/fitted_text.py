"""Styled text that is as tall as it needs to be, up to a limit."""

import math
from collections.abc import Iterable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from workbench.ui.widgets.styled_text import Piece, StyledText


class FittedText(StyledText):
    def __init__(self, name: str, most_lines: int) -> None:
        super().__init__(name)
        self.most_lines = most_lines
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_pieces(self, pieces: Iterable[Piece]) -> None:
        super().set_pieces(pieces)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _recolour(self) -> None:
        super()._recolour()
        self._fit()  # the size of text may have changed

    def _fit(self) -> None:
        most, height = self.most_lines * self.fontMetrics().lineSpacing(), self.document().documentMargin() + 2
        block = self.document().begin()
        while block.isValid() and height < most:
            height, block = height + self.blockBoundingRect(block).height(), block.next()
        self.setFixedHeight(min(math.ceil(height), most))
