"""The arguments that a row of a table is for, as they are typed: `id = A1, count = 2`, or a JSON object."""

import re
from collections.abc import Mapping
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, as_text, parse_json

_NAME = re.compile(r"(?:^|[,，\n])\s*([\w-]+)\s*=")


def read_condition(text: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """With one parameter, its value alone will do. Raises `InputError`."""
    if not (text := text.strip()):
        return {}
    if text.startswith("{"):
        return dict(parse_json(text, deepest=VALUE_DEPTH))
    before, *parts = _NAME.split(text)
    if before and len(properties) != 1:
        raise InputError(tr("Name each argument, as in id = A1."))
    pairs = [(next(iter(properties)), text)] if before else zip(parts[::2], parts[1::2], strict=True)
    return {name: _value(value.strip(), properties.get(name)) for name, value in pairs}


def condition_text(when: Mapping[str, Any], properties: Mapping[str, Any]) -> str:
    """JSON, where the plain form would be read as something else."""
    plain = ", ".join(f"{name} = {as_text(value)}" for name, value in when.items())
    try:
        return plain if as_text(read_condition(plain, properties)) == as_text(when) else as_text(when)
    except InputError:
        return as_text(when)


def _value(text: str, schema: Any) -> Any:
    """For a parameter that takes text, 1001 is a text."""
    try:
        value = parse_json(text, deepest=VALUE_DEPTH)
    except InputError:
        return text
    takes_text = isinstance(schema, dict) and schema.get("type") == "string"
    return text if takes_text and not isinstance(value, str) else value
