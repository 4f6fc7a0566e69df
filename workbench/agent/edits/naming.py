"""Which file an edit or a code block is meant for."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from workbench.agent.fences import opening_of

_LONGEST_LINE = 500
_LEAD = re.compile(r"(?:(?:#++|//|[-*>]|\d++[.)]) ++)*+")
_LABEL = re.compile(r"(?:(?:new )?file(?: ?name)?|path|create|文件名?)[*: ：]++", re.IGNORECASE)
_DECORATION = "*`\"'“”:： \t"
_PATH = re.compile(r"(?!\w++://)(?:[A-Za-z]:)?[\w.~/\\@+\[\]\0-]++")
_FILE_LIKE = re.compile(r"[/\\]|\.[A-Za-z]\w*$")
_QUOTED = re.compile(r"`([^`]++)`|\"([^\"]++)\"|\*\*([^*]++)\*\*")
_WORD = re.compile(r"[\w.~/\\@+-]++")
_ASCII_WORD = re.compile(_WORD.pattern, re.ASCII)  # Chinese puts no space around a name


class Named(NamedTuple):
    name: str
    line: int | None = None  # set when that line holds nothing else


def is_file_like(text: str) -> bool:
    return bool(_PATH.fullmatch(text) and _FILE_LIKE.search(text))


def name_before(
    lines: Sequence[str], start: int, floor: int, known: Container[str], *, is_new: bool = False
) -> Named | None:
    """Looks up from line `start` as far as `floor`: in the fence, then in the first line of words."""
    for at in range(start, floor - 1, -1):
        line, opening = lines[at].strip()[-_LONGEST_LINE:], opening_of(lines[at])
        if opening:
            if name := _in_info(opening.info[:_LONGEST_LINE], known):
                return Named(name)
            line = opening.words[-_LONGEST_LINE:]
        if line:
            if name := _alone(line, known, is_new):
                return Named(name, None if opening else at)
            return Named(name) if (name := _mentioned(line, known)) else None
    return None


def _in_info(info: str, known: Container[str]) -> str | None:
    words = re.split(r"[\s={},\"']+", re.sub(r"^\w{2,}:", "python ", info))
    # The first word may be the language, and "text" is also the name of a desk's file.
    names = [info] * ("." in info) + re.findall(r'"([^"]+)"', info) + words[1:] + words[:1] * is_file_like(words[0])
    return next((name for name in names if name in known), None) or next(filter(is_file_like, names), None)


def _alone(line: str, known: Container[str], is_new: bool) -> str | None:
    rest = _LEAD.sub("", line, count=1).strip(_DECORATION)
    label = _LABEL.match(rest)
    name = rest[label.end() :].strip(_DECORATION) if label and rest not in known else rest
    is_bare_word = is_new and name.isascii() and name.isalnum() and not line.endswith(":")  # such as Makefile
    is_sentence = not name.isascii() and not label and line.endswith((f"{name}:", f"{name}："))  # Chinese has no spaces
    return name if name in known or (is_file_like(name) and not is_sentence) or is_bare_word else None


def _mentioned(line: str, known: Container[str]) -> str | None:
    """The one file of the desk that a sentence names. A name that is an ordinary word must be quoted."""
    words = (word.rstrip(".") for pattern in (_WORD, _ASCII_WORD) for word in pattern.findall(line))
    names = {*filter(is_file_like, words), *("".join(groups) for groups in _QUOTED.findall(line))}
    found = [name for name in names if name in known]
    # In "Create b.py to test a.py", the block is not a.py.
    suffixes = {name.rpartition(".")[2] for name in found}
    others = (name for name in names if name not in known and name.isascii() and is_file_like(name))
    has_rival = any(name.rpartition(".")[2] in suffixes for name in others)
    return found[0] if len(found) == 1 and not has_rival else None
