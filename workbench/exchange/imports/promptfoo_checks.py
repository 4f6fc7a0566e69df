"""promptfoo's assertions as checks. One that is code is listed, never run."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from workbench.cases.expected import assertion_fields, expected_check
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_objects
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.promptfoo_files import file_value, is_reference, with_files
from workbench.exchange.imports.promptfoo_prompts import nunjucks_template
from workbench.project.checks import Check
from workbench.project.validation import findings

Fields = dict[str, Any]

# What our checks do to an answer anyway, apart from its case.
_EVENS_OUT = re.compile(
    r'(?:output|\(typeof output === "string" \? output : output\.content \?\? ""\))'
    r'(?:\.(?:trim|trimStart|trimEnd|normalize|toLowerCase|toUpperCase)\(\)|\.replaceAll\("\\r\\n", "\\n"\))*;?'
)


def assertion_checks(draft: Draft, given: Any, templates: Fields) -> Iterator[Fields]:
    for entry in as_objects(with_files(draft, given) if is_reference(given) else given, "assert"):
        if "$ref" in entry:
            entry = as_object(templates.get(str(entry["$ref"]).rpartition("/")[2]), "assertionTemplates")
        if entry.get("type") == "assert-set" and "threshold" not in entry:
            yield from assertion_checks(draft, as_objects(entry.get("assert"), "assert"), templates)
            continue
        try:
            yield Check.model_validate(_fields(draft, entry)).given()
        except ValidationError as error:
            draft.drop(tr("A check is left out: {cause}", cause=findings(error)[0]))
        except InputError as error:
            draft.drop(tr("A check is left out: {cause}", cause=error.message))


def cell_checks(draft: Draft, cells: list[Any]) -> Iterator[Fields]:
    """For the `__expected` cells of a table."""
    for cell in cells:
        try:
            check = expected_check(str(cell)).given()
            check.pop("engine", None)
            yield _with_templates(draft, check)
        except InputError as error:
            draft.drop(tr("A check is left out: {cause}", cause=error.message))


def _fields(draft: Draft, entry: Fields) -> Fields:
    kind, value, transform = str(entry.get("type")), entry.get("value"), str(entry.get("transform"))
    if evens_out := _EVENS_OUT.fullmatch(transform.strip()):
        del entry["transform"]
    if kind == "word-count" and isinstance(value, int | dict):
        bounds = value if isinstance(value, dict) else {"min": value, "max": value}
        return {"type": "length", "unit": "words", "min": bounds.get("min"), "max": bounds.get("max")}
    settings = ("weight", "provider", *(["threshold", "rubricPrompt"] if kind.endswith("llm-rubric") else []))
    draft.drop_fields({name: entry.pop(name) for name in settings if name in entry}, "assert")
    if is_reference(value):
        entry["value"] = file_value(draft, str(value))
    fields = _with_templates(draft, assertion_fields(entry))
    is_caseless = evens_out and "Case()" in transform and not fields["type"].startswith("icontains")
    return fields | ({"ignore_case": True} if is_caseless else {})


def _with_templates(draft: Draft, check: Fields) -> Fields:
    def translated(value: Any) -> Any:
        if isinstance(value, list):
            return [translated(item) for item in value]
        return nunjucks_template(draft, value).source if isinstance(value, str) else value

    return check | (
        {"value": translated(check["value"])} if "value" in check and check["type"] != "json-schema" else {}
    )
