"""Fills a Jinja2 template that only prints variables. That cannot run away, so it needs no worker."""

import keyword
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from workbench.rendering.outcome import MOST_PIECES, OUTPUT_LIMIT_CHARACTERS, Outcome, Piece, Use

_FIELD = re.compile(r"(?<!\{)\{\{ *([A-Za-z][A-Za-z0-9_]*) *\}\}")
_TAG = re.compile(r"\{[{%#]")
_NOT_VARIABLES = frozenset({"true", "false", "none", "self", *keyword.kwlist})


def filled(source: str, values: Mapping[str, Any]) -> Outcome | None:
    """What the worker would give, or None if it has to be asked."""
    layout = _layout(source)
    if layout is None:
        return None
    pieces, size = [], 0
    variables: dict[str, Use] = {}
    for piece in layout:
        text = piece.text
        if piece.variable:
            value = values.get(piece.variable)
            if not isinstance(value, str | int | float):
                return None
            text, variables[piece.variable] = str(value), "text"
        if text:
            pieces.append(Piece(text, piece.kind, piece.line, piece.variable))
            size += len(text)
    if size > OUTPUT_LIMIT_CHARACTERS:
        return None
    return {"pieces": pieces, "faults": [], "variables": variables, "files": []}


@lru_cache(maxsize=256)
def _layout(source: str) -> tuple[Piece, ...] | None:
    parts = _FIELD.split(source)
    if len(parts) >= MOST_PIECES or any(map(_TAG.search, parts[::2])) or _NOT_VARIABLES.intersection(parts[1::2]):
        return None
    pieces, line = [], 1
    for index, text in enumerate(parts):
        pieces.append(Piece(None, "value", line, text) if index % 2 else Piece(text, "literal", line, None))
        line += text.count("\n")
    return tuple(pieces)
