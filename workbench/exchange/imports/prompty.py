"""Prompty, versions 1 and 2."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import Headed, as_object, as_objects, as_string, is_data_file, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.handlebars import mustache_pieces
from workbench.exchange.imports.jinja import checked, jinja_pieces
from workbench.exchange.imports.models import add_model, connection_named
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.prompty_body import prompty_turns
from workbench.exchange.imports.tools import take_schema, take_tools

_REFERENCE = re.compile(r"\$\{(env|file):([^}]*)\}", re.IGNORECASE)
_ADDRESSES = ("connection", "api_key", "apiKey")  # never carried, so the files that they name are not read
_TYPES = {"float": "number", "int": "integer", "bool": "boolean", "list": "array", "dict": "object"}


def read_prompty(document: Headed, draft: Draft) -> None:
    head = _with_files(draft, document.head)
    draft.take_title(head)
    _take_model(draft, head.pop("model", None))
    inputs = _properties(head.pop("inputs", None) or _inner(head.pop("inputSchema", None)), "inputs")
    for name, declared in inputs.items():
        is_optional = declared.get("required") is False and _kind(declared) == "string"
        samples = (declared.get(each) for each in ("default", "example", "sample", "value"))
        draft.variables[name] = next((each for each in samples if each is not None), "" if is_optional else None)
    draft.variables |= as_object(_sample(draft, head.pop("sample", None)), "sample")
    for variable in _environment_in(draft.variables):
        draft.drop(tr("The environment variable {name} is not looked up, and stays as text.", name=variable))
    if outputs := _properties(head.pop("outputs", None) or _inner(head.pop("outputSchema", None)), "outputs"):
        _take_outputs(draft, outputs)
    for tool in as_objects(head.pop("tools", None), "tools"):
        _take_tool(draft, tool)
    engine = _engine(head.pop("template", None))
    draft.drop_fields({name: value for name, value in head.items() if name not in ("$schema", "kind")})
    if engine == "mustache":
        pieces = mustache_pieces(draft, document.body, document.line)
    else:
        pieces = checked(draft, jinja_pieces(document.body, document.line))
    kinds = {name: _kind(declared) for name, declared in inputs.items()}
    draft.turns = prompty_turns(draft, pieces, kinds)


def _with_files(draft: Draft, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: item if name in _ADDRESSES else _with_files(draft, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_files(draft, item) for item in value]
    found = _REFERENCE.fullmatch(value.strip()) if isinstance(value, str) else None
    return _companion(draft, found[2]) if found and found[1].lower() == "file" else value


def _companion(draft: Draft, name: str) -> Any:
    try:
        text = draft.companion_text(name)
        return parse_data(text, name) if is_data_file(name) else text
    except InputError as error:
        draft.drop(tr("A file that it names is left out: {cause}", cause=error.message))
        return None


def _sample(draft: Draft, sample: Any) -> Any:
    """Early files give just the file's name."""
    return _companion(draft, sample) if isinstance(sample, str) else sample


def _environment_in(values: dict[str, Any]) -> Iterator[str]:
    texts = (value for value in values.values() if isinstance(value, str))
    return (found[2].partition(":")[0] for text in texts if (found := _REFERENCE.fullmatch(text)))


def _take_model(draft: Draft, given: Any) -> None:
    model = {"id": given} if isinstance(given, str) else as_object(given, "model")
    first = as_object(model.pop("configuration", None), "model.configuration")
    names = [model.pop("id", None), *(first.pop(each, None) for each in ("azure_deployment", "name", "model"))]
    vendor = as_string(model.pop("provider", None) or first.pop("type", None), "provider")
    apis = [model.pop(each, None) for each in ("api", "apiType")]
    name = as_string(next(filter(None, names), None), "model.id")
    add_model(draft, name, connection_named(vendor), **({"mode": "raw"} if "completion" in apis else {}))
    if other := next((api for api in apis if api not in (None, "chat", "completion", "responses")), None):
        draft.drop(tr("The file is for the API “{name}”, but is imported as a chat.", name=other))
    for group in ("parameters", "options"):
        draft.params |= read_parameters(draft, as_object(model.pop(group, None), group), f"model.{group}")
    draft.drop_fields(first, "model.configuration")
    draft.drop_fields(model, "model")


def _inner(schema: Any) -> Any:
    return schema.get("properties") if isinstance(schema, dict) else schema


def _properties(given: Any, place: str) -> dict[str, dict[str, Any]]:
    """Version 2 lists them, version 1 has them by name, and either may give just a default."""
    if isinstance(given, list):
        return {as_string(each.get("name"), "name"): each for each in as_objects(given, place)}
    return {
        name: each if isinstance(each, dict) else {"default": each} for name, each in as_object(given, place).items()
    }


def _kind(declared: dict[str, Any]) -> str:
    kind = str(declared.get("kind") or declared.get("type") or "string")
    return _TYPES.get(kind, kind)


def _schema(declared: dict[str, Any]) -> dict[str, Any]:
    choices = [_schema(each) for each in as_objects(declared.get("anyOf") or declared.get("oneOf"), "anyOf")]
    schema: dict[str, Any] = {"type": [_kind(declared), "null"] if declared.get("nullable") else _kind(declared)}
    if choices:
        schema = {"anyOf": choices + ([{"type": "null"}] if declared.get("nullable") else [])}
    schema |= {"description": declared["description"]} if declared.get("description") else {}
    schema |= {"enum": values} if (values := declared.get("enumValues") or declared.get("enum")) else {}
    if isinstance(declared.get("items"), dict):
        schema["items"] = _schema(declared["items"])
    if declared.get("properties"):
        schema |= _object_schema(_properties(declared["properties"], "properties"))
    return schema


def _object_schema(properties: dict[str, dict[str, Any]]) -> dict[str, Any]:
    schema = {"type": "object", "properties": {name: _schema(declared) for name, declared in properties.items()}}
    required = [name for name, declared in properties.items() if declared.get("required") is True]
    return schema | ({"required": required} if required else {})


def _take_outputs(draft: Draft, outputs: dict[str, dict[str, Any]]) -> None:
    """In version 1 they only describe the answer, and have a `type` in place of a `kind`."""
    if any("kind" in declared for declared in outputs.values()):
        take_schema(draft, _object_schema(outputs) | {"additionalProperties": False})
    else:
        draft.drop_fields({"outputs": outputs})


def _take_tool(draft: Draft, tool: dict[str, Any]) -> None:
    parameters = tool.get("parameters")
    if isinstance(parameters, list) or (isinstance(parameters, dict) and "type" not in parameters):
        listed = parameters.get("properties", parameters) if isinstance(parameters, dict) else parameters
        tool["parameters"] = _object_schema(_properties(listed, "parameters"))
    take_tools(draft, [{"type": tool.pop("kind", "function"), **tool}])


def _engine(template: Any) -> str:
    if isinstance(template, dict):
        return _engine(template.get("format") or template.get("kind") or template.get("type"))
    name = as_string(template, "template") or "jinja2"
    if name not in ("jinja2", "mustache"):
        raise InputError(tr("The template format “{name}” is not supported.", name=name))
    return name
