"""What a stream yields. A provider's stream ends with `Finish` or raises `ProviderError`."""

from dataclasses import dataclass
from typing import Literal

from workbench.core.errors import ProviderError

FinishReason = Literal["stop", "length", "tool_calls", "filtered", "cancelled", "error"]


@dataclass(frozen=True, slots=True)
class Progress:
    """What is happening while there is no text yet. `done` and `total` fill a bar."""

    message: str
    done: int | None = None
    total: int | None = None

    @property
    def share(self) -> float | None:
        return self.done / self.total if self.total and self.done is not None else None

    @property
    def line(self) -> str:
        return self.message.replace("\n", " ") + ("" if self.share is None else f" {self.share:.0%}")


@dataclass(frozen=True, slots=True)
class Sent:
    """The model has the request. Timings start here, after any download or retry."""


@dataclass(frozen=True, slots=True)
class Prefix:
    """The text that the model was given to continue. It opens the answer."""

    text: str


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ToolCallDelta:
    index: int
    name: str
    arguments: str
    id: str = ""  # the provider's, in the first delta that has it


@dataclass(frozen=True, slots=True)
class Carried:
    """What the provider wants back with the results of this answer's tool calls, such as signed reasoning."""

    data: str  # JSON that only its protocol reads


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts, with cached and reasoning tokens included. A later report replaces an earlier one."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # of the input, read from the provider's prompt cache
    cache_write_tokens: int | None = None  # of the input, written to it
    reasoning_tokens: int | None = None  # of the output


@dataclass(frozen=True, slots=True)
class Cost:
    dollars: float


@dataclass(frozen=True, slots=True)
class TokenOdds:
    """One token that the model wrote, and what it might have written instead. It brings no text of its own."""

    token: str
    logprob: float
    alternatives: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Recorded:
    """The call is in the history under this id, which becomes that of its answer."""

    id: str


@dataclass(frozen=True, slots=True)
class Note:
    text: str


@dataclass(frozen=True, slots=True)
class Finish:
    reason: FinishReason
    error: ProviderError | None = None


Chunk = (
    Recorded
    | Progress
    | Sent
    | Prefix
    | TextDelta
    | ReasoningDelta
    | ToolCallDelta
    | Carried
    | TokenOdds
    | Usage
    | Cost
    | Note
    | Finish
)
