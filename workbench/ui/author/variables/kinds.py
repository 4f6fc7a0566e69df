"""The kinds of value that a variable can have, and how each is written in a field."""

from contextlib import suppress
from typing import Any, Literal

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, format_json, parse_json, parse_number

Kind = Literal["text", "number", "flag", "data", "file", "prompt"]


def kind_titles() -> dict[Kind, str]:
    return {
        "text": tr("text"),
        "number": tr("number"),
        "flag": tr("yes/no"),
        "data": "JSON",
        "file": tr("file"),
        "prompt": tr("prompt's answer"),
    }


def kind_of(value: Any) -> Kind:
    if isinstance(value, bool):
        return "flag"
    return "text" if isinstance(value, str) else "number" if isinstance(value, int | float) else "data"


def as_text(value: Any, kind: Kind) -> str:
    if value is None:
        return ""
    if kind == "text" and isinstance(value, str):
        return value
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return "[" + ",\n ".join(format_json(item, indent=None) for item in value) + "]"
    return format_json(value, indent=None)


def from_text(text: str, kind: Kind) -> Any:
    """None is no value. Raises `InputError`."""
    if kind == "text":
        return text
    if not text.strip():
        return None
    return parse_number(text) if kind == "number" else parse_json(text, deepest=VALUE_DEPTH)


def converted(value: Any, kind: Kind) -> Any:
    """The value as another kind. Raises `InputError` if its text does not read as one."""
    if kind == "flag":
        return value.strip().lower() not in ("", "0", "false", "no") if isinstance(value, str) else bool(value)
    if kind == "number" and isinstance(value, bool):
        return int(value)
    text = as_text(value, "text")
    if kind == "data" and isinstance(value, str):
        with suppress(InputError):
            return from_text(text, kind)
        return value
    return from_text(text, kind)
