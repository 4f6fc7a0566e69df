"""JSON as text: strict reading with errors that name the place, and writing that loses nothing."""

import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from workbench.core.errors import InputError
from workbench.core.i18n import tr

MAX_DEPTH = 100
VALUE_DEPTH = MAX_DEPTH - 10  # for a value that will be saved inside a project
MOST_VALUES = 2_000_000  # in one file

_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")


def parse_json(text: str, *, deepest: int = MAX_DEPTH, first_line: int = 1) -> Any:
    """Refuses what would be lost or changed by reading it, such as a key that occurs twice."""
    if not text.strip():
        raise InputError(tr("It is empty."))
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_refuse_number, parse_float=_finite)
    except json.JSONDecodeError as error:
        raise InputError(_explain(error, first_line)) from None
    except RecursionError:
        raise _too_deep(deepest) from None
    except InputError:
        raise
    except ValueError:
        cause = tr("It holds a number with more than the limit of {most:,} digits.", most=sys.get_int_max_str_digits())
        raise InputError(cause) from None
    _check_depth(value, deepest)
    return value


def check_value_count(text: str) -> None:
    """For a file, before it is parsed: a value of two bytes may take a hundred in memory."""
    if _most_values(text) > MOST_VALUES and _most_values(_STRING.sub("0", text)) > MOST_VALUES:
        raise InputError(too_many_values())


def too_many_values() -> str:
    return tr("It holds more than the limit of {most:,} values.", most=MOST_VALUES)


def _most_values(text: str) -> int:
    """Each value in a list or an object follows its opening bracket or a comma."""
    return text.count(",") + text.count("[") + text.count("{") - text.count("[]") - text.count("{}")


def parse_number(text: str) -> int | float:
    if not re.fullmatch(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", text := text.strip()):
        raise InputError(tr("This is not a number. Write it like 12 or 0.5."))
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def format_json(value: Any, indent: int | None = 2) -> str:
    """Readable JSON that always encodes as UTF-8: half an emoji stays an escape."""
    return json.dumps(value, ensure_ascii=False, indent=indent).encode(errors="backslashreplace").decode()


def as_text(value: Any) -> str:
    """A text as it is, and any other value as JSON on one line."""
    return value if isinstance(value, str) else format_json(value, indent=None)


def line_of(text: str, path: Sequence[str | int]) -> int:
    """The line on which the value at `path` starts in valid JSON, or that of its nearest ancestor."""
    at = _skip(text, 0)
    for step in path:
        at = _find_member(text, at, step) or at
    return text.count("\n", 0, at) + 1


def member_starts(text: str, opening: int) -> Iterator[int]:
    """Where the members of the valid list at `opening` start; in an object, keys and values in turn."""
    decoder, at = json.JSONDecoder(), _skip(text, opening + 1)
    while text[at] not in "]}":
        yield at
        at = _skip(text, decoder.raw_decode(text, at)[1])


def _find_member(text: str, opening: int, wanted: str | int) -> int | None:
    starts = member_starts(text, opening)
    if text[opening] == "[":
        return next((at for index, at in enumerate(starts) if index == wanted), None)
    if text[opening] == "{":
        pairs = zip(starts, starts, strict=True)
        return next((at for key, at in pairs if json.JSONDecoder().raw_decode(text, key)[0] == wanted), None)
    return None


def _skip(text: str, at: int) -> int:
    match = _PUNCTUATION.match(text, at)
    return match.end() if match else at


def _explain(error: json.JSONDecodeError, first_line: int) -> str:
    if marker := _CONFLICT_MARKER.search(error.doc):
        line = error.doc.count("\n", 0, marker.start()) + first_line
        return tr("Line {line} starts an unresolved merge conflict.", line=line)
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        cause = tr("it ends too early")
    elif re.match(r",\s*[\]}]", rest) or (before.endswith(",") and rest[0] in "]}"):
        cause = tr("JSON allows no comma before a closing bracket")
    elif rest.startswith(("//", "/*", "#")):
        cause = tr("JSON allows no comments")
    elif rest.startswith("```"):
        cause = tr("JSON allows no Markdown code fence around it")
    elif rest[0] in "'“”‘’":
        cause = tr("JSON needs straight double quotes")
    else:
        cause = _in_plain_words(error.msg.removesuffix(" at"))
    line = first_line + error.lineno - 1
    return tr("Not valid JSON at line {line}, column {column}: {cause}.", line=line, column=error.colno, cause=cause)


def _in_plain_words(complaint: str) -> str:
    """Of Python's JSON reader."""
    backslash = tr("a backslash in a text must be written twice")
    return {
        "Expecting value": tr("a value must come here, and a text needs double quotes"),
        "Expecting property name enclosed in double quotes": tr("a name in double quotes must come here"),
        "Expecting ',' delimiter": tr("a comma or a closing bracket is missing"),
        "Expecting ':' delimiter": tr("a colon is missing"),
        "Extra data": tr("more follows after its end"),
        "Invalid control character": tr("a line break or a tab in a text must be written as \\n or \\t"),
        "Invalid \\escape": backslash,
        "Invalid \\uXXXX escape": backslash,
    }.get(complaint, complaint)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise InputError(tr("The key “{key}” occurs twice in one object, so one value would be lost.", key=key))
        members[key] = value
    return members


def _refuse_number(literal: str) -> NoReturn:
    raise InputError(tr("{literal} is not a number that JSON can hold.", literal=literal))


def _finite(literal: str) -> float:
    number = float(literal)
    return number if math.isfinite(number) else _refuse_number(literal)


def _check_depth(value: Any, deepest: int) -> None:
    level = [value]
    for _ in range(deepest):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        level = [member for members in containers for member in members if isinstance(member, dict | list)]
        if not level:
            return
    raise _too_deep(deepest)


def _too_deep(deepest: int) -> InputError:
    return InputError(tr("It is nested more than {depth} levels deep.", depth=deepest))
