"""Takes apart the Jinja2 of Prompty and LangChain, and promptfoo's Nunjucks. Nothing is rendered."""

import re
from collections.abc import Iterator

from jinja2 import Environment, TemplateSyntaxError, nodes

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.template import Piece, Tag, Template, length_of, merged

STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_OPENING = re.compile(r"\{[{%#]")
_TAG = re.compile(
    rf"\{{#.*?#\}}|\{{\{{(?:{STRING}|[^\"'])*?\}}\}}|\{{%(?:{STRING}|[^\"'])*?%\}}",
    re.DOTALL,
)
_END_OF_RAW = re.compile(r"\{%([-+]?)\s*end(?:raw|verbatim)\s*([-+]?)%\}")
_NUNJUCKS_WORD = re.compile(
    rf"{STRING}|\|\s*(\w+)|(===|!==)|(?<![\w.)\]])(?!loop\.)((?:\w+\.)*\w+)\.length\b(?!\s*\()|\b(null|elseif)\b",
    re.DOTALL,
)
_NUNJUCKS_FILTERS = {"dump": "tojson", "load": "fromjson"}
_NUNJUCKS_WORDS = {"===": "==", "!==": "!=", "null": "none", "elseif": "elif"}
_PARSER = Environment()
_FILTERS = {*_PARSER.filters, "fromjson"} - {"random"}


def jinja_pieces(text: str, first_line: int = 1) -> list[Piece]:
    """Whitespace control is applied, and raw sections become text."""
    return list(merged(_pieces(text, first_line)))


def _pieces(text: str, line: int) -> Iterator[Piece]:
    at, trims = 0, False
    while opening := _OPENING.search(text, at):
        line += text.count("\n", at, opening.start())
        found = _TAG.match(text, opening.start())
        if found is None:
            raise InputError(tr("The “{mark}” in line {line} is never closed.", mark=opening[0], line=line))
        source = found[0]
        yield _trimmed(text[at : found.start()], trims, source[2] == "-")
        tag = Tag(source[:2] + re.sub(r"\A[-+]|[-+]\Z", "", source[2:-2]) + source[-2:], line)
        at, trims = found.end(), source[-3] == "-"
        if tag.statement in ("raw", "verbatim"):
            end = _END_OF_RAW.search(text, at)
            if end is None:
                raise InputError(tr("The “{mark}” in line {line} is never closed.", mark=source, line=line))
            yield _trimmed(text[at : end.start()], trims, end[1] == "-")
            at, trims = end.end(), end[2] == "-"
        else:
            yield tag
        line += text.count("\n", found.start(), at)
    yield _trimmed(text[at:], trims, False)


def _trimmed(text: str, start: bool, end: bool) -> str:
    text = text.lstrip() if start else text
    return text.rstrip() if end else text


def nunjucks_pieces(text: str) -> list[Piece]:
    return [piece if isinstance(piece, str) else from_nunjucks(piece) for piece in jinja_pieces(text)]


def from_nunjucks(tag: Tag) -> Tag:
    def word(found: re.Match[str]) -> str:
        if found[1] in _NUNJUCKS_FILTERS:
            return f"| {_NUNJUCKS_FILTERS[found[1]]}"
        return length_of(found[3]) if found[3] else _NUNJUCKS_WORDS.get(found[2] or found[4], found[0])

    if tag.source.startswith("{#"):
        return tag
    source = _NUNJUCKS_WORD.sub(word, tag.source)
    # Nunjucks takes two names to mean an object's keys and values.
    return tag._replace(source=re.sub(r"^(\{%\s*for\s+\w+\s*,\s*\w+\s+in\s+[\w.]+)(?=\s*%\})", r"\1.items()", source))


def constant(piece: Piece) -> Piece:
    """A tag that only prints a string is that text."""
    if isinstance(piece, str) or not piece.source.startswith("{{") or not re.fullmatch(STRING, piece.body, re.DOTALL):
        return piece
    return "".join(str(node.value) for node in _parsed(piece.source, piece.line).find_all(nodes.Const))


def checked(draft: Draft, pieces: list[Piece]) -> list[Piece]:
    """Refuses what is not Jinja2, and lists what will not work here."""
    # Each tag on its own line, so that an error names the line of the file.
    source, line = "", 1
    for tag in (piece for piece in pieces if isinstance(piece, Tag)):
        source += "\n" * (tag.line - line) + tag.source
        line = max(line, tag.line) + tag.source.count("\n")
    tree = _parsed(source if _are_whole(pieces) else Template(tuple(pieces)).source, 1)
    for used in tree.find_all(nodes.Filter):
        if used.name not in _FILTERS:
            draft.drop(tr("The filter “{name}” does not exist here. Rewrite the tag that uses it.", name=used.name))
    if any(tree.find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends))):
        draft.drop(tr("The files that the template includes are not copied. Put them beside the project."))
    for read in tree.find_all(nodes.Getattr):
        if isinstance(read.node, nodes.Name) and read.node.name == "env":
            draft.drop(tr("The environment variable {name} is not looked up. Give “env” a value.", name=read.attr))
    return pieces


def _are_whole(pieces: list[Piece]) -> bool:
    """A tag that holds nested objects ends, for our pattern, at their closing braces."""
    bodies = (re.sub(STRING, "", piece.body) for piece in pieces if isinstance(piece, Tag) and piece.source[1] != "#")
    return all(body.count("{") == body.count("}") for body in bodies)


def _parsed(source: str, first_line: int) -> nodes.Template:
    try:
        return _PARSER.parse(source)
    except TemplateSyntaxError as error:
        cause = tr("The template is not valid in line {line}: {cause}.")
        line = first_line + error.lineno - 1
        raise InputError(cause.format(line=line, cause=(error.message or "").rstrip("."))) from None


def template_of(draft: Draft, pieces: list[Piece]) -> Template:
    return Template.of(*map(constant, checked(draft, pieces)))
