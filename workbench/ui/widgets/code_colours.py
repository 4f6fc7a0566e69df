"""Colours code with Pygments, a line at a time, so that a keystroke costs one line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from workbench.ui.theme.theme import colours, theme
from workbench.ui.widgets.offsets import units

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Role = Literal["keyword", "string", "number", "name", "muted", "good", "danger"]  # each is a field of Colours

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([\w+#.-]*)[^`]*$")
# A comment, a string that ends on its line, or else the quotes of one that does not.
_PYTHON_TEXT = re.compile(r"""#.*|("{3}|'{3}|"(?!"{2})|'(?!'{2}))(?:\\.|[^\\])*?\1|(?P<open>"{3}|'{3})""")
_LONGEST_COLOURED_LINE = 1000
_TOKEN_COLOURS: tuple[tuple[tuple[str, ...], Role], ...] = (
    (("Keyword",), "keyword"),
    (("Operator", "Word"), "keyword"),
    (("Literal", "String"), "string"),
    (("Literal", "Number"), "number"),
    (("Comment",), "muted"),
    (("Generic", "Inserted"), "good"),
    (("Generic", "Deleted"), "danger"),
    *((("Name", kind), "name") for kind in ("Function", "Class", "Tag", "Builtin", "Namespace", "Decorator")),
)
# How bare code begins, for answers that have no fence.
_OPENINGS = {
    "sql": r"SELECT\b|WITH \w+ AS|INSERT INTO|UPDATE \w+ SET|DELETE FROM|CREATE (TABLE|VIEW|INDEX)",
    "json": r'\{\s*"|\[\s*[{"]',
    "turtle": r"@prefix |@base ",
    "xml": r"<\?xml|<!DOCTYPE",
    "python": r"def \w+\(|class \w+[:(]|import \w+\n|from [\w.]+ import ",
}


def guess_language(text: str) -> str:
    start = text[:200].lstrip()
    return next((language for language, opening in _OPENINGS.items() if re.match(opening, start)), "")


def coloured_ranges(code: str, language: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and colour of each token that has one."""
    return ((start, end, getattr(colours(), role)) for start, end, role in token_roles(code, language))


def token_roles(code: str, language: str) -> Iterator[tuple[int, int, Role]]:
    lexer = _lexer(language) if language else None
    for start, token, text in lexer.get_tokens_unprocessed(code + "\n") if lexer else ():
        if role := next((role for path, role in _TOKEN_COLOURS if token[: len(path)] == path), None):
            yield start, min(start + len(text), len(code)), role


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asked for an unknown name, Pygments would search every installed package for plug-ins.
    known = any(language.lower() in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language) if known else None


class LineState(NamedTuple):
    """What is still open at the end of a line."""

    fence: str = ""
    language: str = ""
    tag: str = ""  # for templates
    quotes: str = ""  # of a Python string of several lines


class CodeHighlighter(QSyntaxHighlighter):
    """Colours fenced code, and the rest as `language` if that is set."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._language = ""
        self._states = [LineState()]  # Qt keeps one number a line, which is an index into these
        theme().changed.connect(self.rehighlight)

    def set_language(self, language: str) -> None:
        if language != self._language:
            self._language = language
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        state = self.colour_line(text, self._states[max(self.previousBlockState(), 0)])
        if state not in self._states:
            self._states.append(state)
        self.setCurrentBlockState(self._states.index(state))

    def colour_line(self, text: str, state: LineState) -> LineState:
        fence = _FENCE.match(text)
        if fence and (not state.fence or (fence[1].startswith(state.fence) and not fence[2])):
            self.paint(text, 0, len(text), ink(colours().muted))
            return LineState(tag=state.tag) if state.fence else LineState(fence[1], fence[2], state.tag)
        if len(text) > _LONGEST_COLOURED_LINE:
            return state
        language, code, lead = state.language if state.fence else self._language, state.quotes + text, len(state.quotes)
        for start, end, colour in coloured_ranges(code, language):
            self.paint(text, max(start - lead, 0), max(end - lead, 0), ink(colour))
        return state._replace(quotes=_open_quotes(code) if language in ("python", "py") else "")

    def paint(self, text: str, start: int, end: int, look: QTextCharFormat) -> None:
        self.setFormat(units(text[:start]), units(text[start:end]), look)


def _open_quotes(line: str) -> str:
    return next((found["open"] for found in _PYTHON_TEXT.finditer(line) if found["open"]), "")


def ink(colour: str) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setForeground(QColor(colour))
    return look
