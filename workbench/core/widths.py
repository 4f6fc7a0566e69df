"""Lays text out for a terminal, where a Chinese character takes two columns."""

import re
import unicodedata
from itertools import accumulate

_WIDE = "\u2e80-\ud7a3\uff00-\uff60"
# A line may break at a space or beside a Chinese character, but punctuation stays with its word.
_UNBREAKABLE = re.compile(rf"\s*[“（]*(?:[{_WIDE}]|[^\s{_WIDE}]+)[，。、；：！？）”]*")


def width_of(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def cut_to(text: str, width: int) -> str:
    return text[: sum(end <= width for end in accumulate(map(width_of, text)))]


def wrapped(text: str, width: int) -> list[str]:
    """A word that is too long for a line, such as a path, stays whole."""
    lines = [""]
    for word in _UNBREAKABLE.findall(" ".join(text.split())):
        if lines[-1] and width_of(lines[-1] + word) > width:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return lines
