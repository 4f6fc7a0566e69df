"""A stored answer, which can be played again as it came."""

from itertools import groupby

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.calls.replay import paced
from workbench.core.answer import Answer
from workbench.core.chunks import Prefix, ReasoningDelta, TextDelta
from workbench.core.i18n import tr
from workbench.history.records import StoredCall
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.answer_pieces import answer_pieces
from workbench.ui.widgets.code_colours import CodeHighlighter, guess_language
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.styled_text import Piece, Style, StyledText

_Written = Prefix | TextDelta | ReasoningDelta


class Playback(QWidget):
    playing_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tasks = Tasks(self)
        self.text, self.notes = StyledText(tr("Answer")), Notice()
        self.is_playing = False
        self._answer: Answer | None = None
        self._highlighter = CodeHighlighter(self.text.document())
        self.setLayout(column(self.text, self.notes, margins=(PADDING - 4, 4, PADDING - 4, 6)))

    def show_answer(self, answer: Answer) -> None:
        if answer != self._answer:
            self._answer = answer
            self.stop()

    def play(self, call: StoredCall) -> None:
        self.is_playing = True
        self.text.set_pieces([])
        self.notes.say(tr("Replaying from the history. Nothing is sent."))
        self.tasks.restart(self._play(call))
        self.playing_changed.emit()

    def stop(self) -> None:
        self.tasks.cancel()
        self._show_whole()

    async def _play(self, call: StoredCall) -> None:
        before: Style | None = None
        async for frame in paced(call):
            pieces = []
            for kind, same in groupby((chunk for _, chunk in frame if isinstance(chunk, _Written)), type):
                style: Style = "quiet" if kind is ReasoningDelta else "plain"
                gap, before = "\n\n" if before not in (None, style) else "", style
                text = "".join(chunk.text for chunk in same)
                pieces += [Piece(gap), Piece(text, style, "prefix" if kind is Prefix else None)]
            self.text.append_pieces(pieces)
        self._show_whole()

    def _show_whole(self) -> None:
        self.is_playing = False
        if answer := self._answer:
            self._highlighter.set_language("" if answer.reasoning else guess_language(answer.text))
            self.text.set_pieces(_pieces(answer))
            notes = [*([answer.error.message] if answer.error else []), *answer.notes]
            self.notes.say("\n".join(notes), "danger" if answer.error else "plain")
        self.playing_changed.emit()


def _pieces(answer: Answer) -> list[Piece]:
    pieces = [Piece(answer.reasoning and f"{answer.reasoning}\n\n", "quiet"), *answer_pieces(answer)]
    return pieces if any(piece.text for piece in pieces) else [Piece(tr("The model wrote nothing."), "quiet")]
