"""What the engine and a worker say to each other.

To the worker:    {"call": 1, "request": {...}}, or {"call": 1, "cancel": true}
From the worker:  {"call": 1, "type": "TextDelta", "fields": {...}}; "call" is null when it concerns every call
"""

from dataclasses import asdict, dataclass
from typing import Any

from workbench.core.chunks import Chunk, Finish, Note, Progress, Sent, TextDelta, TokenOdds, Usage
from workbench.core.errors import ContextTooLargeError, ProviderError


@dataclass(frozen=True, slots=True)
class Loaded:
    """The model is in memory, so the worker is worth keeping when nobody waits for it."""


@dataclass(frozen=True, slots=True)
class Vector:
    """The embedding of the call's next text."""

    values: list[float]


Event = Chunk | Loaded | Vector | ProviderError

_CHUNKS = (Progress, Sent, TextDelta, TokenOdds, Usage, Note, Finish)
_TYPES: dict[str, type[Event]] = {
    kind.__name__: kind for kind in (*_CHUNKS, Loaded, Vector, ProviderError, ContextTooLargeError)
}


def encode(call: int | None, event: Event) -> dict[str, Any]:
    fields: dict[str, Any]
    if isinstance(event, ContextTooLargeError):
        fields = {name: getattr(event, name) for name in ("message", "current_size", "target_size", "model_name")}
    elif isinstance(event, ProviderError):
        fields = {"kind": event.kind, "message": event.message, "passing": event.passing}
    elif isinstance(event, Vector):
        fields = {"values": event.values}  # `asdict` would copy each number
    else:
        fields = asdict(event)
    return {"call": call, "type": type(event).__name__, "fields": fields}


def decode(message: dict[str, Any]) -> tuple[int | None, Event]:
    kind, fields = _TYPES[message["type"]], message["fields"]
    if kind is TokenOdds:
        fields["alternatives"] = tuple(map(tuple, fields["alternatives"]))
    return message["call"], kind(**fields)
