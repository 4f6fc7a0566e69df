"""What the render worker is asked and what it answers. Both cross the pipe as JSON."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

TIME_LIMIT_SECONDS = 3
MEMORY_LIMIT_BYTES = 1024 * 2**20
OUTPUT_LIMIT_CHARACTERS = 16_000_000
MOST_PIECES = 5000  # beyond this, output is no longer traced piece by piece

# How a template uses a variable, which suggests the kind of value that it wants.
Use = Literal["text", "flag", "data"]


class Piece(NamedTuple):
    text: str | None  # None stands for the whole value of `variable`, which the parent has already
    kind: Literal["literal", "value", "missing", "broken"]
    line: int
    variable: str | None


class Fault(TypedDict):
    message: str
    line: int | None  # None if the whole template is at fault
    missing: NotRequired[str]  # the variable that has no value
    repair: NotRequired[tuple[str, str]]  # a label, and the template with the fault mended


class Outcome(TypedDict):
    pieces: list[Piece] | None  # None if the template failed
    faults: list[Fault]
    variables: dict[str, Use]
    files: list[str]  # those that it included, or tried to
