"""Separates reasoning that a model writes into its text, between <think> tags at the very start."""

from collections.abc import Iterator

from workbench.core.chunks import ReasoningDelta, TextDelta
from workbench.core.stops import unfinished_start

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkSplitter:
    def __init__(self, *, enabled: bool) -> None:
        self._state = "start" if enabled else "text"
        self._held = ""
        self._blanks: list[str] = []  # at the start, where a tag may still follow

    def feed(self, piece: str) -> Iterator[ReasoningDelta | TextDelta]:
        text, self._held = self._held + piece, ""
        if self._state == "start":
            words = text.lstrip()
            self._blanks.append(text[: len(text) - len(words)])
            if words.startswith(_OPEN):
                self._state, text = "thinking", words.removeprefix(_OPEN)
            elif _OPEN.startswith(words):
                self._held = words
                return
            else:
                self._state, text = "text", "".join(self._blanks) + words
            self._blanks = []
        if self._state == "thinking":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "after"
            else:
                safe = unfinished_start(thought, [_CLOSE])
                thought, self._held = thought[:safe], thought[safe:]
            if thought:
                yield ReasoningDelta(thought)
        # The blank lines after the tag belong to the convention, not to the answer.
        if self._state == "after" and (text := text.lstrip("\r\n")):
            self._state = "text"
        if text:
            yield TextDelta(text)

    def flush(self) -> Iterator[ReasoningDelta | TextDelta]:
        held, self._held, self._blanks = "".join(self._blanks) + self._held, "", []
        if held:
            yield ReasoningDelta(held) if self._state == "thinking" else TextDelta(held)
