"""Splits a pasted command into its words. Nothing is run, and variables stay as they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr

_PART = re.compile(
    r"""(?P<gap>[ \t\xa0]+|[\\`^][ \t]*\n)
    |(?P<here><<-?[ \t]*(?P<quote>['"\\]?)(?P<end>\w+)['"]?)
    |(?P<stop>[\n;|&]|"?\$\((?=\s*curl\b)|\)"?(?=[ \t]*[\n;|&]))
    |\$'(?P<ansi>(?:[^'\\]|\\.)*+)'
    |'(?P<single>[^']*+)'
    |"(?P<double>(?:[^"\\]|\\.)*+)"
    |\\(?P<escaped>.)
    |(?P<bare>[^\s'"\\;|&<$`^)]+|[^'"])""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"(?<!\\)\$(?:[A-Za-z_]\w*|\{\w+\})", re.ASCII)
_ANSI_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|([0-7]{1,3})|(.))", re.DOTALL)
_ANSI_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


class Command(NamedTuple):
    words: list[str]
    given: str | None  # its here-document
    variables: set[str]  # those that a shell would fill in


def commands(script: str) -> Iterator[Command]:
    if re.search(r'curl(?:\.exe)? +\^"| \^\n', script):  # as browsers write it for cmd.exe
        script = re.sub(r"\^(.)", r"\1", script.replace("^\n\n", "\0").replace("^\n", " ")).replace("\0", "\n")
    words: list[str] = []
    variables: set[str] = set()
    at, is_in_word, here = 0, False, None
    script += "\n"
    while at < len(script):
        if script[at] == "#" and not is_in_word:
            at = script.index("\n", at)
        part = _PART.match(script, at)
        if part is None:
            line = script.count("\n", 0, at) + 1
            raise InputError(tr("The quote that opens in line {line} is never closed.", line=line))
        at = part.end()
        if part["here"]:
            here = part
        elif part["stop"] and not (part["stop"] == "&" and is_in_word and script[at].isalnum()):
            given = None
            if here and part["stop"] == "\n":
                given, end = _here_document(script, at, here)
                variables.update(() if here["quote"] else _VARIABLE.findall(script, at, end))
                at, here = end, None
            if not here:
                yield Command(words, given, variables)
                words, variables = [], set()
        elif not part["gap"]:
            if part["double"]:
                variables.update(_VARIABLE.findall(part["double"]))
            elif part["bare"] and (named := _VARIABLE.match(script, part.start())):
                variables.add(named[0])
            words += [] if is_in_word else [""]
            words[-1] += _unquoted(part)
            is_in_word = True
            continue
        is_in_word = False


def _here_document(script: str, start: int, opening: re.Match[str]) -> tuple[str, int]:
    end = re.compile(rf"^[ \t]*{opening['end']}[ \t]*$", re.MULTILINE).search(script, start)
    text = script[start : end.start() if end else None]
    return text if opening["quote"] else _unescaped(text, "$`\\"), end.end() if end else len(script)


def _unescaped(text: str, special: str) -> str:
    return re.sub(r"\\(.)", lambda c: "" if c[1] == "\n" else c[1] if c[1] in special else c[0], text, flags=re.DOTALL)


def _unquoted(part: re.Match[str]) -> str:
    if part["ansi"] is not None:
        text = _ANSI_ESCAPE.sub(_ansi_character, part["ansi"])
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if part["double"] is not None:
        return _unescaped(part["double"], '$`\\"')
    return part["single"] if part["single"] is not None else part["escaped"] or part[0]


def _ansi_character(found: re.Match[str]) -> str:
    if found[4] is not None:
        return _ANSI_LETTERS.get(found[4], found[0])
    return chr(int(found[3], 8) if found[3] else int(found[1] or found[2], 16))
