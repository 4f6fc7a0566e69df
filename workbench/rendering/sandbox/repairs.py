"""Explains a Jinja2 syntax error in plain words, and finds an edit that mends it."""

import difflib
import re
from collections.abc import Iterator

from jinja2 import TemplateSyntaxError

from workbench.core.i18n import tr
from workbench.rendering.outcome import Fault
from workbench.rendering.sandbox.environment import Sandbox

_CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_OPENER = re.compile(r"\{[{%#]")
_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}", re.DOTALL)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w+)")
_PAIRED = ("if", "for", "macro", "call", "filter", "with", "block", "raw")
_TAGS = (*_PAIRED, *(f"end{tag}" for tag in _PAIRED), "elif", "else", "set", "endset", "include", "import", "from")
_LONGEST_REPAIRED = 50_000  # each candidate is compiled


def syntax_fault(sandbox: Sandbox, source: str, error: TemplateSyntaxError) -> Fault:
    if len(source) <= _LONGEST_REPAIRED:
        for fault in _candidates(sandbox, source, error):
            if _is_mended(sandbox, fault["repair"][1], error):
                return fault
        if unclosed := next(_unclosed_tags(source), None):
            return {"message": unclosed["message"], "line": unclosed["line"]}  # closing it would not be enough yet
    return {"message": _sentence(error.message or ""), "line": error.lineno}


def _is_mended(sandbox: Sandbox, repaired: str, error: TemplateSyntaxError) -> bool:
    try:
        sandbox.compile(sandbox.parse_exactly(repaired), raw=True)
    except TemplateSyntaxError as other:
        only_its_end_is_missing = "needs to be closed" in (other.message or "") and "end of template" in (
            other.message or ""
        )
        return other.message != error.message and (other.lineno > error.lineno or only_its_end_is_missing)
    return True


def _candidates(sandbox: Sandbox, source: str, error: TemplateSyntaxError) -> Iterator[Fault]:
    message = error.message or ""
    if unknown := re.search(r"No (filter|test) named '(\w+)'|unknown (tag) '(\w+)'", message):
        name = unknown[2] or unknown[4]
        known = {"filter": sandbox.filters, "test": sandbox.tests, None: _TAGS}[unknown[1]]
        for better in difflib.get_close_matches(name, known):
            yield {
                "message": tr("“{name}” is unknown. Did you mean “{better}”?", name=name, better=better),
                "line": error.lineno,
                "repair": (tr("Use {name}", name=better), _renamed(source, error.lineno, name, better)),
            }
    yield from _unclosed_tags(source)
    if needed := re.search(r"end of template.*needs to be closed is '(\w+)'", message):
        tag, end = needed[1], f"{{% end{needed[1]} %}}"
        yield {
            "message": tr("This “{tag}” has no {end}.", tag=tag, end=end),
            "line": _last_open(source, tag) or error.lineno,
            "repair": (tr("Add {end}", end=end), source + end),
        }
    yield from _as_plain_text(source, error)


def _openers(source: str) -> Iterator[tuple[re.Match[str], int, str]]:
    """Each opening mark outside raw sections, with its line and the rest of that line up to the next one."""
    masked = _RAW.sub(lambda raw: re.sub(r"[^\n]", " ", raw[0]), source)
    for opener in _OPENER.finditer(masked):
        rest = _OPENER.split(masked[opener.end() :].partition("\n")[0])[0].rstrip("\r")
        yield opener, source.count("\n", 0, opener.start()) + 1, rest


def _unclosed_tags(source: str) -> Iterator[Fault]:
    unclosed = [found for found in _openers(source) if _CLOSERS[found[0][0]] not in found[2] and found[2].strip()]
    for opener, line, rest in unclosed[:5]:
        if source.endswith("${#", 0, opener.end()):
            continue  # a shell's ${#name}, which is meant as text
        closer = _CLOSERS[opener[0]]
        half_closed = re.match(r"([^}]*?)\s*%?\}", rest)
        first_word = re.match(r"(\s*[\w.]+)", rest) if opener[0] == "{{" else None
        for body in filter(None, [half_closed, re.match(r"(.*?)\s*$", rest), first_word]):
            padding = " " if rest.startswith(" ") else ""
            repaired = source[: opener.end()] + body[1] + padding + closer + source[opener.end() + body.end() :]
            yield {
                "message": tr("This {opener} is not closed with {closer}.", opener=opener[0], closer=closer),
                "line": line,
                "repair": (tr("Close it"), repaired),
            }


def _as_plain_text(source: str, error: TemplateSyntaxError) -> Iterator[Fault]:
    before = [found for found in _openers(source) if found[1] <= error.lineno]
    for opener, line, rest in reversed(before[-5:]):
        if opener[0] == "{%" and rest.strip("-+ ").partition(" ")[0] in _TAGS:
            continue  # it is meant as a tag
        repaired = source[: opener.start()] + f'{{{{ "{opener[0]}" }}}}' + source[opener.end() :]
        empty = opener[0] == "{{" and rest.partition("}")[0].strip() == ""
        yield {
            "message": tr("A variable's name must follow {opener}.", opener=opener[0])
            if empty
            else _sentence(error.message or ""),
            "line": line,
            "repair": (tr("Send {opener} as text", opener=opener[0]), repaired),
        }


def _last_open(source: str, tag: str) -> int | None:
    open_lines: list[int] = []
    for statement in _STATEMENT.finditer(source):
        if statement[1] == tag:
            open_lines.append(source.count("\n", 0, statement.start()) + 1)
        elif statement[1] == f"end{tag}" and open_lines:
            open_lines.pop()
    return open_lines[-1] if open_lines else None


def _renamed(source: str, line: int, old: str, new: str) -> str:
    lines = source.split("\n")
    lines[line - 1] = re.sub(rf"((?:\||\{{%[-+]?|\bis|\bnot)\s*){old}\b", lambda found: found[1] + new, lines[line - 1])
    return "\n".join(lines)


def _sentence(message: str) -> str:
    """Jinja2's own message, with its terms as they are typed."""
    if message == "Missing end of comment tag":
        return tr("This {# starts a comment that never ends.")
    plain = message.replace("'end of print statement'", "}}").replace("'end of statement block'", "%}")
    plain = plain.replace("token ", "").rstrip(".")
    return plain[:1].upper() + plain[1:] + "."
