"""Two versions of a file, line beside line."""

from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from workbench.core.diff import line_changes, lines_of
from workbench.core.layers import Layer
from workbench.ui.theme.theme import PADDING, code_font, colours, theme
from workbench.ui.widgets.code_colours import CodeHighlighter, guess_language
from workbench.ui.widgets.controls import label, restyle
from workbench.ui.widgets.layouts import column, holding, row
from workbench.ui.widgets.painting import RIGHT, write
from workbench.ui.widgets.stand_ins import AWKWARD, PICTURES

_LONGEST_LINE = 4000
_MOST_COLOURED = 200_000  # characters


class Line(NamedTuple):
    number: int | None  # None for the gap beside the other side's line
    text: str = ""
    is_changed: bool = False


def aligned(old: str, new: str) -> tuple[list[Line], list[Line]]:
    """Blocks."""
    texts, sides = (lines_of(old), lines_of(new)), (list[Line](), list[Line]())
    for is_same, left, right in line_changes(*texts):
        for pair in zip_longest(left, right):
            for side, lines, at in zip(sides, texts, pair, strict=True):
                side.append(Line(None) if at is None else Line(at + 1, lines[at].removesuffix("\n"), not is_same))
    return sides


class _Gutter(QWidget):
    def __init__(self, side: "_Side") -> None:
        super().__init__(side)
        self._side = side

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for area, line in self._side.lines_in_view():
                strip = QRect(0, area.top(), self.width(), area.height())
                if line.is_changed:
                    painter.fillRect(strip, self._side.paper)
                text = f"{line.number}{self._side.sign if line.is_changed else ' '}" if line.number else ""
                write(painter, strip, text, colours().muted, RIGHT)


class _Side(QPlainTextEdit):
    def __init__(self, sign: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.sign, self.lines = sign, list[Line]()
        self.setFont(code_font())
        self.setLineWrapMode(self.LineWrapMode.NoWrap)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._gutter, self._highlighter = _Gutter(self), CodeHighlighter(self.document())
        self._gutter.setFont(code_font())
        self.updateRequest.connect(lambda *_: self._gutter.update())
        theme().changed.connect(self._fit_gutter)

    @property
    def paper(self) -> QColor:
        return QColor(colours().good_wash if self.sign == "+" else colours().danger_wash)

    def show_lines(self, lines: list[Line], language: str) -> None:
        if lines != self.lines:
            self.lines = lines
            text = "\n".join(line.text[:_LONGEST_LINE] + " ⋯" * (len(line.text) > _LONGEST_LINE) for line in lines)
            self._highlighter.set_language("" if len(text) > _MOST_COLOURED else language or guess_language(text))
            self.setPlainText(AWKWARD.sub(lambda found: PICTURES.get(found[0], "\ufffd"), text))
            self._fit_gutter()

    def _fit_gutter(self) -> None:
        self.setViewportMargins(self.fontMetrics().horizontalAdvance("0") * (len(str(len(self.lines))) + 3), 0, 0, 0)

    def lines_in_view(self) -> list[tuple[QRect, Line]]:
        block, found = self.firstVisibleBlock(), []
        while block.isValid() and block.blockNumber() < len(self.lines):
            area = self.blockBoundingGeometry(block).translated(self.contentOffset()).toRect()
            if area.top() > self.viewport().height():
                break
            area.setHeight(min(area.height(), self.fontMetrics().lineSpacing() + 2))  # the last one includes the margin
            found.append((area, self.lines[block.blockNumber()]))
            block = block.next()
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        self._gutter.setGeometry(0, 0, self.viewportMargins().left(), self.height())
        with QPainter(self.viewport()) as painter:
            for area, line in self.lines_in_view():
                if line.is_changed or line.number is None:
                    paper = self.paper if line.is_changed else QColor(colours().window)
                    painter.fillRect(0, area.top(), self.viewport().width(), area.height(), paper)
        super().paintEvent(event)


class SideBySide(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.old, self.new = _Side("−"), _Side("+")
        self._titles = label(role="title"), label(role="title")
        halves = [
            holding(column(row(title, margins=(PADDING, 7, PADDING, 2)), side, spacing=0))
            for title, side in zip(self._titles, (self.old, self.new), strict=True)
        ]
        self._left, self._divider = halves[0], QFrame()
        self._divider.setProperty("role", "rule")
        self._divider.setFixedWidth(1)
        self.setLayout(row(halves[0], self._divider, halves[1], spacing=0))
        for one, other in ((self.old, self.new), (self.new, self.old)):
            one.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)

    def tint_titles(self, layers: tuple[Layer, ...]) -> None:
        """With the colours of the layers that the sides are, if they are any."""
        for title, layer in zip_longest(self._titles, layers):
            restyle(title, layer=layer or "")

    def show_sides(self, titles: tuple[str, str], sides: tuple[list[Line], list[Line]], language: str) -> None:
        """Without a title, the left side is hidden."""
        is_new = sides[1] != self.new.lines
        for side, heading, title, lines in zip((self.old, self.new), self._titles, titles, sides, strict=True):
            heading.setText(title)
            side.setAccessibleName(title)
            side.show_lines(lines, language)
        for part in (self._left, self._divider):
            part.setVisible(bool(titles[0]))
        if is_new:
            changes = (at for at, pair in enumerate(zip(*sides, strict=True)) if any(line.is_changed for line in pair))
            self.new.verticalScrollBar().setValue(max(0, next(changes, 0) - 3))
