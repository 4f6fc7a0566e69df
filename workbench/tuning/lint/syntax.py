"""Reads a template's source without compiling it, so that it works on a broken one too."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from workbench.core.encodings import read_project_text
from workbench.core.errors import InputError
from workbench.project.blocks import Engine
from workbench.project.includes import included_names

BLANK = "\ufffc"  # stands for what is not literal text

# Each also ends with the text, or the search would take quadratic time on many open ones.
_TAG = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.DOTALL)
_NOT_LITERAL = re.compile(
    rf"\{{%[-+]?\s*raw\s*-?%\}}.*?(?:\{{%[-+]?\s*endraw\s*[-+]?%\}}|\Z)|\{{#.*?(?:#\}}|\Z)|{_TAG.pattern}", re.DOTALL
)
_FIELD = re.compile(r"\{(\w+)")
_WORD = re.compile(r"\w+")
_MOST_FRAGMENTS = 100


def literal_only(engine: Engine, source: str) -> str:
    """The source with Jinja2's tags, comments and raw sections blanked, and all else where it was."""
    return _NOT_LITERAL.sub(lambda tag: BLANK * len(tag[0]), source) if engine == "jinja2" else source


def words_in_tags(engine: Engine, source: str) -> set[str]:
    """Every variable that it can read, along with keywords, filters and fields."""
    if engine == "jinja2":
        return set(_WORD.findall(" ".join(_TAG.findall(source))))
    return set(_FIELD.findall(source)) if engine == "fstring" else set()


def words_in_fragments(folder: Path, names: Iterable[str]) -> set[str]:
    """Of these included files, and of those that they include."""
    waiting, seen, words = list(names), set[str](), set[str]()
    while waiting and len(seen) < _MOST_FRAGMENTS:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            with suppress(InputError):  # rendering reports it
                text = read_project_text(folder, name).text
                words |= words_in_tags("jinja2", text)
                waiting += included_names(text)
    return words


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def find_on_line(text: str, line: int, sought: str) -> tuple[int, int] | None:
    lines = _lines(text)
    if not 0 < line <= len(lines) or (at := lines[line - 1].find(sought)) < 0:
        return None
    start = sum(map(len, lines[: line - 1])) + line - 1 + at
    return start, start + len(sought)
