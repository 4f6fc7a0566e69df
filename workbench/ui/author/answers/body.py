"""The middle of a column: an answer, its progress, or why there is none."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.core.answer import Answer
from workbench.core.chunks import Prefix, Progress, ReasoningDelta, TextDelta
from workbench.core.diff import diff
from workbench.core.i18n import tr
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.answer_pieces import answer_pieces, comparable_text
from workbench.ui.widgets.code_colours import CodeHighlighter, guess_language
from workbench.ui.widgets.controls import button, label, named, rule
from workbench.ui.widgets.layouts import STRETCH, column, discard, fill_spare_room, holding, row, scrolling
from workbench.ui.widgets.notice import Link, Notice
from workbench.ui.widgets.styled_text import Piece, StyledText

if TYPE_CHECKING:
    from workbench.ui.widgets.markdown_view import MarkdownView

_ENOUGH_TO_GUESS = 60


class AnswerBody(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self.notes = StyledText(tr("Answer")), Notice()
        self.markdown: MarkdownView | None = None
        self._highlighter, self._start = CodeHighlighter(self.text.document()), ""
        self.reasoning = StyledText(tr("Reasoning"))
        self.fold = button("", self._show_fold, "quiet")
        self.fold.setCheckable(True)
        self._fold_title = tr("Reasoning")
        self._fold_row = holding(row(self.fold, STRETCH))
        self.title, self.message = label(role="failure", wrap=True), label(role="hint", wrap=True)
        self.bar = named(QProgressBar(textVisible=False, maximum=1000), tr("Progress"))
        self._remedies = row(STRETCH)
        self._status = scrolling(
            column(self.title, self.message, self.bar, self._remedies, STRETCH, margins=(4, 4, 4, 0), spacing=8)
        )
        fill_spare_room(self._status)
        self._divider = rule()
        parts = (self._fold_row, self.reasoning, self._divider, self.text, self._status, self.notes)
        self._column = column(*parts, margins=(PADDING - 4, 4, PADDING - 4, 6), spacing=2)
        area = scrolling(self._column)  # for when its notes leave the text no room
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(area))
        fill_spare_room(self)

    def show_hint(self, hint: str, remedies: Sequence[Link] = ()) -> None:
        self._clear()
        self._show_status(hint, remedies=remedies)

    def show_progress(self, progress: Progress) -> None:
        share = progress.share
        self._show_status(progress.message + ("" if share is None else f" {share:.0%}"))
        self.bar.setVisible(share is not None)
        self.bar.setValue(round((share or 0) * self.bar.maximum()))

    def append(self, chunks: Sequence[Prefix | TextDelta | ReasoningDelta]) -> None:
        self._status.hide()
        self.text.show()
        for kind, same in groupby(chunks, type):
            text = "".join(chunk.text for chunk in same)
            if kind is ReasoningDelta:
                self.reasoning.append_pieces([Piece(text, "quiet")])
                self._show_fold()
                continue
            if len(self._start) < _ENOUGH_TO_GUESS:
                self._start += text
                self._highlighter.set_language(guess_language(self._start))
            self.text.append_pieces([Piece(text, tint="prefix" if kind is Prefix else None)])

    def show_answer(
        self, answer: Answer, *, against: Answer | None, as_markdown: bool, remedies: Sequence[Link]
    ) -> None:
        self.reasoning.set_pieces([Piece(answer.reasoning.strip("\n"), "quiet")])
        tokens = answer.usage.reasoning_tokens
        self._fold_title = tr("Reasoning, {n:,} tokens", n=tokens) if tokens else tr("Reasoning")
        self._show_fold()
        self._highlighter.set_language("" if against else guess_language(answer.text))
        self.text.set_pieces(difference_pieces(against, answer) if against else answer_pieces(answer))
        notes = list(answer.notes)
        if as_markdown := as_markdown and bool(answer.text) and not against and not answer.tool_calls:
            from workbench.ui.widgets.markdown_view import LONGEST_MARKDOWN

            as_markdown = len(answer.text) <= LONGEST_MARKDOWN
            notes += [] if as_markdown else [tr("This answer is too long to show as Markdown.")]
        self._show_markdown(answer.text if as_markdown else None)
        has_text = bool(answer.text or answer.tool_calls)
        self.text.setVisible(has_text and not as_markdown)
        is_same = against and comparable_text(against) == comparable_text(answer)
        notes += [tr("The answer is the same as the one before.")] if is_same else []
        self.text.setToolTip(
            tr("Colours show how sure the model was. Click a token for its alternatives.") if answer.tokens else ""
        )
        if answer.error and not has_text:
            self._show_status(answer.error.message, _failure_title(answer), remedies)
            self.notes.say("")
        elif answer.error:
            self._status.hide()
            title, message = _failure_title(answer), answer.error.message
            self.notes.say(message if message.startswith(title) else f"{title}. {message}", "danger", remedies[-1:])
        else:
            empty = (
                tr("The model refused, or the answer was filtered.")
                if answer.finish == "filtered"
                else tr("The model wrote nothing.")
            )
            notes += [tr("The rest was refused or filtered.")] if has_text and answer.finish == "filtered" else []
            if not has_text and answer.finish == "filtered":
                self._show_status("\n".join(notes) or empty, tr("Refused"))
                self.notes.say("")
                return
            self._show_status("" if has_text else empty)
            self.notes.say(
                "\n".join(notes), "plain" if answer.finish in ("stop", "tool_calls", "cancelled") else "warning"
            )

    def _clear(self) -> None:
        self._start, self._fold_title = "", tr("Reasoning")
        self.text.set_pieces([])
        self.reasoning.set_pieces([])
        self.text.hide()
        self.notes.say("")
        self._show_fold()
        self._show_markdown(None)

    def _show_status(self, message: str, title: str = "", remedies: Sequence[Link] = ()) -> None:
        self.title.setText(title)
        self.title.setVisible(bool(title))
        self.message.setText(message)
        self.bar.hide()
        while (item := self._remedies.itemAt(0)) and (old := item.widget()):
            self._remedies.removeWidget(old)
            discard(old)
        for index, remedy in enumerate(remedies):
            self._remedies.insertWidget(index, new := button(*remedy))
            new.show()  # now, with its message, and not a turn of the loop later
        self._status.setVisible(bool(message))

    def _show_fold(self) -> None:
        has_reasoning = not self.reasoning.document().isEmpty()
        self.fold.setText(("▾ " if self.fold.isChecked() else "▸ ") + self._fold_title)
        self._fold_row.setVisible(has_reasoning)
        for each in (self.reasoning, self._divider):
            each.setVisible(has_reasoning and self.fold.isChecked())
        lines = self.reasoning.document().lineCount() + 1
        self.reasoning.setMaximumHeight(lines * self.reasoning.fontMetrics().lineSpacing() + 8)

    def _show_markdown(self, markdown: str | None) -> None:
        if markdown is not None:
            if self.markdown is None:
                from workbench.ui.widgets.markdown_view import MarkdownView

                self.markdown = MarkdownView()
                self._column.insertWidget(self._column.indexOf(self.text), self.markdown)
            self.markdown.set_markdown(markdown)
        if self.markdown is not None:
            self.markdown.setVisible(markdown is not None)


def difference_pieces(old: Answer, new: Answer) -> list[Piece]:
    return [
        Piece(text, "plain" if change == "same" else change, copied="" if change == "deleted" else None)
        for change, text in diff(comparable_text(old), comparable_text(new))
    ]


def _failure_title(answer: Answer) -> str:
    has_begun = answer.text or answer.reasoning or answer.tool_calls
    return {
        "auth": tr("The key is missing or was refused"),
        "model_not_found": tr("There is no such model"),
        "context_too_large": tr("The prompt is too long for this model"),
        "rate_limit": tr("Too many requests"),
        "quota": tr("The account's quota is used up"),
        "overloaded": tr("The server failed or is overloaded"),
        "timeout": tr("The server went silent"),
        "network": tr("The server cannot be reached"),
        "proxy": tr("The proxy failed"),
        "stream_error": tr("The answer broke off") if has_begun else tr("No answer came"),
    }.get(answer.error.kind if answer.error else "", tr("The request cannot be answered"))
