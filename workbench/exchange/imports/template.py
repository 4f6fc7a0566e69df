"""A template as literal text and Jinja2 tags, kept apart so that text never turns into syntax."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

CONDITION_WORDS = ("if", "elif", "else", "endif")
_OPENS_A_TAG = re.compile(r"\{+[%#]|\{\{+|\{\Z")
_IS_TEMPLATE = re.compile(r"\{[{%#]")


class Tag(NamedTuple):
    source: str  # Jinja2, with its braces and without whitespace control
    line: int = 1

    @property
    def body(self) -> str:
        return self.source[2:-2].strip()

    @property
    def statement(self) -> str:
        """Such as `if` or `endfor`. Empty for a tag that prints."""
        found = re.match(r"\{%\s*(\w+)", self.source)
        return found[1] if found else ""


Piece = str | Tag


def printing(expression: str, line: int = 1) -> Tag:
    return Tag(f"{{{{ {expression} }}}}", line)


def statement(words: str, line: int = 1) -> Tag:
    return Tag(f"{{% {words} %}}", line)


def merged(pieces: Iterable[Any]) -> Iterator[Any]:
    """Neighbouring texts as one, and no empty ones."""
    for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
        items = list(run)
        yield from filter(None, ["".join(items)]) if is_text else items


@dataclass(frozen=True, slots=True)
class Template:
    pieces: tuple[Piece, ...] = ()

    @classmethod
    def of(cls, *pieces: Piece) -> Self:
        return cls(tuple(merged(pieces)))

    @property
    def literal(self) -> str | None:
        """Its text, if it has no tags."""
        texts = [piece for piece in self.pieces if isinstance(piece, str)]
        return "".join(texts) if len(texts) == len(self.pieces) else None

    @property
    def is_blank(self) -> bool:
        return all(
            piece.isspace() if isinstance(piece, str) else piece.statement in CONDITION_WORDS for piece in self.pieces
        )

    @property
    def source(self) -> str:
        return "".join(
            _OPENS_A_TAG.sub(lambda found: printing(f'"{found[0]}"').source, piece)
            if isinstance(piece, str)
            else piece.source
            for piece in self.pieces
        )

    def filled(self, values: Mapping[str, Any]) -> "Template":
        """With these values written in. Tags that do more than print one get them from a `with`."""
        tags = (piece for piece in self.pieces if isinstance(piece, Tag))
        if all(tag.source.startswith("{{") and tag.body.isidentifier() for tag in tags):
            return Template.of(
                *(str(values[p.body]) if isinstance(p, Tag) and p.body in values else p for p in self.pieces)
            )
        given = ", ".join(f"{name}={value!r}" for name, value in values.items() if name.isidentifier())
        return Template.of(statement(f"with {given}"), *self.pieces, statement("endwith"))

    def block(self) -> dict[str, Any]:
        if (text := self.literal) is None:
            return {"text": self.source}
        return {"text": text} | ({"engine": "static"} if _IS_TEMPLATE.search(text) else {})


def with_fields(text: str, field: re.Pattern[str], expression: Callable[[str], str]) -> Template:
    """For the formats that only fill in names. The name is the last group of `field` that took part."""
    pieces: list[Piece] = []
    at = 0
    for found in field.finditer(text):
        pieces += [text[at : found.start()], printing(expression(found[found.lastindex or 0]))]
        at = found.end()
    return Template.of(*pieces, text[at:])


def with_steps(expression: str, steps: Iterable[str]) -> str:
    """Reaches into a value. Jinja2 would take `.items` for the method of that name."""
    for step in steps:
        if step.isascii() and step.isdigit():
            expression += f"[{step.lstrip('0') or 0}]"
        elif step.isidentifier() and not hasattr(dict, step):
            expression += f".{step}"
        else:
            expression += f"[{quoted(step)}]"
    return expression


def from_first_line(text: str) -> str:
    """Without the blank lines at its start. The first line keeps its indent."""
    blank = text[: len(text) - len(text.lstrip())]
    return text[blank.rfind("\n") + 1 :]


def to_last_line(text: str) -> str:
    return from_first_line(text[::-1])[::-1]


def length_of(expression: str) -> str:
    """JavaScript's `.length`: a count, but of an object the field of that name."""
    return f"({expression}.length if {expression} is mapping else {expression} | length)"


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'
