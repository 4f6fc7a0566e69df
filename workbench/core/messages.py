"""Messages, made of parts whose text remembers where it came from."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from workbench.core.layers import Layer

Role = Literal["system", "user", "assistant", "tool"]

# literal: typed in a block. value: printed from a variable. missing: stands for a value that is not there.
# broken: the source of a template that failed. added: written by the workbench, such as a separator.
SpanKind = Literal["literal", "value", "missing", "broken", "added"]


class Span(NamedTuple):
    text: str
    layer: Layer
    block: str  # the block's key
    kind: SpanKind = "literal"
    line: int = 1  # where it starts in the block; in an example block, the row
    variable: str | None = None


def joined(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


@dataclass(frozen=True, slots=True)
class Text:
    spans: tuple[Span, ...]
    ends_cache: bool = False  # the provider is asked to cache the prompt up to here

    @property
    def text(self) -> str:
        return joined(self.spans)

    def as_json(self) -> dict[str, Any]:
        mark = {"cache_control": {"type": "ephemeral"}} if self.ends_cache else {}
        return {"type": "text", "text": self.text, **mark}


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    data: bytes
    source: Span  # its text is the file's name

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"

    def as_json(self) -> dict[str, Any]:
        return {"type": "image_url", "image_url": {"url": self.data_url}}


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON text, as the model wrote it
    source: Span


Part = Text | Image | ToolCall


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    parts: tuple[Part, ...]
    label: str = ""  # stands before an example or a turn of history when messages become plain text
    tool_call_id: str | None = None  # the call that a tool message answers
    is_error: bool = False  # of a tool message
    carried: str = ""  # what came with an assistant's tool calls from this very model; see `chunks.Carried`

    @property
    def texts(self) -> list[str]:
        return [part.text for part in self.parts if isinstance(part, Text)]

    @property
    def text(self) -> str:
        return "".join(self.texts)

    @property
    def images(self) -> tuple[Image, ...]:
        return tuple(part for part in self.parts if isinstance(part, Image))

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolCall))

    @property
    def is_plain_text(self) -> bool:
        return all(isinstance(part, Text) and not part.ends_cache for part in self.parts)

    def spans(self) -> Iterator[Span]:
        for part in self.parts:
            if isinstance(part, Text):
                yield from part.spans
            else:
                yield part.source

    def as_json(self) -> dict[str, Any]:
        """The message in OpenAI's shape, which is also the shape of history variables."""
        content = [part.as_json() for part in self.parts if not isinstance(part, ToolCall)]
        message: dict[str, Any] = {"role": self.role, "content": content}
        if all(part.keys() == {"type", "text"} for part in content):
            message["content"] = self.text
        if calls := self.tool_calls:
            message["content"] = message["content"] or None
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in calls
            ]
        if self.tool_call_id is not None:
            message["tool_call_id"] = self.tool_call_id
        return message
