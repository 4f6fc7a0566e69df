"""Collects a template's output, within its limit."""

from collections.abc import Mapping
from typing import Any

from workbench.core.i18n import tr
from workbench.rendering.outcome import MEMORY_LIMIT_BYTES, MOST_PIECES, OUTPUT_LIMIT_CHARACTERS, Fault, Piece

_WORTH_A_REFERENCE = 1000


class OutputTooLargeError(Exception):
    pass


class Output:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._pieces: list[Piece] = []
        self._rest: list[str] = []
        self._size = 0

    def add(self, piece: Piece) -> None:
        text = piece.text or ""
        self._size += len(text)
        if self._size > OUTPUT_LIMIT_CHARACTERS:
            raise OutputTooLargeError
        if len(self._pieces) >= MOST_PIECES:
            self._rest.append(text)
        elif len(text) > _WORTH_A_REFERENCE and piece.variable and self._values.get(piece.variable) == text:
            self._pieces.append(piece._replace(text=None))
        elif text:
            self._pieces.append(piece)

    def pieces(self) -> list[Piece]:
        rest = [Piece("".join(self._rest), "literal", self._pieces[-1].line, None)] if self._rest else []
        return self._pieces + rest


def placeholder(name: str) -> str:
    return f"‹{name}›"


def missing_value(name: str, line: int) -> Fault:
    return {"message": tr("“{name}” has no value.", name=name), "line": line, "missing": name}


def limit_message(error: BaseException) -> str | None:
    if isinstance(error, OutputTooLargeError):
        return tr("The template was stopped: it wrote more than {limit:,} characters.", limit=OUTPUT_LIMIT_CHARACTERS)
    if isinstance(error, MemoryError | OverflowError):
        return tr("The template was stopped: it needs more than {mb} MB of memory.", mb=MEMORY_LIMIT_BYTES >> 20)
    if isinstance(error, RecursionError):
        return tr("The template was stopped: it is nested too deeply, or calls or includes itself without end.")
    return None
