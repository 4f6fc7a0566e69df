"""A tool as a model is told of it, and what comes back from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # the JSON Schema of an object


class ToolResult(NamedTuple):
    """Its text goes to the model, so it is not translated."""

    text: str
    is_error: bool = False
