"""Text to data, and data to the shapes that a reader expects."""

import re
from typing import Any, NamedTuple

from workbench.cases.yaml_file import yaml_documents
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, parse_json, parse_number
from workbench.core.phrases import labelled

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:(?:0|[1-9]\d{0,20})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_OPENING = re.compile(r"(?:[ \t]*(?:#.*)?\n)*?[ \t]*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)


class Headed(NamedTuple):
    """A file with front matter."""

    head: dict[str, Any]
    body: str
    line: int = 1  # on which the body starts


def _plain_scalar(text: str) -> Any:
    """As YAML 1.2 has it, so `no` and `2024-01-31` are text. So is `007`."""
    return parse_number(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)


def parse_yaml(text: str, name: str) -> Any:
    documents = [each for each in yaml_documents(name, text, _plain_scalar) if each is not None]
    if len(documents) > 1:
        raise InputError(tr("It holds {count} YAML documents, and a prompt is one.", count=len(documents)))
    return documents[0] if documents else None


def is_data_file(name: str) -> bool:
    return name.lower().endswith((".json", ".yaml", ".yml"))


def parse_data(text: str, name: str) -> Any:
    """JSON or YAML, as its name says."""
    if name.lower().endswith((".yaml", ".yml")):
        return parse_yaml(text, name)
    try:
        return parse_json(text, deepest=VALUE_DEPTH)
    except InputError as error:
        raise InputError(labelled(name, error.message)) from None


def split_front_matter(text: str, name: str) -> Headed:
    """A licence in comments may stand above it."""
    opening = _OPENING.match(text)
    if opening is None:
        return Headed({}, text)
    closing, line = _CLOSING.search(text, opening.end()), opening[0].count("\n")
    if closing is None:
        raise InputError(tr("The front matter that starts in line {line} has no closing “---”.", line=line))
    head = parse_yaml("\n" * line + text[opening.end() : closing.start()], name)
    if not isinstance(head, dict | None):
        raise InputError(tr("The front matter that starts in line {line} is not a list of settings.", line=line))
    return Headed(head or {}, text[closing.end() :], text.count("\n", 0, closing.end()) + 1)


def as_object(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError(tr("“{name}” must be an object.", name=name))
    return dict(value or {})


def as_list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise InputError(tr("“{name}” must be a list.", name=name))
    return list(value or [])


def as_objects(value: Any, name: str) -> list[dict[str, Any]]:
    items = as_list(value, name)
    if not all(isinstance(item, dict) for item in items):
        raise InputError(tr("“{name}” must be a list of objects.", name=name))
    return [dict(item) for item in items]


def as_string(value: Any, name: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(tr("“{name}” must be a text.", name=name))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def listed(value: Any) -> list[Any]:
    """For a setting that takes one item or several."""
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def is_empty(value: Any) -> bool:
    return value is None or value is False or value in ("", [], {})
