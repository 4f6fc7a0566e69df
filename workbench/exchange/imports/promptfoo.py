"""A promptfoo configuration. Its prompts become variants, and its providers models."""

import re
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.exchange.imports.documents import as_object, as_string, is_data_file, listed
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.models import connection_at, connection_named, model_reference
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.promptfoo_files import is_reference, with_files
from workbench.exchange.imports.promptfoo_prompts import read_prompts
from workbench.exchange.imports.promptfoo_tests import read_tests
from workbench.exchange.imports.turns import History

_NO_MODELS = ("echo", "file", "exec", "python", "golang", "ruby", "http", "https", "ws", "wss", "webhook")
_SWITCHES = ("omitDefaults", "showThinking", "useDefaultApiKey", "apiKeyRequired")  # they turn promptfoo's habits off
_APIS = re.compile(r"^(?:chat|messages|responses|(completion)):")


def read_promptfoo(document: Any, draft: Draft) -> None:
    fields = dict(document)
    draft.name = as_string(fields.pop("description", None), "description").strip() or draft.name
    _take_providers(draft, fields.pop("providers", None) or fields.pop("targets", None))
    prompts = read_prompts(draft, fields.pop("prompts", None))
    if not prompts:
        raise InputError(sentences(tr("It has no prompt that can be read."), *draft.dropped[-1:]))
    draft.turns = prompts[0].turns
    for number, prompt in enumerate(prompts[1:], 2):
        name = re.sub(r"[^\w.-]+", "-", prompt.label).strip("-")[:40] or f"prompt-{number}"
        draft.variants[draft.free_variant_name(name)] = prompt.turns
    histories = {turn.variable for prompt in prompts for turn in prompt.turns if isinstance(turn, History)}
    read_tests(draft, fields, histories)
    draft.drop_fields({name: value for name, value in fields.items() if name != "$schema"})


def _take_providers(draft: Draft, given: Any) -> None:
    for entry in listed(given):
        is_file = isinstance(entry, str) and is_reference(entry) and is_data_file(entry)
        for provider in listed(with_files(draft, entry) if is_file else entry):
            _take_provider(draft, provider)
    if not draft.models:
        return
    own = [model["params"] for model in draft.models]
    draft.params = {name: value for name, value in own[0].items() if all(p.get(name) == value for p in own)}
    for model in draft.models:
        model["params"] = {name: value for name, value in model["params"].items() if name not in draft.params}


def _take_provider(draft: Draft, given: Any) -> None:
    provider = {"id": given} if isinstance(given, str) else as_object(given, "providers")
    if "id" not in provider and len(provider) == 1:
        [(name, settings)] = provider.items()
        provider = as_object(settings, "providers") | {"id": name}
    vendor, _, name = as_string(provider.pop("id", None), "id").partition(":")
    config = as_object(provider.pop("config", None), "config")
    api = _APIS.match(name)
    name = name[api.end() :] if api else "" if name in ("chat", "completion") else name
    name = name or as_string(config.pop("model", None), "model")
    connection = connection_named(vendor)
    if connection and (address := config.pop("apiBaseUrl", None)):
        connection = connection_at(str(address))
    if not name or vendor in _NO_MODELS:
        draft.drop(tr("The provider “{name}” is not a model, and is left out.", name=vendor))
        config = config if vendor == "echo" else {}
    reference = model_reference(draft, name, connection or "custom") if name and vendor not in _NO_MODELS else None
    for setting in config.keys() & {"tools", "functions", "response_format"}:
        config[setting] = with_files(draft, config[setting])
    params = read_parameters(
        draft, {name: config[name] for name in config if name not in _SWITCHES}, "config", reference
    )
    draft.drop_fields(provider, "providers")
    if reference:
        draft.models.append({"model": reference, "params": params, "mode": "raw" if api and api[1] else "chat"})
    else:
        draft.params = params
