"""Takes the part of an answer that a check looks at."""

import json
import re
import textwrap
from collections.abc import Awaitable, Callable
from decimal import Decimal, InvalidOperation
from functools import partial

from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.evaluation.checks.findings import UnfitError, quoted
from workbench.evaluation.checks.patterns import compiled, search
from workbench.evaluation.checks.runtime import CheckRuntime
from workbench.project.checks import Check, FilePart, RegexPart

Extractor = Callable[[Answer], Awaitable[str]]

_LONG_TEXT = 20_000
_FENCE = re.compile(r"(?<![`~])(`{3,}+|~{3,}+)[ \t]*+[^\s`]*+(?:[ \t][^\n`]{0,200})?\r?\n")
_ONE_LINE_FENCE = re.compile(r"```([^`\n]++)```")
# A hyphen after a word or a digit is no minus, and a comma groups only threes.
NUMBER = re.compile(
    r"(?:(?<![0-9A-Za-z)])[-+−][$€£¥]?)?"
    r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d{1,3}(?!\d))?"
)
_PLAIN_DIGITS = str.maketrans("−", "-", ",$€£¥")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[-\d"\[\]{tfn]')
_MOST_JSON_STARTS = 200


def extractor(runtime: CheckRuntime, check: Check) -> Extractor | None:
    if check.extract is None:
        return None
    if check.extract == "desk" or isinstance(check.extract, FilePart):
        return partial(_of_desk, check.extract.file if isinstance(check.extract, FilePart) else None)
    if not isinstance(check.extract, RegexPart):
        return partial(_take, runtime, {"code": _code, "number": _last_number, "json": _json}[check.extract])
    pattern = compiled(runtime, check.extract.regex)

    async def group(answer: Answer) -> str:
        found = await search(runtime, pattern, answer.text)
        parts = found[1:] or found
        part: str | None = next((part for part in parts if part is not None), None)
        if part is None:
            raise UnfitError(tr("nothing to extract: no match for {pattern}", pattern=quoted(pattern.pattern)))
        return part

    return group


def read_number(text: str) -> Decimal | None:
    """The number that is the whole text. Decimal, so that 0.3 is within 0.1 of 0.2."""
    text = text.strip().removesuffix(".")
    try:
        return Decimal(text.translate(_PLAIN_DIGITS)) if len(text) < 400 and NUMBER.fullmatch(text) else None
    except InvalidOperation:
        return None


async def _take(runtime: CheckRuntime, find: Callable[[str], str], answer: Answer) -> str:
    text = answer.text
    return find(text) if len(text) < _LONG_TEXT else await runtime.in_thread(find, text)


async def _of_desk(name: str | None, answer: Answer) -> str:
    files = answer.desk or {}
    if name is None and len(files) > 1:
        raise UnfitError(tr("the desk has several files ({names}), so the check must name one", names=listed(files)))
    if not files or (name is not None and name not in files):
        raise UnfitError(tr("the final desk has no file {name}", name=quoted(name)) if name else tr("there is no desk"))
    return files[name] if name else next(iter(files.values()))


def _code_block(text: str) -> str | None:
    """The first one. It may be left open, as when the closing fence is a stop text."""
    opening, inline = _FENCE.search(text), _ONE_LINE_FENCE.search(text)
    if inline and (not opening or opening.start() < inline.end()):
        return inline[1]
    if not opening:
        return None
    rest = text[opening.end() :]
    fence = rf"(?<![`~]){opening[1]}{opening[1][0]}*+[ \t]*+\r?$"
    closing = re.search(rf"^[ \t]*+{fence}", rest, re.MULTILINE) or re.search(fence, rest, re.MULTILINE)
    return textwrap.dedent(rest[: closing.start() if closing else None].replace("\r\n", "\n")).rstrip()


def _code(text: str) -> str:
    if not (code := _code_block(text)):
        raise UnfitError(tr("nothing to extract: the answer has no code block"))
    return code


def _last_number(text: str) -> str:
    if not (numbers := NUMBER.findall(text)):
        raise UnfitError(tr("nothing to extract: the answer has no number"))
    return str(numbers[-1]).translate(_PLAIN_DIGITS)


def _json(text: str) -> str:
    for place in (_code_block(text), text):
        if place and (found := _longest_json(place)):
            return found
    raise UnfitError(tr("nothing to extract: the answer has no complete JSON object or array"))


def _longest_json(text: str) -> str:
    """The longest, since prose has the likes of [1]. A part of a broken value is not taken for the whole."""
    decoder, longest, done = json.JSONDecoder(), "", 0
    for _ in range(_MOST_JSON_STARTS):
        if not (start := _JSON_START.search(text, done)):
            break
        try:
            done = decoder.raw_decode(text, start.start())[1]
            longest = max(longest, text[start.start() : done], key=len)
        except (ValueError, RecursionError):
            done = _end_of_brackets(text, start.start())
    return longest


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]').finditer(text, start):
        depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return len(text)
