"""What Handlebars and Mustache share: text between tags, and conditions that can only be nested."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from jinja2 import nodes


@dataclass(frozen=True, slots=True)
class Tag:
    content: str
    prints: bool = False


Token = str | Tag
Tokens = Sequence[Token]
Branch = Callable[[nodes.Node, Tokens, Tokens], Tokens]

COMMENT = Tag("!")
_BLANK_END = re.compile(r"\n\s*\Z")
_BLANK_START = re.compile(r"\s*\n")


def branched(test: nodes.Node, body: Tokens, other: Tokens, simple: Branch) -> Tokens:
    match test:
        case nodes.Not():
            return branched(test.node, other, body, simple)
        case nodes.And():
            return branched(test.left, branched(test.right, body, other, simple), other, simple)
        case nodes.Or():
            return branched(test.left, body, branched(test.right, body, other, simple), simple)
    return simple(test, body, other)


def merged(tokens: Iterable[Token]) -> list[Token]:
    found: list[Token] = []
    for token in filter(None, tokens):
        if isinstance(token, str) and found and isinstance(found[-1], str):
            found[-1] += token
        else:
            found.append(token)
    return found


def with_lines_kept(tokens: Iterable[Token]) -> Iterator[Token]:
    """A tag that is alone on its line takes the line with it, unless a comment keeps it company."""
    found = merged(tokens)
    for at, token in enumerate(found):
        yield token
        if isinstance(token, Tag) and not token.prints:
            before = "\n" * (at <= 1) + _text(found[at - 1]) if at else "\n"
            after = _text(found[at + 1]) + "\n" * (at + 2 == len(found)) if at + 1 < len(found) else "\n"
            if _BLANK_END.search(before) and _BLANK_START.match(after):
                yield COMMENT


def _text(token: Token) -> str:
    return token if isinstance(token, str) else "."
