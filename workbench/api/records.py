"""The plain data that the API takes and gives. None of it is an internal class, so those stay free to change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar

T = TypeVar("T", bound=type)

EventKind = Literal[
    "call_started",
    "progress",
    "text",
    "linked",
    "shortened",
    "tool_requested",
    "tool_started",
    "tool_finished",
    "finished",
]


def public(kind: T) -> T:
    """Pickles and tracebacks then name it by the one place that will not change."""
    kind.__module__ = "workbench"
    return kind


@public
class Params(TypedDict, total=False):
    """The parameters of a call, as in a project file. None unsets the project's value."""

    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    stop: str | Sequence[str] | None
    seed: int | None
    reasoning: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None
    logprobs: int | None
    timeout: float | None
    retries: int | None
    stream: bool | None
    extra: Mapping[str, Any] | None


@public
@dataclass(frozen=True, kw_only=True)
class Rendered:
    """A prompt with its values filled in. `request` has `url` and `body`, and is there when a model was named."""

    messages: list[dict[str, Any]]
    prefix: str
    notes: tuple[str, ...] = ()
    request: dict[str, Any] | None = None


@public
@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """`arguments` is a dict, or the model's text if that is no JSON. `result` is None unless the tool has run."""

    name: str
    arguments: Any
    result: str | None = None
    is_error: bool = False


@public
@dataclass(frozen=True, kw_only=True)
class Usage:
    """Summed over the calls of one answer. A count that the provider did not give is None."""

    input_tokens: int | None = None
    output_tokens: int | None = None


@public
@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a model answered. `cost` is in US dollars, or None if the price is unknown."""

    id: str
    model: str
    text: str
    finish: Literal["stop", "length", "tool_calls", "filtered", "cancelled", "error"]
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    cost: float | None = None
    notes: tuple[str, ...] = ()


@public
@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A piece of a stream. The texts add up to the answer's, and the last chunk has the whole `answer`."""

    text: str = ""
    reasoning: str = ""
    answer: Answer | None = None


@public
@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened during a call. `text` is a line for a log, or for the kind `text` the model's words."""

    kind: EventKind
    text: str
    tool: ToolCall | None = None
    answer: Answer | None = None
