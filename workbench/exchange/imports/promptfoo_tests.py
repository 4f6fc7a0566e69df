"""promptfoo's tests, which become cases."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from math import prod
from typing import Any

from workbench.cases.files import read_table
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_objects, is_data_file, listed, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.jinja import constant, nunjucks_pieces
from workbench.exchange.imports.promptfoo_checks import assertion_checks, cell_checks
from workbench.exchange.imports.promptfoo_files import FILE, file_names, is_reference, with_files
from workbench.exchange.imports.template import Template
from workbench.project.cases import CHECKS, ID, MUST_PASS, TAGS, CaseFile

_MOST_COMBINATIONS = 1000
Fields = dict[str, Any]


def read_tests(draft: Draft, config: Fields, histories: Collection[str]) -> None:
    """Takes its fields out of `config`."""
    default = config.pop("defaultTest", None)
    default = as_object(with_files(draft, default) if is_reference(default) else default, "defaultTest")
    templates = as_object(config.pop("assertionTemplates", None), "assertionTemplates")
    reader = _Reader(draft, histories, templates)
    options = as_object(default.pop("options", None), "options")
    expands = not options.pop("disableVarExpansion", False)
    shared = reader.values(default.pop("vars", None))
    draft.checks = list(assertion_checks(draft, default.pop("assert", None), templates))
    draft.drop_fields(default | {f"options.{name}": value for name, value in options.items()}, "defaultTest")
    entries = listed(config.pop("tests", None)) or ([{}] if expands and any(map(_is_choice, shared.values())) else [])
    for test in (test for entry in entries for test in reader.tests(entry)):
        draft.cases += reader.cases(test, shared, expands=expands)
    # What only some tests set, the others take from `defaultTest` or leave empty.
    names = {name: value for case in draft.cases for name, value in case.items() if not name.startswith("__")}
    for case in draft.cases:
        case |= {
            name: shared.get(name, [] if isinstance(names[name], list) else "") for name in names if name not in case
        }
    draft.variables |= {name: value for name, value in shared.items() if name not in names}
    ids = [case.get(ID) for case in draft.cases]
    if len(set(filter(None, ids))) < sum(map(bool, ids)):
        draft.cases = [{name: value for name, value in case.items() if name != ID} for case in draft.cases]
        draft.drop(tr("The tests' descriptions are left out, as they do not tell the cases apart."))


class _Reader:
    def __init__(self, draft: Draft, histories: Collection[str], templates: Fields) -> None:
        self._draft, self._histories, self._templates = draft, histories, templates

    def tests(self, entry: Any) -> list[Fields]:
        if isinstance(entry, dict) and "path" not in entry:
            return [dict(entry)]
        try:
            names = file_names(self._draft, str(entry["path"] if isinstance(entry, dict) else entry))
            return [test for name in names for test in self._tests_in(name)]
        except InputError as error:
            self._draft.drop(tr("Tests are left out: {cause}", cause=error.message))
            return []

    def _tests_in(self, name: str) -> list[Fields]:
        if is_data_file(name):
            tests = as_objects(listed(parse_data(self._draft.companion_text(name), name)), name)
        elif name.lower().endswith(".jsonl"):
            lines = filter(str.strip, self._draft.companion_text(name).split("\n"))
            tests = as_objects([parse_data(line, name) for line in lines], name)
        else:
            file, _, sheet = name.partition("#")
            table = Table(CaseFile(file=file, sheet=sheet or None))
            read_table(table, self._draft.companion_bytes(file), ())
            self._draft.dropped += table.notes
            return [_row_test(record.fields) for record in table.records]
        return [test if test.keys() & {"vars", "assert"} else {"vars": test} for test in tests]

    def cases(self, test: Fields, shared: Fields, *, expands: bool) -> Iterator[Fields]:
        options = as_object(test.pop("options", None), "options")
        expands = expands and not options.pop("disableVarExpansion", False)
        values = self.values(test.pop("vars", None))
        checks = list(assertion_checks(self._draft, test.pop("assert", None), self._templates))
        checks += cell_checks(self._draft, listed(test.pop("__cells", None)))
        metadata = as_object(test.pop("metadata", None), "metadata")
        own = {CHECKS: checks, TAGS: metadata.pop("tags", None), MUST_PASS: metadata.pop("must_pass", None)}
        self._draft.drop_fields(metadata, "tests.metadata")
        description = str(test.pop("description", None) or "").strip()
        self._draft.drop_fields(test | {f"options.{name}": value for name, value in options.items()}, "tests")
        lists = {name: value for name, value in (shared | values).items() if expands and _is_choice(value)}
        if prod(map(len, lists.values())) > _MOST_COMBINATIONS:
            raise InputError(tr("A test's lists make more than {most} combinations.", most=_MOST_COMBINATIONS))
        for number, choice in enumerate(product(*lists.values()), 1):
            case = values | dict(zip(lists, choice, strict=True)) | {name: each for name, each in own.items() if each}
            yield ({ID: f"{description} ({number})" if lists else description} if description else {}) | case

    def values(self, given: Any) -> Fields:
        given = FILE + given.removeprefix(FILE) if isinstance(given, str) else given
        values = as_object(with_files(self._draft, given), "vars")
        return {
            self._draft.variable(name) if name.startswith("__") else name: self._value(name, value)
            for name, value in values.items()
            if value is not None
        }

    def _value(self, name: str, value: Any) -> Any:
        if name in self._histories and isinstance(value, list):
            return [message for turn in value for message in _messages(turn)]
        if not (isinstance(value, str) and re.search(r"\{[{%#]", value)):
            return value
        try:
            literal = Template.of(*map(constant, nunjucks_pieces(value))).literal
        except InputError:
            return value
        if literal is None:
            self._draft.drop(tr("The tags in a value of “{name}” stay as text: values are not templates.", name=name))
        return value if literal is None else literal


def _row_test(row: Fields) -> Fields:
    test: Fields = {"vars": {}, "__cells": []}
    for column, cell in row.items():
        if re.fullmatch(r"__expected\d*", column.strip()):
            test["__cells"] += [cell] if str(cell).strip() else []
        elif column.startswith("__"):
            test["description" if column == "__description" else column] = cell
        else:
            test["vars"][column.strip()] = cell
    return test


def _is_choice(value: Any) -> bool:
    """promptfoo runs a test once for each text of a list."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], str)


def _messages(turn: Any) -> list[Any]:
    """Its examples write a message as `{user: text}`."""
    if isinstance(turn, dict) and "role" not in turn:
        return [{"role": role, "content": content} for role, content in turn.items()]
    return [turn]
