"""Dotprompt, the `.prompt` files of Genkit."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.dialogue import split_dialogue
from workbench.exchange.imports.documents import Headed, as_object, as_string
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.handlebars import handlebars_items
from workbench.exchange.imports.models import add_model
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.picoschema import json_schema, optional_texts
from workbench.exchange.imports.tools import take_response_format, take_schema, take_tools


def read_dotprompt(document: Headed, draft: Draft) -> None:
    head = dict(document.head)
    draft.take_title(head)
    add_model(draft, as_string(head.pop("model", None), "model"))
    draft.params = read_parameters(draft, as_object(head.pop("config", None), "config"), "config")
    inputs = as_object(head.pop("input", None), "input")
    draft.variables = dict.fromkeys(optional_texts(inputs.pop("schema", None)), "")
    draft.variables |= as_object(inputs.pop("default", None), "input.default")
    draft.drop_fields(inputs, "input")
    _take_output(draft, as_object(head.pop("output", None), "output"))
    take_tools(draft, head.pop("toolDefs", None))
    defined = [tool["name"] for tool in draft.tools]
    named = head.pop("tools", None)
    take_tools(draft, [tool for tool in named if tool not in defined] if isinstance(named, list) else named)
    draft.drop_fields(head)
    skipped = len(document.body) - len(document.body.lstrip())
    items = handlebars_items(draft, document.body.strip(), document.line + document.body.count("\n", 0, skipped))
    draft.turns = split_dialogue(draft, items, "user")


def _take_output(draft: Draft, output: dict[str, Any]) -> None:
    kind = output.pop("format", None)
    if schema := output.pop("schema", None):
        try:
            take_schema(draft, json_schema(schema))
        except InputError as error:
            draft.drop(tr("The output schema is left out: {cause}", cause=error.message))
    else:
        take_response_format(draft, kind)
    draft.drop_fields(output, "output")
