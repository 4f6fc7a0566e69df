"""Dotprompt's short form of JSON Schema."""

import re
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, format_json, parse_json
from workbench.exchange.imports.documents import as_list

_SCALARS = ("string", "number", "integer", "boolean", "null")
_FIELD = re.compile(r"(?P<name>.*?)(?P<optional>\?)?(?:\((?P<kind>\w+)\s*(?:,\s*(?P<about>.*))?\))?", re.DOTALL)


def json_schema(given: Any) -> dict[str, Any]:
    """Raises `InputError` for a schema that the program defines by name, or that a project could not hold."""
    if isinstance(given, dict) and given.get("type") in (*_SCALARS, "object", "array"):
        return given
    if isinstance(given, dict) and isinstance(given.get("properties"), dict):
        return {"type": "object", **given}
    schema: dict[str, Any] = parse_json(format_json(_schema(given)), deepest=VALUE_DEPTH)  # it is now twice as deep
    return schema


def _schema(given: Any) -> dict[str, Any]:
    if isinstance(given, dict):
        return _object(given)
    kind, _, about = (part.strip() for part in ("null" if given is None else str(given)).partition(","))
    if kind not in (*_SCALARS, "any"):
        raise InputError(tr("“{name}” is defined in the program, not in the file.", name=kind))
    return ({} if kind == "any" else {"type": kind}) | ({"description": about} if about else {})


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for written, given in fields.items():
        field = _FIELD.fullmatch(written)
        if written == "(*)" or field is None:
            schema["additionalProperties"] = _schema(given)
            continue
        own: dict[str, Any]
        if field["kind"] == "enum":
            own = {"enum": [*as_list(given, written), *([None] if field["optional"] else [])]}
        else:
            own = {"type": "array", "items": _schema(given)} if field["kind"] == "array" else _schema(given)
        if not field["optional"]:
            schema["required"].append(field["name"])
        elif "type" in own:
            own["type"] = [own["type"], "null"]
        schema["properties"][field["name"]] = own | ({"description": field["about"]} if field["about"] else {})
    return {name: value for name, value in schema.items() if value != []}


def optional_texts(given: Any) -> list[str]:
    """The inputs that may be left out and then print as nothing."""
    if not isinstance(given, dict):
        return []
    if isinstance(properties := given.get("properties"), dict):
        kinds = {name: each.get("type") for name, each in properties.items() if isinstance(each, dict)}
        required = as_list(given.get("required"), "required")
        return [name for name, kind in kinds.items() if kind == "string" and name not in required]
    return [name[:-1] for name, kind in given.items() if name.endswith("?") and str(kind).startswith("string")]
