"""The JavaScript and the schemas in assertions, for the checks that promptfoo has no type for."""

from decimal import Decimal
from typing import Any

from workbench.evaluation.checks.extraction import NUMBER
from workbench.exchange.exports.promptfoo_values import json_literal

# With tools, promptfoo's output may be the calls, or a whole message.
TEXT_BESIDE_CALLS = '(typeof output === "string" ? output : output.content ?? "")'
SIZES = {
    "characters": r'[...TEXT.replaceAll("\r\n", "\n").normalize()].length',
    "words": r"TEXT.split(/\s+/).filter(Boolean).length",
    "lines": r"(TEXT ? TEXT.split(/\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/).length : 0)",
}

_SAME_JSON = """\
const even = text => text.trim().replaceAll("\\r\\n", "\\n")CASE.normalize();
const read = text => { try { return JSON.parse(text); } catch { return undefined; } };
const same = (want, got) => {
  if (typeof want === "string" && typeof got === "string") return even(want) === even(got);
  if (typeof want === "string" && (got === null || typeof got === "boolean"))
    return want.trim().toLowerCase() === `${got}`;
  if (typeof want === "string") return typeof read(want) !== "string" && same(read(want), got);
  if (!(want instanceof Object && got instanceof Object)) return want === got;
  const keys = Object.keys(want);
  return Array.isArray(want) === Array.isArray(got) && keys.length === Object.keys(got).length
    && keys.every(key => Object.hasOwn(got, key) && same(want[key], got[key]));
};
"""
_FIELD = """\
const field = (value, key) =>
  value instanceof Object && Array.isArray(value) === (typeof key === "number") && Object.hasOwn(value, key)
    ? value[key] : undefined;
"""

# The keywords that mean the same in draft 7, which promptfoo speaks, and in ours.
_PLAIN = {
    *("type", "enum", "const", "required", "title", "description", "default", "examples", "multipleOf", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("minProperties", "maxProperties", "pattern"),
}
_ONE_SCHEMA = {"items", "additionalProperties", "not", "contains", "propertyNames"}
_SEVERAL = {"anyOf", "allOf", "oneOf"}
_NOT_ENFORCED = {"format", "$schema", "$id", "$comment"}


def last_number(text: str) -> str:
    return f'{text}.match(/{NUMBER.pattern}/g)?.at(-1).replace("−", "-").replace(/[,$€£¥]/g, "")'


def first_group(text: str, pattern: str) -> str:
    return f"{text}.match({pattern})?.find((part, at, all) => all.length === 1 || (at > 0 && part !== undefined))"


def number_within(text: str, least: Decimal, most: Decimal, negated: bool) -> str:
    return (
        f'const text = {text}.trim().replace(/\\.$/, "");\n'
        f"if (!/^{NUMBER.pattern}$/.test(text)) return false;\n"
        'const number = Number(text.replace("−", "-").replace(/[,$€£¥]/g, ""));\n'
        f"return {'!' * negated}(number >= {least} && number <= {most});\n"
    )


def json_at(text: str, steps: list[str | int], expected: Any, ignore_case: bool, negated: bool) -> str:
    """Without an expected value, anything at the path will do."""
    script = f"let found;\ntry {{ found = JSON.parse({text}); }} catch {{ return false; }}\n"
    if steps:
        script += f"{_FIELD}found = {json_literal(steps)}.reduce(field, found);\n"
    if expected is None:
        return f"{script}return found {'=' if negated else '!'}== undefined;\n"
    script += _SAME_JSON.replace("CASE", ".toUpperCase()" if ignore_case else "")
    return f"{script}return found !== undefined && {'!' * negated}same({json_literal(expected)}, found);\n"


def common_schema(schema: Any) -> Any:
    """Without what only promptfoo would enforce. None if it has a keyword that the two may read differently."""
    if not isinstance(schema, dict):
        return schema if isinstance(schema, bool) else None
    found = {}
    for key, value in schema.items():
        if key in _PLAIN:
            found[key] = value
        elif key not in _NOT_ENFORCED:
            if key == "properties" and isinstance(value, dict):
                inner = list(map(common_schema, value.values()))
                found[key] = dict(zip(value, inner, strict=True))
            elif key in _SEVERAL and isinstance(value, list):
                found[key] = inner = list(map(common_schema, value))
            else:
                inner = [common_schema(value) if key in _ONE_SCHEMA else None]
                found[key] = inner[0]
            if None in inner:
                return None
    return found
