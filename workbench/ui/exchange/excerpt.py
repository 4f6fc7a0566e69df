"""As much of a text as can be drawn at once, coloured. What is left out is still copied with a selection."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from workbench.core.i18n import tr
from workbench.ui.widgets.code_colours import token_roles
from workbench.ui.widgets.styled_text import Piece

_MOST_CHARACTERS = 30_000
_RULE = "---\n"  # around front matter
_MOST_LINES = 800
_LONGEST_LINE = 2000
_LINE_START, _LINE_END = 600, 80  # of a longer one; its end closes the quotes for the lexer


class Excerpt(NamedTuple):
    pieces: list[Piece]
    lines: int  # of the whole text
    is_whole: bool


def excerpt_of(text: str, language: str) -> Excerpt:
    """Blocks."""
    kept: list[str] = []
    gaps: dict[int, str] = {}  # by their position in what is kept
    at = size = 0
    while at < len(text) and size < _MOST_CHARACTERS and len(kept) < _MOST_LINES:
        end = text.find("\n", at) + 1 or len(text)
        line, at = text[at:end], end
        if len(line) > _LONGEST_LINE:
            gaps[size + _LINE_START] = line[_LINE_START:-_LINE_END]
            line = line[:_LINE_START] + line[-_LINE_END:]
        kept.append(line)
        size += len(line)
    pieces = list(_with_gaps((piece for part in _parts(kept, language) for piece in _coloured(*part)), gaps))
    if rest := text[at:]:
        pieces.append(Piece(tr("… and {n:,} more lines", n=_lines_in(rest)), "omitted", copied=rest))
    return Excerpt(pieces, _lines_in(text), not (gaps or rest))


def _lines_in(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def _parts(lines: list[str], language: str) -> list[tuple[str, str]]:
    """What is coloured in one go, with its language."""
    if language == "json":  # no token spans lines, and a gap that swallowed a quote then spoils only its own
        return [(line, language) for line in lines]
    head = lines.index(_RULE, 1) + 1 if lines[:1] == [_RULE] and _RULE in lines[1:] else 0
    return [("".join(lines[:head]), "yaml"), ("".join(lines[head:]), language)]


def _coloured(code: str, language: str) -> Iterator[Piece]:
    pieces, at = [], 0
    for start, end, role in token_roles(code, language):
        pieces += [Piece(code[at:start]), Piece(code[start:end], role)]
        at = end
    for style, run in groupby((each for each in [*pieces, Piece(code[at:])] if each.text), lambda each: each.style):
        yield Piece("".join(each.text for each in run), style)


def _with_gaps(pieces: Iterator[Piece], gaps: dict[int, str]) -> Iterator[Piece]:
    at = 0
    for piece in pieces:
        start = 0
        for position in (position for position in gaps if at <= position < at + len(piece.text)):
            yield piece._replace(text=piece.text[start : position - at])
            yield Piece(tr(" … {n:,} characters … ", n=len(gaps[position])), "omitted", copied=gaps[position])
            start = position - at
        yield piece._replace(text=piece.text[start:])
        at += len(piece.text)
