"""Data as it is copied out of Python or JavaScript. Nothing in it is run."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

from workbench.core.errors import InputError
from workbench.core.jsontext import VALUE_DEPTH, format_json, parse_json
from workbench.exchange.imports.jinja import STRING

_JAVASCRIPT = re.compile(
    rf"{STRING}|`(?P<text>(?:[^`\\$]|\\.|\$(?!\{{))*+)`|(?P<comment>//[^\n]*)|\b(?P<key>[A-Za-z_]\w*+)(?=\s*:)"
    r"""|\b(?P<word>true|false|null)\b|["'`].*""",  # a quote that is never closed ends the search
    re.DOTALL,
)
_WORDS = {"true": "True", "false": "False", "null": "None"}


def literal_value(text: str) -> Any:
    """None if it is not a literal. Objects with commas between them are a list."""
    for source in (text, _JAVASCRIPT.sub(_as_python, text)):
        with (
            suppress(ValueError, SyntaxError, TypeError, MemoryError, InputError),
            warnings.catch_warnings(action="ignore"),
        ):
            value = ast.literal_eval(f"({source.strip().rstrip(';,')}\n)")
            return parse_json(format_json(value), deepest=VALUE_DEPTH)
    return None


def _as_python(found: re.Match[str]) -> str:
    if found["text"] is not None:
        changes = {"\n": r"\n", '"': r"\"", r"\`": "`", r"\$": "$"}
        return '"' + re.sub(r'\\.|["\n]', lambda each: changes.get(each[0], each[0]), found["text"]) + '"'
    return "" if found["comment"] else repr(found["key"]) if found["key"] else _WORDS.get(found["word"], found[0])
