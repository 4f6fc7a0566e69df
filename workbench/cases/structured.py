"""JSON, JSON Lines and YAML: lists of objects, promptfoo's tests among them."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from workbench.cases.expected import assertion_fields
from workbench.cases.table import Record, Table
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, check_value_count, member_starts, parse_json
from workbench.core.phrases import listed
from workbench.project.cases import CHECKS, fold

LIST_KEYS = ("cases", "tests", "data", "examples", "rows", "items", "records")
_PROMPTFOO_KEYS = {"vars", "assert", "description", "metadata"}

Placed = tuple[int, Any]  # a line, and the value that starts on it


def read_json(table: Table, text: str, known: Collection[str]) -> None:
    """Takes one list as well as one object a line, whichever the file's name promises."""
    try:
        check_value_count(text)
    except InputError as error:
        raise table.error(None, error.message) from None
    first, _, rest = text.lstrip().partition("\n")
    if rest.strip() and _is_object(first.lstrip("\ufeff")):
        table.check_lines(text)
        lines = ((number, line.lstrip("\ufeff")) for number, line in enumerate(text.split("\n"), 1) if line.strip())
        fill_from_objects(table, ((number, _parsed(table, line, number)) for number, line in lines))
        return
    whole = _parsed(table, text, None)
    start = len(text) - len(text.lstrip())
    if isinstance(whole, dict) and (key := list_key(table, whole, known)):
        starts = list(member_starts(text, start))
        whole, start = whole[key], starts[list(whole).index(key) * 2 + 1]
    items, starts = (whole, list(member_starts(text, start))) if isinstance(whole, list) else ([whole], [start])
    fill_from_objects(table, zip(_lines(text, starts), items, strict=True))


def list_key(table: Table, document: dict[str, Any], known: Collection[str]) -> str | None:
    """Under which key an object holds the cases, unless it is a case itself."""
    if _is_promptfoo(document):
        return None
    if isinstance(tests := document.get("tests"), str) and tests.startswith("file://"):
        raise table.error(None, tr("Its tests are in {name}. Use that file.", name=tests.removeprefix("file://")))
    lists = [key for key, value in document.items() if isinstance(value, list) and key != CHECKS]
    key = next((key for key in LIST_KEYS if key in lists), lists[0] if len(lists) == len(document) == 1 else None)
    if key is None or (_names_any(document, known) and not any(_names_any(item, known) for item in document[key])):
        if _holds_columns(document):
            cause = tr('It seems to hold columns. Write a list with one object for each case: [{"input": "Hello"}].')
            raise table.error(None, cause)
        return None
    if others := [name for name in document if name != key]:
        note = tr("Only “{key}” was read from {name}, not: {others}.")
        table.notes.append(note.format(key=key, name=table.name, others=listed(others)))
    return key


def _names_any(item: Any, known: Collection[str]) -> bool:
    return isinstance(item, dict) and (_is_promptfoo(item) or any(fold(name) in known for name in item))


def _holds_columns(document: dict[str, Any]) -> bool:
    """As pandas writes a table unless it is told otherwise."""
    lengths = {len(value) if isinstance(value, list | dict) else 0 for value in document.values()}
    return len(lengths) == 1 and min(lengths) > 1


def fill_from_objects(table: Table, items: Iterable[Placed]) -> None:
    headers: dict[str, str] = {}  # each to itself, so that all records share one string
    for line, item in items:
        if item in (None, "", {}):  # like an empty row
            continue
        if not isinstance(item, dict):
            raise table.error(line, tr('A case must be an object of names and values, such as {"input": "Hello"}.'))
        try:
            fields = _from_promptfoo(item) if _is_promptfoo(item) else item
        except InputError as error:
            raise table.error(line, error.message) from None
        if new := [name for name in fields if name not in headers]:
            table.check_columns(line, len(headers) + len(new), new)
        table.add(Record(line, {headers.setdefault(name, name): value for name, value in fields.items()}))
    table.headers = list(headers)


def _is_promptfoo(item: dict[str, Any]) -> bool:
    return isinstance(item.get("vars"), dict) or isinstance(item.get("assert"), list)


def _from_promptfoo(test: dict[str, Any]) -> dict[str, Any]:
    if others := sorted(test.keys() - _PROMPTFOO_KEYS):
        raise InputError(tr("promptfoo's “{name}” is not supported in a test.", name=others[0]))
    values, assertions = test.get("vars") or {}, test.get("assert") or []
    if not isinstance(values, dict) or not isinstance(assertions, list):
        raise InputError(tr("“vars” must be an object, and “assert” a list."))
    for name, value in values.items():
        if isinstance(value, str) and value.startswith("file://"):
            raise InputError(tr("“{name}” names a file, which a case cannot do. Write the value itself.", name=name))
    return values | ({CHECKS: [assertion_fields(entry) for entry in assertions]} if assertions else {})


def _is_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _parsed(table: Table, text: str, line: int | None) -> Any:
    try:
        return parse_json(text, deepest=VALUE_DEPTH, first_line=line or 1)
    except InputError as error:
        names_line = isinstance(error.__context__, json.JSONDecodeError)
        raise table.error(None if names_line else line, error.message) from None


def _lines(text: str, starts: Iterable[int]) -> Iterator[int]:
    line, last = 1, 0
    for at in starts:
        line, last = line + text.count("\n", last, at), at
        yield line
