"""The parameters of a call, under the many names that they have."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from workbench.connections.presets import presets
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_number
from workbench.core.params import Params
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.keys import secrets_in
from workbench.exchange.imports.tools import take_response_format, take_schema, take_tools
from workbench.project.validation import findings
from workbench.providers.writing import merged

_NAMES = {
    **{name.replace("_", ""): name for name in ("temperature", "top_p", "max_tokens", "stop", "seed", "logprobs")},
    **{name: name for name in ("timeout", "retries", "stream")},
    **dict.fromkeys(("maxoutputtokens", "maxcompletiontokens", "maxnewtokens", "numpredict"), "max_tokens"),
    **dict.fromkeys(("stopsequences", "stopsequence"), "stop"),
    **dict.fromkeys(("reasoning", "reasoningeffort", "effort", "thinkinglevel"), "reasoning"),
    "randomseed": "seed",
    "toplogprobs": "logprobs",
    "maxretries": "retries",
}
_INNER_GROUPS = (
    "reasoning",
    "thinkingconfig",
    "generationconfig",
    "inferenceconfig",
    "options",
    "text",
    "outputconfig",
)
_FOR_THE_BODY = ("extra", "passthrough", "extrabody", "modelkwargs", "additionalproperties")
_SCHEMAS = {"responseschema", "responsejsonschema"}
_SAMPLING = {"frequencypenalty": "frequency_penalty", "presencepenalty": "presence_penalty", "topk": "top_k"}
_USUAL = {"n": 1, "candidatecount": 1, "toolchoice": "auto", "stream": True, "responsemimetype": "text/plain"}
# The workbench sets these itself, for the connection that it uses.
_OURS_TO_SET = ("streamoptions", "continuefinalmessage", "addgenerationprompt")


def _folded(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def take_known(draft: Draft, given: Mapping[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    """Puts what we have a name for into `params`, takes the tools and the schema, and returns the rest."""
    rest: dict[str, Any] = {}
    for written, value in given.items():
        name = _folded(written)
        if value is None or name in _OURS_TO_SET or _USUAL.get(name) == value:
            continue
        if name in _INNER_GROUPS and isinstance(value, dict):
            others = take_known(draft, value, params)
            rest |= {written: others} if others else {}
        elif name in _FOR_THE_BODY and isinstance(value, dict):
            keep_as_extra(draft, value if name == "extra" else take_known(draft, value, params), params)
        elif name == "logprobs" and isinstance(value, bool) and name in params:
            continue  # the number of alternatives came first
        elif name in _NAMES:
            _set(draft, params, _NAMES[name], written, value)
        elif name in ("tools", "functions"):
            take_tools(draft, value)
        elif name in _SCHEMAS or (name == "format" and isinstance(value, dict) and "properties" in value):
            take_schema(draft, value)
        elif name in ("responseformat", "outputformat", "format"):
            take_response_format(draft, value)
        elif name == "responsemimetype":
            take_response_format(draft, None if _SCHEMAS & set(map(_folded, given)) else value)
        else:
            rest[written] = value
    return rest


def _set(draft: Draft, params: dict[str, Any], name: str, written: str, value: Any) -> None:
    if isinstance(value, str) and name == "reasoning":
        value = value.lower()
    elif isinstance(value, str) and name != "stop":
        with suppress(InputError):
            value = parse_number(value)
    if value in ("", []) or (name, value) == ("logprobs", False):
        return
    try:
        params.update(Params.model_validate({name: value}).given())
    except ValidationError as error:
        draft.drop(tr("The parameter “{name}” is left out: {cause}", name=written, cause=findings(error)[0].cause))


def read_parameters(draft: Draft, given: Mapping[str, Any], inside: str, model: str | None = None) -> dict[str, Any]:
    """For settings that a library turns into a request. `model` decides where its vendor's own fields go."""
    params: dict[str, Any] = {}
    rest = take_known(draft, given, params)
    model = model or (draft.models[0]["model"] if draft.models else "")
    preset = presets().get(model.partition("/")[0])
    protocol = preset.protocol if preset else "openai-chat"
    own = {_SAMPLING[_folded(name)]: name for name in rest if _folded(name) in _SAMPLING}
    if protocol == "anthropic" or model.startswith(("openai/", "azure/")):
        own = {name: written for name, written in own.items() if (name == "top_k") == (protocol == "anthropic")}
    extra = {name: rest.pop(written) for name, written in own.items()}
    if extra and protocol == "gemini":
        extra = {"generationConfig": {re.sub("_(.)", lambda c: c[1].upper(), n): v for n, v in extra.items()}}
    elif extra and protocol == "ollama":
        extra = {"options": extra}
    draft.drop_fields(rest, inside)
    keep_as_extra(draft, extra, params)
    return params


def keep_as_extra(draft: Draft, fields: Mapping[str, Any], params: dict[str, Any]) -> None:
    """For the fields of a request body, which can be sent again as they are."""
    secret = {name: value for name, value in fields.items() if secrets_in(value, name)}
    draft.drop_fields(secret)
    if kept := {name: value for name, value in fields.items() if name not in secret}:
        params["extra"] = merged(params.get("extra", {}), kept)
