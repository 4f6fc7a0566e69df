"""Puts the parts of a message together, with the punctuation of the interface's language."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from workbench.core.i18n import language


class _Marks(NamedTuple):
    item: str
    clause: str
    semicolon: str
    sentence: str
    label: str


_MARKS = {"en": _Marks(", ", ", ", "; ", " ", ": "), "zh": _Marks("、", "，", "；", "", "：")}


def listed(items: Iterable[str], most: int | None = None) -> str:
    rest = iter(items)
    shown = list(islice(rest, most))
    return _MARKS[language()].item.join(shown if next(rest, None) is None else [*shown, "…"])


def quoted_names(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)


def clauses(*parts: str) -> str:
    """With commas between them. Here and below, empty parts are left out."""
    return _MARKS[language()].clause.join(filter(None, parts))


def with_semicolons(*parts: str) -> str:
    return _MARKS[language()].semicolon.join(filter(None, parts))


def sentences(*parts: str) -> str:
    return _MARKS[language()].sentence.join(filter(None, parts))


def appended(sentence: str) -> str:
    """To be added to the end of another."""
    return _MARKS[language()].sentence + sentence


def labelled(label: object, text: str) -> str:
    """Such as a place, a colon, and what is wrong there."""
    return _MARKS[language()].label.join(filter(None, (str(label), text)))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def excerpt(text: str, longest: int) -> str:
    """The start of a text of any size, on one line."""
    return shortened(" ".join(text[: longest * 4].split()), longest)
