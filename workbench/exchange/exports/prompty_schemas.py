"""JSON Schemas as Prompty's lists of properties, which say less."""

import re
from collections.abc import Mapping
from typing import Any

from workbench.core.i18n import tr
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.portable.settings import without_references
from workbench.providers.writing import given

_LOOKED_UP = re.compile(r"\$\{(env|file)(:.*)?\}", re.IGNORECASE | re.DOTALL)
_CARRIED = {"type", "description", "enum", "items", "properties", "required", "anyOf", "$schema"}


def not_looked_up(text: str) -> str:
    """The loader replaces a field that is exactly `${env:NAME}` or `${file:NAME}`."""
    return f"{text} " if _LOOKED_UP.fullmatch(text) else text


def properties_of(schema: Mapping[str, Any], owner: str, outline: Outline) -> list[dict[str, Any]]:
    flat = without_references(schema)
    if flat is None or flat.get("type", "object") != "object" or "anyOf" in flat:
        outline.drop(tr("Prompty takes only an object without recursion as the schema of {name}.", name=owner))
        return []
    lost = dict.fromkeys(["description"] if "description" in flat else [])
    properties: list[dict[str, Any]] = _property(flat, lost).get("properties", [])
    if lost:
        outline.drop(tr("Prompty has no place for {names} in {name}.", names=quoted_names(lost), name=owner))
    return properties


def _property(schema: Any, lost: dict[str, None]) -> dict[str, Any]:
    schema = schema if isinstance(schema, dict) else {}
    lost |= {
        key: None for key in schema if key not in _CARRIED and (key, schema[key]) != ("additionalProperties", False)
    }
    named = schema.get("type", "object" if "properties" in schema else [])
    kinds = [named] if isinstance(named, str) else list(named)
    branches = [*schema.get("anyOf", ()), *({"type": kind} for kind in kinds)]
    others = [each for each in branches if each != {"type": "null"}]
    found = given(
        description=not_looked_up(schema.get("description", "")) or None,
        nullable=len(others) < len(branches) or None,
        enumValues=schema.get("enum"),
    )
    if "anyOf" in schema or len(others) > 1:
        choices = [_property(each, lost) for each in others]
        return (choices[0] if len(choices) == 1 else {"kind": "union", "anyOf": choices}) | found
    kind = others[0]["type"] if others else "string"
    if not others and not all(isinstance(each, str) for each in schema.get("enum", [None])):
        lost[tr("any type")] = None
    required = schema.get("required", ())
    fields = [
        {"name": name, **_property(field, lost), **given(required=name in required or None)}
        for name, field in schema.get("properties", {}).items()
    ]
    items = _property(schema.get("items"), lost) if kind == "array" else None
    return {"kind": kind.replace("number", "float"), **found, **given(items=items, properties=fields or None)}
