"""promptfoo's tests, which become cases, and their assertions, which become checks."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from math import prod
from typing import Any

from pydantic import ValidationError

from workbench.cases.expected import assertion_fields, expected_check
from workbench.cases.files import read_table
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_list, as_object, as_objects, listed, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.jinja import constant, nunjucks_pieces
from workbench.exchange.imports.promptfoo_files import FILE, file_names, file_value, is_reference, with_files
from workbench.exchange.imports.promptfoo_prompts import nunjucks_template
from workbench.exchange.imports.template import Template
from workbench.project.cases import CHECKS, ID, CaseFile
from workbench.project.checks import Check
from workbench.project.validation import findings

_MOST_COMBINATIONS = 1000
Fields = dict[str, Any]


def read_tests(draft: Draft, config: Fields, histories: Collection[str]) -> None:
    """Takes its fields out of `config`."""
    default = config.pop("defaultTest", None)
    default = as_object(with_files(draft, default) if is_reference(default) else default, "defaultTest")
    reader = _Reader(draft, histories, as_object(config.pop("assertionTemplates", None), "assertionTemplates"))
    options = as_object(default.pop("options", None), "options")
    expands = not options.pop("disableVarExpansion", False)
    shared = reader.values(default.pop("vars", None))
    draft.checks = list(reader.checks(default.pop("assert", None)))
    draft.drop_fields(default | {f"options.{name}": value for name, value in options.items()}, "defaultTest")
    for test in (test for entry in listed(config.pop("tests", None)) for test in reader.tests(entry)):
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
        if name.lower().endswith((".json", ".yaml", ".yml")):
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
        checks = [*self.checks(test.pop("assert", None)), *self._cells(listed(test.pop("__cells", None)))]
        description = str(test.pop("description", None) or "").strip()
        self._draft.drop_fields(test | {f"options.{name}": value for name, value in options.items()}, "tests")
        lists = {name: value for name, value in (shared | values).items() if expands and _is_choice(value)}
        if prod(map(len, lists.values())) > _MOST_COMBINATIONS:
            raise InputError(tr("A test's lists make more than {most} combinations.", most=_MOST_COMBINATIONS))
        for number, choice in enumerate(product(*lists.values()), 1):
            case = values | dict(zip(lists, choice, strict=True)) | ({CHECKS: checks} if checks else {})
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

    def _cells(self, cells: list[Any]) -> Iterator[Fields]:
        for cell in cells:
            try:
                check = expected_check(str(cell)).given()
                is_template = isinstance(check.get("value"), str) and "{{" in check["value"]
                yield check | ({"engine": "jinja2", "value": self._templated(check["value"])} if is_template else {})
            except InputError as error:
                self._draft.drop(tr("A check is left out: {cause}", cause=error.message))

    def checks(self, given: Any) -> Iterator[Fields]:
        for entry in as_objects(with_files(self._draft, given) if is_reference(given) else given, "assert"):
            if "$ref" in entry:
                entry = as_object(self._templates.get(str(entry["$ref"]).rpartition("/")[2]), "assertionTemplates")
            if entry.get("type") == "assert-set" and "threshold" not in entry:
                yield from self.checks(as_list(entry.get("assert"), "assert"))
                continue
            try:
                yield Check.model_validate(self._check(entry)).given()
            except ValidationError as error:
                self._draft.drop(tr("A check is left out: {cause}", cause=findings(error)[0]))
            except InputError as error:
                self._draft.drop(tr("A check is left out: {cause}", cause=error.message))

    def _check(self, entry: Fields) -> Fields:
        kind, value = str(entry.get("type")), entry.get("value")
        if kind == "word-count" and isinstance(value, int | dict):
            bounds = value if isinstance(value, dict) else {"min": value, "max": value}
            return {"type": "length", "unit": "words", "min": bounds.get("min"), "max": bounds.get("max")}
        is_judged = kind.endswith("llm-rubric")
        settings = ("weight", "provider", *(["threshold", "rubricPrompt"] if is_judged else []))
        self._draft.drop_fields({name: entry.pop(name) for name in settings if name in entry}, "assert")
        if is_reference(value):
            entry["value"] = file_value(self._draft, str(value))
        fields = assertion_fields(entry)
        if "value" in fields and fields["type"] != "json-schema":
            fields["value"] = self._templated(fields["value"])
        return fields

    def _templated(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._templated(item) for item in value]
        return nunjucks_template(self._draft, value).source if isinstance(value, str) else value


def _row_test(row: Fields) -> Fields:
    test: Fields = {"vars": {}, "__cells": []}
    for column, cell in row.items():
        if re.fullmatch(r"__expected\d*", column.strip()):
            test["__cells"] += [cell] if str(cell).strip() else []
        elif column.startswith("__"):
            test[column.removeprefix("__")] = cell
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
