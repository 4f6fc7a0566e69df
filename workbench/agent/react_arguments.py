"""A tool's arguments, from the many ways in which models write them as text."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from workbench.core.answer import keepable
from workbench.core.jsontext import format_json, parse_number

Schema = Mapping[str, Any]

# An apostrophe inside a word opens no string. One that is never closed runs to the end, which keeps the search linear.
_TOKEN = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)|[][(){},，\n]""", re.DOTALL)
_KEY = re.compile(r"""\s*+(?:- )?["'`]?([^\W\d][\w-]*+)["'`]?[ \t]*+(?:[:：]|=(?!=))""")
_FENCED = re.compile(r"(`{3,}+)(?:[\w+-]*+[ \t]*+\n|json)?")
_NOTHING = ("", "none", "null", "n/a", "无")
_LONGEST_LITERAL = 100_000  # Python's parser needs much memory
_NO_LITERAL = (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError)
_UNREAD: Any = object()


def end_of_value(text: str, start: int) -> int | None:
    """Where the brackets or quotes that open at `start` close."""
    depth = 0
    if text.startswith(("{", "[", "(", '"', "'"), start):
        for token in _TOKEN.finditer(text, start):
            depth += (token[0] in ("{", "[", "(")) - (token[0] in ("}", "]", ")"))
            if depth == 0:
                is_open_string = token[0][0] in "\"'" and not token[0][1:].endswith(token[0][0])
                return None if is_open_string else token.end()
    return None


def read_object(text: str) -> dict[str, Any] | None:
    """JSON, or what passes for it: single quotes, bare keys, a comma at the end."""
    value = _literal(text)
    if value is _UNREAD and text.startswith("{") and text.endswith("}"):
        pairs = [(_KEY.match(piece), piece) for piece in _pieces(text[1:-1]) if piece.strip(",， \t\n")]
        value = {key[1]: _literal(_bare(piece[key.end() :])) for key, piece in pairs if key}
        if len(value) < len(pairs) or _UNREAD in value.values():
            return None
    return value if isinstance(value, dict) else None


def read_arguments(text: str, schema: Schema | None) -> Any:
    """An object, or the text itself when it cannot be read as one."""
    text = _unwrapped(text)
    properties = _properties(schema or {})
    if text.lower() in _NOTHING:
        return {}
    if text.startswith("{"):
        value = read_object(text[: end_of_value(text, 0)])
        if value is None:
            value = read_object(text.translate(str.maketrans("“”‘’", "\"\"''")))
        return text if value is None else fitted(value, schema)
    if schema is None or not properties:
        return text
    if isinstance(inner := _literal(text), str) and (value := read_object(inner)) and value.keys() <= properties.keys():
        return fitted(value, schema)  # JSON inside a JSON string
    # Words on the next lines may be a remark.
    for attempt in (text, inner if isinstance(inner, str) else text.partition("\n")[0].strip()):
        if (value := _listed(attempt, schema)) is not None:
            return value
    return text


def fitted(value: Any, schema: Schema | None) -> Any:
    """A value out of JSON as arguments. What does not fit its type is left for the tool's own check to name."""
    if not isinstance(value, dict):
        return read_arguments(value if isinstance(value, str) else format_json(value, None), schema)
    properties = _properties(schema or {})
    coerced = {key: _coerced(each, properties.get(key)) for key, each in value.items()}
    return {key: value[key] if each is _UNREAD else each for key, each in coerced.items()}


def _properties(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, Mapping) else {}


def _unwrapped(text: str) -> str:
    text = text.strip()
    if fenced := _FENCED.match(text):
        end = text.rfind(fenced[1], fenced.end())
        return text[fenced.end() : end if end >= 0 else None].strip()
    return text[1:-1].strip() if text.count("`") == 2 and text[0] == text[-1] == "`" else text


def _listed(text: str, schema: Schema) -> dict[str, Any] | None:
    """Values by position, then by name, as in a call."""
    properties = _properties(schema)
    required = [name for name in properties if name in (schema.get("required") or ())]
    sole = (required or list(properties))[0] if len(required or properties) == 1 else None
    takes_all = sole is not None and bool({"string", "array"} & set(_types(properties[sole]) or ["string"]))
    if not takes_all and text.startswith(("(", "[")) and end_of_value(text, 0) == len(text):
        text = text[1:-1]
    placed: list[str] = []
    named: dict[str, list[str]] = {}
    last = placed
    for piece in _pieces(text):
        if (key := _KEY.match(piece)) and key[1] in properties:
            if key[1] in named:
                return None
            last = named[key[1]] = [piece[key.end() :]]
        elif named or piece.strip():
            last.append(piece)
    values = {name: "".join(pieces) for name, pieces in named.items()}
    is_one_text = sole is not None and (len(properties) == 1 or not placed or placed[0].lstrip()[0] not in "\"'[")
    if sole and takes_all and is_one_text and placed and sole not in named:
        values[sole] = "".join(placed) if named else text
    elif len(placed) > len(properties) or not named.keys().isdisjoint(list(properties)[: len(placed)]):
        return None
    else:
        values |= dict(zip(properties, placed, strict=False))
    read = {name: _from_text(_bare(values[name]), properties[name]) for name in properties if name in values}
    return read if _UNREAD not in read.values() and (named or read.keys() >= set(required)) else None


def _pieces(text: str) -> Iterator[str]:
    """Split after each comma or line end that is outside quotes and brackets."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("{", "[", "(")) - (token[0] in ("}", "]", ")"))
        if depth == 0 and token[0] in (",", "，", "\n"):
            yield text[start : token.end()]
            start = token.end()
    yield text[start:]


def _bare(piece: str) -> str:
    return piece.strip().rstrip(",，").rstrip()


def _literal(text: str) -> Any:
    """By way of JSON, so that the value is one that a project can hold."""
    with suppress(ValueError, RecursionError):
        return keepable(json.loads(text, strict=False))
    if len(text) <= _LONGEST_LITERAL and text.startswith(("{", "[", "'", '"', "True", "False", "None")):
        with suppress(*_NO_LITERAL), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about unknown escapes
            value = ast.literal_eval(text)
            return _UNREAD if isinstance(value, tuple) else keepable(value)
    return _UNREAD


def _types(schema: Any) -> list[str]:
    if not isinstance(schema, Mapping):
        return []
    others = schema.get("anyOf") or schema.get("oneOf")
    choices = [schema, *others] if isinstance(others, list) else [schema]
    kinds = [choice["type"] for choice in choices if isinstance(choice, Mapping) and "type" in choice]
    return [each for kind in kinds for each in (kind if isinstance(kind, list) else [kind]) if isinstance(each, str)]


def _from_text(text: str, schema: Any) -> Any:
    value, kinds = _literal(text), _types(schema)
    if "string" in kinds and not isinstance(value, str) and (value is _UNREAD or _kind(value) not in kinds):
        return text  # 1.50 keeps its zero
    if "array" in kinds and not isinstance(value, list | None):
        items = [_from_text(_bare(piece), schema.get("items")) for piece in _pieces(text) if _bare(piece)]
        return _UNREAD if _UNREAD in items else items
    return _coerced(text if value is _UNREAD else value, schema)


def _kind(value: Any) -> str:
    kinds = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
    return kinds.get(type(value), "null")


def _coerced(value: Any, schema: Any) -> Any:
    kinds, kind = _types(schema), _kind(value)
    if not kinds or kind in kinds or (kind == "integer" and "number" in kinds):
        return value
    if kind == "number" and "integer" in kinds and value.is_integer():
        return int(value)
    if kind in ("integer", "number") and "string" in kinds:
        return str(value)
    if kind == "string":
        if "boolean" in kinds and value.strip().lower() in ("true", "false", "yes", "no"):
            return value.strip().lower() in ("true", "yes")
        with suppress(ValueError):
            number = parse_number(value)
            return _coerced(number, schema)
        if _kind(inner := _literal(value.strip())) in kinds and inner is not _UNREAD:
            return inner
    return _UNREAD
