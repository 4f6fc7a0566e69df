"""A tool's parameters as rows, for the schemas that rows can hold without loss."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr


class Parameter(NamedTuple):
    name: str = ""
    type: str = "string"  # empty for any
    required: bool = True
    description: str = ""


def type_titles() -> dict[str, str]:
    plain = {"string": tr("Text"), "number": tr("Number"), "integer": tr("Whole number"), "boolean": tr("Yes or no")}
    return plain | {"array": tr("List"), "object": tr("Object"), "": tr("Any")}


def rows_of(schema: Mapping[str, Any] | None) -> list[Parameter] | None:
    """None if it says more than rows can."""
    schema = schema or {}
    properties, required = schema.get("properties", {}), schema.get("required", [])
    if not (schema.keys() <= {"type", "properties", "required"} and schema.get("type", "object") == "object"):
        return None
    if not (isinstance(properties, dict) and isinstance(required, list)):
        return None
    if not all(name in list(properties) for name in required) or not all(map(_is_plain, properties.items())):
        return None
    return [
        Parameter(name, each.get("type", ""), name in required, each.get("description", ""))
        for name, each in properties.items()
    ]


def schema_of(rows: Sequence[Parameter]) -> dict[str, Any] | None:
    """None without any. Raises `InputError`."""
    properties: dict[str, Any] = {}
    required = []
    for row in (row for row in rows if row.name.strip() or row.description):
        if not (name := row.name.strip()):
            raise InputError(tr("One of them has no name."))
        if name in properties:
            raise InputError(tr("Two are called “{name}”.", name=name))
        properties[name] = {
            key: value for key, value in (("type", row.type), ("description", row.description)) if value
        }
        required += [name] if row.required else []
    schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
    return schema if properties else None


def _is_plain(item: tuple[str, Any]) -> bool:
    name, schema = item
    if not (name and name == name.strip() and isinstance(schema, dict) and schema.keys() <= {"type", "description"}):
        return False
    description = schema.get("description", "")
    return schema.get("type", "") in list(type_titles()) and isinstance(description, str) and "\n" not in description
