"""Texts and JSON values as Python or TypeScript source."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Piece = tuple[str, bool]  # a text, and whether it is code

_WIDTH, _LONGEST_LINE, _SHORT = 110, 96, 48
_NAMED = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_PLAIN_KEY = re.compile(r"(?!__proto__$)[A-Za-z_$][A-Za-z0-9_$]*")


@dataclass(frozen=True, slots=True)
class Language:
    step: int  # of indentation
    constants: tuple[str, str, str]  # null, false and true
    astral_escape: str
    has_bare_keys: bool

    def escaped(self, text: str, quote: str = '"') -> str:
        """What cannot be seen is spelt out, so that an editor or git will not change it."""
        return "".join(map(self._character, text)).replace(quote, f"\\{quote}")

    def _character(self, character: str) -> str:
        if character in _NAMED or character.isprintable():
            return _NAMED.get(character, character)
        return (self.astral_escape if ord(character) > 0xFFFF else "\\u{:04x}").format(ord(character))

    def text(self, text: str) -> str:
        quote = "'" if '"' in text and "'" not in text else '"'
        return quote + self.escaped(text, quote) + quote

    def key(self, name: str) -> str:
        if not self.has_bare_keys:
            return self.text(name)
        return (
            name if _PLAIN_KEY.fullmatch(name) else f"[{self.text(name)}]" if name == "__proto__" else self.text(name)
        )

    def value(self, value: Any, column: int = 0, margin: int = 0) -> str:
        """It starts at `column` of a line that is indented by `margin`."""
        inner = margin + self.step
        if isinstance(value, Mapping):
            keys = [f"{self.key(name)}: " for name in value]
            members = [
                key + self.value(each, inner + len(key), inner) for key, each in zip(keys, value.values(), strict=True)
            ]
            return self.listed("{", members, "}", column, margin)
        if isinstance(value, list | tuple):
            return self.listed("[", [self.value(each, inner, inner) for each in value], "]", column, margin)
        if value is None or isinstance(value, bool):
            return self.constants[0 if value is None else 1 + value]
        return self.text(value) if isinstance(value, str) else repr(value)

    def listed(self, opening: str, members: Sequence[str], closing: str, column: int = 0, margin: int = 0) -> str:
        """On one line if they fit, or else one member to a line."""
        pad = " " if self.has_bare_keys and closing == "}" and members else ""
        line = opening + pad + ", ".join(members) + pad + closing
        if not members or ("\n" not in line and column + len(line) <= _WIDTH):
            return line
        inner = "\n" + " " * (margin + self.step)
        return opening + "".join(f"{inner}{member}," for member in members) + "\n" + " " * margin + closing


PYTHON = Language(4, ("None", "False", "True"), "\\U{:08x}", has_bare_keys=False)
TYPESCRIPT = Language(2, ("null", "false", "true"), "\\u{{{:x}}}", has_bare_keys=True)


def in_lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Unless the text is short, breaks it after each line end, and long lines between words."""
    if sum(len(text) for text, _ in pieces) <= _SHORT:
        return [list(pieces)]
    lines: list[list[Piece]] = [[]]
    room, has_ended = _LONGEST_LINE, False
    for text, is_code in pieces:
        for word in [text] if is_code else re.findall(r"\n+|[^ \n]{1,60} *| +", text):
            ends_line = not is_code and word[0] == "\n"
            if lines[-1] and not ends_line and (has_ended or len(word) > room):
                lines.append([])
                room = _LONGEST_LINE
            line = lines[-1]
            line.append((line.pop()[0] + word if line and not (is_code or line[-1][1]) else word, is_code))
            room, has_ended = room - len(word), ends_line
    return lines
