"""Cuts Handlebars and Mustache into text and tags, with their rules for whitespace."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr

_INSIDE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^{"'])*?"""
_SHAPES = (
    r"\{\{(~?)(!)--(.*?)--(~?)\}\}",
    r"\{\{(~?)(!)(.*?)(~?)\}\}",
    r"\{\{()(=)(.*?)=()\}\}",
    r"\{\{(~?)(\{)([^{}]*)\}(~?)\}\}",
    rf"\{{\{{(~?)(#[>*]|[#^/>&=]|)({_INSIDE})(~?)\}}\}}",
)
_TAGS = [re.compile(shape, re.DOTALL) for shape in _SHAPES]
_RAW = re.compile(r"\{\{\{\{\s*(\w+)\s*\}\}\}\}(.*?)\{\{\{\{/\1\}\}\}\}", re.DOTALL)
_STAND_ALONE = ("!", "#", "#>", "#*", "^", "/", ">", "=", "else")


class Mustache(NamedTuple):
    sign: str  # such as `#` or `else`; empty for a tag that prints
    content: str
    line: int
    trims_before: bool = False
    trims_after: bool = False
    is_alone: bool = False  # on its line


def tokens(text: str, first_line: int, *, has_escapes: bool) -> list[str | Mustache]:
    """Texts and tags in turn, with a text at either end."""
    found = list(_cut(text, first_line, has_escapes))
    texts = [each for each in found if isinstance(each, str)]
    tags = [each for each in found if isinstance(each, Mustache)]
    trimmed = list(texts)
    for at, tag in enumerate(tags):
        _, line_end, before = texts[at].rpartition("\n")
        after, next_line, _ = texts[at + 1].partition("\n")
        is_alone = bool((line_end or at == 0) and (next_line or at == len(tags) - 1) and not (before + after).strip())
        tags[at] = tag._replace(is_alone=is_alone and not (tag.trims_before or tag.trims_after))
        takes_line = is_alone and tag.sign in _STAND_ALONE
        if tag.trims_before or takes_line:
            trimmed[at] = trimmed[at].rstrip(None if tag.trims_before else " \t")
        if tag.trims_after or takes_line:
            rest = trimmed[at + 1]
            trimmed[at + 1] = rest.lstrip() if tag.trims_after else rest.partition("\n")[2]
    in_turn: list[str | Mustache] = [trimmed[0]]
    for tag, following in zip(tags, trimmed[1:], strict=True):
        in_turn += [tag, following]
    return in_turn


def _cut(text: str, line: int, has_escapes: bool) -> Iterator[str | Mustache]:
    at, literal, opening, shapes = 0, "", "{{", _TAGS
    while (start := text.find(opening, at)) >= 0:
        literal += text[at:start]
        line += text.count("\n", at, start)
        if has_escapes and text.endswith("\\", at, start):
            literal = literal[:-1]
            if not text.endswith("\\\\", at, start):
                literal, at = literal + "{{", start + 2
                continue
        if raw := _RAW.match(text, start):
            literal, at, line = literal + raw[2], raw.end(), line + raw[0].count("\n")
            continue
        found = next(filter(None, (shape.match(text, start) for shape in shapes)), None)
        if found is None and text.startswith("{{{", start):  # JSON's own brace before a tag
            literal, at = literal + "{", start + 1
            continue
        if found is None:
            raise InputError(tr("The “{mark}” in line {line} is never closed.", mark=opening, line=line))
        sign, content = found[2].strip("{&"), found[3].strip()
        if not sign and (otherwise := re.match(r"else(?:\s+|$)", content)):
            sign, content = "else", content[otherwise.end() :]
        if sign == "=" and len(delimiters := content.removesuffix("=").split()) == 2:
            opening, (start_mark, end_mark) = delimiters[0], map(re.escape, delimiters)
            own = re.compile(rf"{start_mark}()([!#^/>&=]|)(.*?)(){end_mark}", re.DOTALL)
            shapes = _TAGS if delimiters == ["{{", "}}"] else [own]
        yield literal
        yield Mustache("else" if (sign, content) == ("^", "") else sign, content, line, bool(found[1]), bool(found[4]))
        literal, at, line = "", found.end(), line + found[0].count("\n")
    yield literal + text[at:]
