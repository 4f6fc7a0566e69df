"""Collects messages, and joins the text of neighbouring blocks of one role."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core.messages import Message, Part, Role, Span, Text
from workbench.rendering.prompt import join_spans


class Conversation:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._joinable = False

    def add_part(self, role: Role, part: Part, *, new_message: bool = False) -> None:
        if new_message or not self._joinable or self.messages[-1].role != role:
            self.messages.append(Message(role, (part,)))
        else:
            self.messages[-1] = _extended(self.messages[-1], part)
        self._joinable = True

    def add_whole(self, messages: Iterable[Message]) -> None:
        if new := list(messages):
            self.messages += new
            self._joinable = False

    def add_last(self, span: Span) -> None:
        """It joins the user's message before it, even one that stands whole."""
        self._joinable = bool(self.messages)
        self.add_part("user", Text((span,)))

    def add_to_opening(self, span: Span) -> None:
        """Many models take system text only at the very start."""
        if self.messages and self.messages[0].role == "system":
            self.messages[0] = _extended(self.messages[0], Text((span,)))
        else:
            self.messages.insert(0, Message("system", (Text((span,)),)))


def _extended(message: Message, part: Part) -> Message:
    *earlier, last = message.parts
    parts: list[Part] = [last, part]
    if isinstance(last, Text) and isinstance(part, Text):
        parts = [Text(tuple(join_spans([list(last.spans), list(part.spans)])))]
    return replace(message, parts=(*earlier, *parts))
