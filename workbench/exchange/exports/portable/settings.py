"""Parameters, tools and schemas, in the shapes that several formats share."""

from collections.abc import Mapping
from typing import Any

from workbench.core.i18n import tr
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.outline import Outline
from workbench.providers.writing import declared, given, named_schema

# As Dotprompt and Prompty name them.
CAMEL_CASE_PARAMS = {
    "temperature": "temperature",
    "top_p": "topP",
    "max_tokens": "maxOutputTokens",
    "stop": "stopSequences",
    "seed": "seed",
}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_DEFINITIONS = ("$defs", "definitions")


def prompt_name(outline: Outline) -> str:
    return outline.project.name or outline.stem.partition(".")[0]


def named_params(outline: Outline, names: Mapping[str, str]) -> dict[str, Any]:
    """The parameters that are set, under the format's names. The others, but for `extra`, are noted."""
    params = {name: value for name, value in outline.params.given().items() if value not in (None, [])}
    if lost := [name for name in params if name not in names and name != "extra"]:
        outline.drop(tr("{format} has no place for {names}.", format=outline.format_title, names=quoted_names(lost)))
    return {names[name]: value for name, value in params.items() if name in names}


def call_settings(outline: Outline) -> dict[str, Any]:
    """In OpenAI's words, for a format that keeps free-form data beside the prompt."""
    names = {name: name for name in ("temperature", "top_p", "max_tokens", "stop", "seed", "timeout", "stream")}
    names |= {"reasoning": "reasoning_effort", "logprobs": "top_logprobs", "retries": "max_retries"}
    schema = outline.project.output_schema
    settings = {"model": outline.model, **named_params(outline, names)} | given(
        logprobs=None if outline.params.logprobs is None else True,
        tools=[{"type": "function", "function": declared(tool)} for tool in outline.tools] or None,
        response_format=None if schema is None else {"type": "json_schema", "json_schema": named_schema(schema)},
    )
    return settings | (outline.params.extra or {})


def json_type(sample: Any) -> str:
    return _JSON_TYPES.get(type(sample), "string")


def without_references(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """With each `$ref` written out. None if one leads back to itself, or out of the schema."""

    def inlined(value: Any, within: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [inlined(item, within) for item in value]
        if not isinstance(value, dict):
            return value
        rest = dict(value)
        if not isinstance(reference := rest.get("$ref"), str):
            return {key: inlined(item, within) for key, item in rest.items()}
        root, place, name = reference.split("/")
        if root != "#" or place not in _DEFINITIONS or reference in within:
            raise LookupError(reference)
        del rest["$ref"]
        return inlined(schema[place][name], (*within, reference)) | inlined(rest, within)

    try:
        return dict(inlined({key: value for key, value in schema.items() if key not in _DEFINITIONS}, ()))
    except (LookupError, TypeError, ValueError):
        return None
