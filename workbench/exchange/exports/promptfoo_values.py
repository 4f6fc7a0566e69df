"""Gets values past promptfoo, which reads texts as templates and file names, and objects as references."""

import json
import re
from typing import Any

from workbench.exchange.exports.portable.nunjucks import escaped

_NOTHING = '{{ "" }}'
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SYNTAX = re.compile(r"\{(?=[{%#])|(?<=#)\}")
_READ_BY_LOADER = re.compile(r'"\$ref":|\{\{.*\benv[.\[]')


def as_value(value: Any) -> Any:
    """A list or object that `is_read_by_loader` becomes JSON text, for `transformVars` to parse."""
    if isinstance(value, str):
        return as_template(value)
    return json_literal(value) if is_read_by_loader(value) else value


def as_template(text: str) -> str:
    start = _NOTHING if text.startswith(("file://", "package:")) else ""
    return start + escaped(text) + _NOTHING * text.endswith("\n")  # a last line break would be cut


def is_read_by_loader(value: Any) -> bool:
    return isinstance(value, list | dict) and bool(_READ_BY_LOADER.search(json.dumps(value)))


def json_literal(value: Any) -> str:
    """JSON, and so JavaScript, in which Nunjucks finds nothing."""

    def quiet(string: re.Match[str]) -> str:
        return _SYNTAX.sub(lambda brace: f"\\u{ord(brace[0]):04x}", string[0])

    return _STRING.sub(quiet, json.dumps(value, ensure_ascii=False))
