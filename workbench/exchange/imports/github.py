"""The `.prompt.yml` files of GitHub Models."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_objects, as_string, is_empty, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.messages import turns_of
from workbench.exchange.imports.models import add_model
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.template import Template, with_fields
from workbench.exchange.imports.tools import take_response_format, take_schema

_FIELD = re.compile(r"\{\{[ \t]*(\w[\w-]*)[ \t]*\}\}")
_STRING_CHECKS = {"contains": "contains", "equals": "equals", "startsWith": "starts-with", "endsWith": "regex"}


def read_github(document: Any, draft: Draft) -> None:
    def translate(text: str) -> Template:
        return with_fields(text, _FIELD, draft.variable)

    fields = dict(document)
    draft.take_title(fields)
    add_model(draft, as_string(fields.pop("model", None), "model"))
    given = as_object(fields.pop("modelParameters", None), "modelParameters")
    draft.params = read_parameters(draft, given, "modelParameters")
    response_format = fields.pop("responseFormat", None)
    if schema := fields.pop("jsonSchema", None):
        schema = parse_data(schema, "jsonSchema") if isinstance(schema, str) else schema
        take_schema(draft, schema.get("schema", schema) if isinstance(schema, dict) else schema)
    else:
        take_response_format(draft, response_format)
    draft.turns = turns_of(draft, as_objects(fields.pop("messages", None), "messages"), translate)
    draft.cases = as_objects(fields.pop("testData", None), "testData")
    for name in dict.fromkeys(name for case in draft.cases for name, value in case.items() if value is not None):
        for case in (case for case in draft.cases if case.get(name) is None):
            case[name] = ""
            draft.drop(tr("“{name}” is empty in the cases that had no value for it.", name=name))
    for evaluator in as_objects(fields.pop("evaluators", None), "evaluators"):
        name = as_string(evaluator.get("name"), "name")
        checks = list(_string_checks(draft, as_object(evaluator.get("string"), "string")))
        draft.checks += [check | ({"name": name} if name else {}) for check in checks]
        if not checks:
            cause = tr("The evaluator “{name}” is left out. A “rubric” or “similar” check can take its place.")
            draft.drop(cause.format(name=name or evaluator.get("uses", "")))
    draft.drop_fields(fields)


def _string_checks(draft: Draft, tests: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """GitHub ignores case in all but `equals`."""
    draft.drop_fields({name: value for name, value in tests.items() if name not in _STRING_CHECKS}, "string")
    for test, kind in _STRING_CHECKS.items():
        if is_empty(tests.get(test)):
            continue
        value = with_fields(as_string(tests[test], test), _FIELD, draft.variable)
        if kind == "regex" and value.literal is None:
            draft.drop(tr("“endsWith” with a variable is checked as “contains”."))
            kind = "contains"
        elif kind == "regex":
            value = Template.of(re.escape(value.literal or "") + r"\s*\Z")
        yield {"type": kind, "value": value.source, "ignore_case": test != "equals"}
