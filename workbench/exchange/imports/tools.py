"""Tool definitions and output schemas, in each vendor's wrapping."""

from typing import Any

from pydantic import ValidationError

from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_objects, is_empty, listed
from workbench.exchange.imports.draft import Draft
from workbench.project.tools import Tool
from workbench.project.validation import findings

_SCHEMA_NAMES = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_TYPES = ("OBJECT", "ARRAY", "STRING", "NUMBER", "INTEGER", "BOOLEAN", "NULL")


def take_tools(draft: Draft, given: Any) -> None:
    for entry in listed(given):
        if not isinstance(entry, dict):
            draft.drop(tr("The tool “{name}” is only named here, not defined.", name=entry))
        elif declared := entry.get("functionDeclarations") or entry.get("function_declarations"):
            take_tools(draft, as_objects(declared, "functionDeclarations"))
        elif entry.get("type", "function") not in ("function", "custom") or not entry.keys() & {"name", "function"}:
            name = entry.get("type") or next(iter(entry), "")
            draft.drop(tr("The tool “{name}” is the vendor's own, and is left out.", name=name))
        else:
            _take_tool(draft, dict(entry["function"] if isinstance(entry.get("function"), dict) else entry))


def _take_tool(draft: Draft, entry: dict[str, Any]) -> None:
    schemas = [entry.pop(name) for name in _SCHEMA_NAMES if name in entry]
    tool = {"name": entry.pop("name", ""), "description": entry.pop("description", None) or ""}
    tool |= {"parameters": plain_schema(schemas[0])} if schemas else {}
    entry.pop("type", None)
    try:
        Tool.model_validate(tool)
    except ValidationError as error:
        draft.drop(tr("The tool “{name}” is left out: {cause}", name=tool["name"], cause=findings(error)[0]))
        return
    draft.drop_fields(entry, f"tools.{tool['name']}")
    same_name = next((each for each in draft.tools if each["name"] == tool["name"]), None)
    if same_name is None:
        draft.tools.append(tool)
    elif same_name != tool:
        draft.drop(tr("Of the tools called “{name}”, only the first is kept.", name=tool["name"]))


def plain_schema(schema: Any) -> Any:
    """Gemini writes types in capitals."""
    if isinstance(schema, list):
        return [plain_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: value.lower() if name == "type" and value in _TYPES else plain_schema(value)
        for name, value in schema.items()
    }


def take_schema(draft: Draft, schema: Any) -> None:
    if not isinstance(schema, dict):
        draft.drop(tr("The output schema is not written out as an object, so it is left out."))
    elif draft.output_schema is None:
        draft.output_schema = plain_schema(schema)
    elif draft.output_schema != plain_schema(schema):
        draft.drop(tr("Of several output schemas, only the first is kept."))


def take_response_format(draft: Draft, given: Any) -> None:
    kind = given.get("type") if isinstance(given, dict) else given
    if is_empty(given) or kind == "text":
        return
    holder = given.get("json_schema", given) if isinstance(given, dict) else None
    if isinstance(holder, dict) and "schema" in holder:
        take_schema(draft, holder["schema"])
    elif kind in ("json", "json_object", "application/json"):
        draft.drop(tr("JSON mode is left out. Start the answer with { in the prefix layer, or give an output schema."))
    else:
        draft.drop(tr("The response format is not a JSON Schema, so it is left out."))
