"""A promptfoo provider that sends what the workbench would."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.calls.compose import Composition
from workbench.calls.prepare import Call, PrefixMode
from workbench.connections.connection import Connection
from workbench.connections.presets import NativePrefix
from workbench.connections.protocols import chat_url
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import listed, quoted_names
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.portable.settings import named_params, without_references
from workbench.project.schema import split_model
from workbench.providers.catalogue import abilities
from workbench.providers.writing import given

Provider = dict[str, Any]

_AS_CHAT = ("openai-responses", "openai-completions")
_IDS = {"openai-chat": "openai:chat", "anthropic": "anthropic:messages", "gemini": "google", "ollama": "ollama:chat"}
_WRITTEN_BY_PROMPTFOO = ("model", "messages", "system", "contents", "systemInstruction", "stream", "stream_options")
_OWN_FIELDS = ("temperature", "top_p", "max_tokens", "stop", "seed")
_FILLED_IN = re.compile(r'\{\{[^"]*?\benv[.\[]|"file://|"\$ref":')


@dataclass(frozen=True, slots=True)
class Target:
    provider: Provider
    wire: str = "openai-chat"
    prefix_mode: PrefixMode | None = None  # None where the prefix is the last message, and the answer repeats it
    prefix_fields: Mapping[str, Any] = field(default_factory=dict)
    trims_prefix: bool = False


def target_of(outline: Outline) -> Target:
    connection = _reachable(outline.connection)
    if connection is None:
        note = tr("promptfoo cannot call {model}, so its provider only echoes the prompt. Choose another model.")
        outline.drop(note.format(model=outline.order.entry.model))
        return Target(given(id="echo", config=named_params(outline, {name: name for name in _OWN_FIELDS}) or None))
    if connection.wire != outline.connection.wire or outline.order.entry.mode == "raw":
        outline.drop(tr("The prompt is sent as chat messages, over the protocol “{name}”.", name=connection.wire))
    call = outline.bench.prepare(_composition(outline), connection)
    body = {name: value for name, value in call.request.body.items() if name not in _WRITTEN_BY_PROMPTFOO}
    if found := _FILLED_IN.search(json.dumps(body, ensure_ascii=False)):
        cause = tr("promptfoo has no escape for {text} in a parameter, a tool or a schema.", text=found[0].strip('":'))
        raise InputError(cause)
    _note_differences(outline, call)
    provider = _provider(connection, outline.model, body, continuing=bool(call.prompt.prefix))
    native = connection.vendor.prefix or NativePrefix()
    mode = None if native.echoed != "never" and call.prefix_mode == "native" else call.prefix_mode
    fields = native.message_fields if connection.wire == "openai-chat" else {}
    return Target(provider, connection.wire, mode, fields, not abilities(connection, outline.model).trailing_whitespace)


def judge_of(outline: Outline, model: str) -> Provider | None:
    name, model = split_model(model)
    connection = _reachable(outline.bench.connections.get(name))
    return _provider(connection, model, {}, continuing=False) if connection else None


def _reachable(connection: Connection) -> Connection | None:
    connection = replace(connection, protocol="openai-chat") if connection.wire in _AS_CHAT else connection
    return connection if connection.wire in _IDS else None


def _composition(outline: Outline) -> Composition:
    """promptfoo resolves every `$ref` in its configuration, as a place in that file."""

    def written_out(schema: Mapping[str, Any], owner: str) -> dict[str, Any] | None:
        if (flat := without_references(schema)) is None:
            outline.drop(tr("promptfoo cannot hold the references in {name}, so that is left out.", name=owner))
        return flat

    today, schema = outline.today, outline.project.output_schema
    schemas = ((tool, written_out(tool.parameters, f"“{tool.name}”")) for tool in outline.tools)
    tools = tuple(replace(tool, parameters=flat) for tool, flat in schemas if flat is not None)
    schema = schema and written_out(schema, tr("the output schema"))
    return replace(
        today,
        project=today.project.model_copy(update={"output_schema": schema}),
        entry=today.entry.model_copy(update={"mode": "chat"}),
        prompt=replace(today.prompt, tools=tools),
    )


def _note_differences(outline: Outline, call: Call) -> None:
    connection, params = call.connection, outline.params
    if lost := [name for name in ("timeout", "retries") if getattr(params, name) is not None]:
        outline.drop(tr("{format} has no place for {names}.", format=outline.format_title, names=quoted_names(lost)))
    if call.own_stops:
        note = tr("promptfoo does not cut the answer at {texts}, which the provider cannot take.")
        outline.drop(note.format(texts=listed(json.dumps(text, ensure_ascii=False) for text in call.own_stops)))
    if connection.wire == "anthropic" and "temperature" not in call.request.body:
        outline.drop(tr("promptfoo may send a temperature of 0, as none is set."))
    if connection.header_names or connection.proxy or connection.ca_file:
        outline.drop(tr("The connection's extra headers, proxy and certificates are left out."))
    if abilities(connection, outline.model).alternating_roles:
        outline.drop(tr("promptfoo does not join neighbouring messages of one role, as this model needs."))
    needs_key = connection.wire in ("anthropic", "gemini") or (connection.wire == "openai-chat" and connection.has_key)
    if needs_key and not connection.key_variables:
        outline.drop(tr("promptfoo reads the key from {name}.", name=_key_variable(connection)))


def _key_variable(connection: Connection) -> str:
    """Always named, or promptfoo would send the vendor's usual key to any address."""
    return next(iter(connection.key_variables), re.sub(r"\W", "_", connection.name.upper()) + "_API_KEY")


def _provider(connection: Connection, model: str, body: dict[str, Any], *, continuing: bool) -> Provider:
    url, wire = chat_url(connection, model, streams=False, continuing=continuing).partition("?")[0], connection.wire
    key, more = _key_variable(connection), {}
    config: dict[str, Any]
    if wire == "openai-chat":
        config = {"apiBaseUrl": url.removesuffix("/chat/completions"), "omitDefaults": True}
        if connection.key_variables or connection.has_key:
            config["apiKeyEnvar"] = key
        else:
            config["useDefaultApiKey"] = False
        if not (connection.vendor.needs_key or connection.has_key) or "apiKeyEnvar" not in config:
            config["apiKeyRequired"] = False
        config |= {name: body.pop(name) for name in _OWN_FIELDS if name in body} | given(passthrough=body or None)
    elif wire == "anthropic":
        config = {"apiBaseUrl": url.removesuffix("/v1/messages"), "apiKeyEnvar": key}
        config |= given(extra_body=body or None)  # of its own fields, promptfoo leaves some out
    elif wire == "gemini":
        root, _, version = url.partition("/models/")[0].rpartition("/")
        config = {"apiBaseUrl": root, "apiVersion": version, "apiKey": "{{ env." + key + " }}"}
        config |= given(passthrough=body or None)
    else:
        config, more = given(passthrough=body or None), {"env": {"OLLAMA_BASE_URL": url.removesuffix("/api/chat")}}
    return {"id": f"{_IDS[wire]}:{model}", **more, "config": config | {"showThinking": False}}
