"""Read-only text made of styled pieces. It redraws only the pieces that changed, and copies the true text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Literal, NamedTuple, get_args

from PySide6.QtCore import QMetaMethod, QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from workbench.core.layers import Layer
from workbench.core.messages import Span
from workbench.ui.theme.theme import code_font, colours, theme, wash
from workbench.ui.widgets.code_colours import Role
from workbench.ui.widgets.controls import pop_up
from workbench.ui.widgets.layouts import fill_spare_room
from workbench.ui.widgets.offsets import characters, units
from workbench.ui.widgets.stand_ins import AWKWARD, PICTURES
from workbench.ui.widgets.text_edit import ENTER_KEYS, fill_clipboard_menu, selection_kept

Style = (
    Literal[
        "plain",
        "code",
        "value",
        "error",
        "quiet",
        "link",
        "gap",
        "inserted",
        "deleted",
        "sure",
        "unsure",
        "doubtful",
        "omitted",
    ]
    | Role
)

_LONGEST_LINE = 4000  # Qt lays a line out whole at each change, so a longer one is cut for display


class Piece(NamedTuple):
    text: str
    style: Style = "plain"
    tint: Layer | None = None
    copied: str | None = None  # what the clipboard gets for it, if not its text
    source: Span | None = None
    offset: int = 0  # where it starts in the source's text
    heading: str = ""  # stands in the margin beside its first line


class StyledText(QPlainTextEdit):
    clicked = Signal(object, int)  # a Piece, and how many of its characters lie before the click, or Enter's cursor

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabChangesFocus(True)
        self.setFont(code_font())
        fill_spare_room(self)
        self._pieces: list[Piece] = []
        self._starts = [0]  # of each piece, and the end, in Qt's units
        self._column = 0
        self._stays_at_end = False
        self.verticalScrollBar().rangeChanged.connect(self._keep_end_in_view)
        self.verticalScrollBar().valueChanged.connect(self._note_scrolling)
        theme().changed.connect(self._recolour)

    def text(self) -> str:
        return "".join(piece.text if piece.copied is None else piece.copied for piece in self._pieces)

    def set_pieces(self, pieces: Iterable[Piece]) -> None:
        self._column = 0
        new = list(self._with_short_lines(pieces))
        start = _shared(self._pieces, new)
        end = _shared(self._pieces[start:][::-1], new[start:][::-1])
        scrolled, text, stayed = (
            self.verticalScrollBar().value(),
            self._stays_at_end and self.text(),
            self._stays_at_end,
        )
        self._replace(self._starts[start], self._starts[len(self._pieces) - end], new[start : len(new) - end])
        self.verticalScrollBar().setValue(scrolled)
        self._pieces, self._starts = new, [0, *accumulate(units(piece.text) for piece in new)]
        self._stays_at_end = stayed and text == self.text()  # a stream that has ended is only restyled
        self._keep_end_in_view()

    def append_pieces(self, pieces: Iterable[Piece]) -> None:
        """Follows the end, unless the user has scrolled away from it."""
        bar, new = self.verticalScrollBar(), list(self._with_short_lines(pieces))
        following = bar.value() >= bar.maximum()
        self._replace(self._starts[-1], self._starts[-1], new)
        for piece in new:
            self._pieces.append(piece)
            self._starts.append(self._starts[-1] + units(piece.text))
        self._stays_at_end = following
        self._keep_end_in_view()

    def piece_at(self, position: int) -> tuple[Piece, int] | None:
        """The piece at a position of the document, and how many of its characters come before it."""
        if not self._pieces:
            return None
        index = min(bisect_right(self._starts, position), len(self._pieces)) - 1
        return self._pieces[index], characters(self._pieces[index].text, position - self._starts[index])

    def piece_under(self, point: QPoint) -> tuple[Piece, int] | None:
        cursor = self.cursorForPosition(point)
        # The nearest position may lie just after the character that is under the pointer.
        after = not cursor.atBlockStart() and (cursor.atBlockEnd() or self.cursorRect(cursor).x() > point.x())
        found = self.piece_at(cursor.position() - after)
        return found and (found[0], found[1] + after)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and (found := self.piece_under(event.position().toPoint())):
            self.clicked.emit(*found)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_click = event.key() in ENTER_KEYS and self.isSignalConnected(QMetaMethod.fromSignal(self.clicked))
        if is_click and (found := self.piece_at(self.textCursor().position())):
            self.clicked.emit(*found)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, partial(fill_clipboard_menu, self), event.globalPos())

    def createMimeDataFromSelection(self) -> QMimeData:
        first, last, texts = self.textCursor().selectionStart(), self.textCursor().selectionEnd(), []
        for piece, start, end in zip(self._pieces, self._starts, self._starts[1:], strict=False):
            if start < last and end > first:
                within = slice(characters(piece.text, max(0, first - start)), characters(piece.text, last - start))
                texts.append(piece.text[within] if piece.copied is None else piece.copied)
        data = QMimeData()
        data.setText("".join(texts))
        return data

    def _replace(self, start: int, end: int, pieces: Sequence[Piece]) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.beginEditBlock()
        cursor.removeSelectedText()
        look = cache(_format)
        for piece in pieces:
            cursor.insertText(_displayable(piece.text), look(piece.style, piece.tint))
        cursor.endEditBlock()

    def _keep_end_in_view(self) -> None:
        if self._stays_at_end:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    def _note_scrolling(self, value: int) -> None:
        self._stays_at_end = self._stays_at_end and value >= self.verticalScrollBar().maximum()

    def _recolour(self) -> None:
        with selection_kept(self):
            self._replace(0, self._starts[-1], self._pieces)

    def _with_short_lines(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            start = 0
            for cut in self._cuts(piece.text):
                if cut > start:
                    yield _part(piece, start, cut)
                yield Piece("\n", copied="", source=piece.source)
                start = cut
            if start < len(piece.text):
                yield _part(piece, start, len(piece.text)) if start else piece

    def _cuts(self, text: str) -> Iterator[int]:
        line_start = -self._column
        while len(text) - line_start > _LONGEST_LINE:
            newline = text.rfind("\n", max(line_start, 0), line_start + _LONGEST_LINE + 1)
            line_start = newline + 1 if newline >= 0 else line_start + _LONGEST_LINE
            if newline < 0:
                yield line_start
        newline = text.rfind("\n")
        self._column = len(text) - (line_start if newline < 0 else max(line_start, newline + 1))


def _part(piece: Piece, start: int, end: int) -> Piece:
    heading = "" if start else piece.heading
    return piece._replace(text=piece.text[start:end], offset=piece.offset + start, heading=heading)


def _shared(old: list[Piece], new: list[Piece]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a[:3] != b[:3])
    return next(differing, min(len(old), len(new)))


def _displayable(text: str) -> str:
    """As long as `text`, but without the characters that Qt would turn into something else."""
    return AWKWARD.sub(lambda found: PICTURES.get(found[0], "\ufffd"), text.replace("\r\n", "\u200b\n"))


def _format(style: Style, tint: Layer | None) -> QTextCharFormat:
    shades, look = colours(), QTextCharFormat()
    ink, paper = {
        "value": (None, shades.value_wash),
        "error": (shades.danger, shades.danger_wash),
        "quiet": (shades.muted, None),
        "omitted": (shades.muted, shades.well),
        "link": (shades.accent_text, None),
        "inserted": (shades.good, shades.good_wash),
        "sure": (None, shades.good_wash),
        "unsure": (None, shades.value_wash),
        "doubtful": (None, shades.danger_wash),
        "deleted": (shades.danger, shades.danger_wash),
    }.get(style, (getattr(shades, style) if style in get_args(Role) else None, None))
    if ink:
        look.setForeground(QColor(ink))
    if paper or tint:
        look.setBackground(wash(shades.layer(tint), 0.18) if tint and not paper else QColor(paper or ""))
    look.setFontStrikeOut(style == "deleted")
    look.setFontUnderline(style in ("link", "inserted"))
    if style in ("unsure", "doubtful"):  # so that colour is not the only signal
        look.setUnderlineStyle(look.UnderlineStyle.DotLine if style == "unsure" else look.UnderlineStyle.WaveUnderline)
    if style == "code":  # for a widget whose own font is another
        look.setFont(code_font())
    if style == "gap":
        look.setFontPointSize(4)
    return look
