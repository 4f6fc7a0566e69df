"""YAML, read from the parser's events: no tag builds an object, and `no` or `1.10` stays the text it is."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from workbench.cases.structured import Placed, fill_from_objects, list_key
from workbench.cases.table import Table
from workbench.cases.values import exact_number
from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.core.i18n import tr
from workbench.core.jsontext import MOST_VALUES, VALUE_DEPTH, as_text, parse_number, too_many_values
from workbench.project.cases import CHECKS, CaseFile

_LITERALS = {"true": True, "false": False, "null": None}
_TAGS = ("str", "int", "float", "bool", "seq", "map")
_COST_OF_A_VALUE = 16  # in characters
# The parser copies its prefix into each tag, and compares each such directive with all before it.
_TAG_DIRECTIVE = re.compile(r"%TAG[ \t](?<![^\n\r\x85\u2028\u2029\ufeff].{5})")


class _Anchored(NamedTuple):
    value: Any
    size: int
    height: int


def _as_typed(text: str) -> Any:
    return _LITERALS.get(text, exact_number(text))


class _Builder:
    def __init__(self, table: Table, text: str, plain: Callable[[str], Any] = _as_typed) -> None:
        self._table, self._plain = table, plain
        if found := _TAG_DIRECTIVE.search(text):
            raise table.error(text.count("\n", 0, found.start()) + 1, tr("“%TAG” is not supported."))
        self._events = yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self._anchors: dict[str, _Anchored] = {}
        self._size = self._repeated = self._deepest = self._count = 0
        self.lines: dict[int, list[int]] = {}  # of the items of the outer lists, by the list's id

    def documents(self) -> Iterator[Placed]:
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    yield _line(event), self._value(event, 0)
        except (yaml.YAMLError, UnicodeError) as error:  # a tag's escapes can spell half a character
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or getattr(error, "reason", "")
            raise self._table.error(mark and mark.line + 1, tr("Not valid YAML: {cause}.", cause=cause)) from None

    def _value(self, event: Any, depth: int) -> Any:
        self._count += 1
        if self._count > MOST_VALUES:
            raise self._table.error(None, too_many_values())
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        size, deepest, self._deepest = self._size, self._deepest, 0
        self._reach(event, depth)
        self._size += _COST_OF_A_VALUE
        if event.tag not in (None, "!") and event.tag.rpartition(":")[2] not in _TAGS:
            raise self._table.error(_line(event), tr("The tag “{name}” is not supported.", name=event.tag))
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            is_plain = not event.style and not event.tag
            value = self._plain(event.value) if is_plain else event.value
        else:
            value = self._list(depth) if isinstance(event, yaml.SequenceStartEvent) else self._object(depth)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, self._size - size, self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            raise self._table.error(_line(event), tr("No anchor “{name}” is complete before here.", name=event.anchor))
        self._reach(event, depth + anchored.height)
        self._size += anchored.size
        self._repeated += anchored.size
        if self._repeated > MAX_FILE_BYTES:
            cause = tr("Its aliases repeat more than the limit of {mb} MB.", mb=MAX_FILE_BYTES >> 20)
            raise self._table.error(_line(event), cause)
        return anchored.value

    def _reach(self, event: Any, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > VALUE_DEPTH:
            raise self._table.error(_line(event), tr("It is nested more than {depth} levels deep.", depth=VALUE_DEPTH))

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _list(self, depth: int) -> list[Any]:
        placed = [(_line(event), self._value(event, depth + 1)) for event in self._members()]
        items = [value for _, value in placed]
        if depth < 2:
            self.lines[id(items)] = [line for line, _ in placed]
        return items

    def _object(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._members():
            self._count -= 1  # as in JSON, a key is no value
            key, value = as_text(self._value(event, depth + 1)), self._value(next(self._events), depth + 1)
            bases = value if isinstance(value, list) else [value]
            if isinstance(event, yaml.CollectionStartEvent):
                raise self._table.error(_line(event), tr("Put quotes around a text that starts with a brace."))
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                for base in reversed(bases):
                    merged |= base
            elif key in own:
                cause = tr("The key “{key}” occurs twice in one object, so one value would be lost.", key=key)
                raise self._table.error(_line(event), cause)
            else:
                own[key] = value
        return merged | own


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def yaml_documents(name: str, text: str, plain: Callable[[str], Any]) -> list[Any]:
    """Any YAML file as data. `plain` gives the value of a scalar without quotes."""
    return [document for _, document in _Builder(Table(CaseFile(file=name)), text, plain).documents()]


def read_yaml(table: Table, text: str, known: Collection[str]) -> None:
    builder = _Builder(table, text)
    documents = [(line, document) for line, document in builder.documents() if document != ""]
    if not documents:
        raise table.error(None, tr("It is empty."))
    items: list[Placed] = []
    for line, document in documents:
        if isinstance(document, dict) and (key := list_key(table, document, known)):
            document = document[key]
        if isinstance(document, list):
            items += zip(builder.lines.get(id(document), [line] * len(document)), document, strict=False)
        else:
            items.append((line, document))
    for _, item in items:
        for check in _checks_of(item):
            _read_settings(check)
    fill_from_objects(table, items)
    for record in table.records:  # as in a CSV file, a value is text until the project's own says otherwise
        scalars = {name: value for name, value in record.fields.items() if isinstance(value, int | float)}
        record.fields.update({name: as_text(value) for name, value in scalars.items()})


def _checks_of(item: Any) -> list[dict[str, Any]]:
    checks = item.get(CHECKS, item.get("assert")) if isinstance(item, dict) else None
    return [check for check in (checks if isinstance(checks, list) else [checks]) if isinstance(check, dict)]


def _read_settings(check: dict[str, Any]) -> None:
    """A check's settings are never text, so here `0.80` is a number and `True` is true."""
    for name, value in check.items():
        if isinstance(value, str) and name in ("threshold", "tolerance", "min", "max"):
            with suppress(InputError):
                check[name] = parse_number(value)
        elif isinstance(value, str) and name in ("not", "ignore_case"):
            check[name] = {"true": True, "yes": True, "false": False, "no": False}.get(value.lower(), value)
