"""A request body of OpenAI's, Anthropic's, Gemini's or Ollama's API, or just its messages."""

import re
from typing import Any

from workbench.connections.presets import CUSTOM_PRESET, presets
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_string
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.messages import turns_of
from workbench.exchange.imports.models import add_model, connection_at
from workbench.exchange.imports.parameters import keep_as_extra, take_known
from workbench.exchange.imports.text import note_idle_fields
from workbench.exchange.imports.vendors import take_messages

_MODEL_IN_PATH = re.compile(r"/(?:models|deployments)/([^/:?]+)")


def is_request(body: Any) -> bool:
    return isinstance(body, dict) and bool(body.keys() & {"messages", "contents", "input", "prompt"})


def read_messages(messages: Any, draft: Draft) -> None:
    read_request({"messages": messages}, draft)
    note_idle_fields(draft)


def read_request(given: Any, draft: Draft, url: str = "") -> None:
    body = as_object(given, "body")
    take_settings(draft, body, url)
    draft.turns = turns_of(draft, take_messages(body))
    draft.drop_fields(body)
    draft.awaits_input = bool(draft.turns) and all(getattr(turn, "role", "") == "system" for turn in draft.turns)


def take_settings(draft: Draft, body: dict[str, Any], url: str) -> None:
    """Leaves only the messages in `body`."""
    texts = ("messages", "contents", "input", "prompt", "images", "system", "instructions")
    protocol = _protocol(body, url)
    settings = {name: body.pop(name) for name in list(body) if name not in texts and not name.startswith("system")}
    is_raw = settings.pop("raw", False) or (
        "prompt" in body and not body.keys() & {"messages", "contents", "input"} and protocol != "ollama"
    )
    in_path = _MODEL_IN_PATH.search(url)
    model = as_string(settings.pop("model", None) or settings.pop("modelId", None), "model").removeprefix("models/")
    model = model or (in_path[1] if in_path else "")
    connection = connection_at(url) if "//" in url or url[:1].isalnum() else None
    if connection == CUSTOM_PRESET and protocol in ("ollama", "gemini"):
        draft.drop(tr("The server's address is left out, so the connection “{name}” is used.", name=protocol))
    if connection in (None, CUSTOM_PRESET) and protocol in ("ollama", "gemini"):
        connection = protocol
    add_model(draft, model, connection, **({"mode": "raw"} if is_raw else {}))
    rest = take_known(draft, settings, draft.params)
    preset = presets().get(draft.models[0]["model"].partition("/")[0]) if draft.models else None
    # Other fields mean something only to the API for which they were written.
    if protocol != "openai-responses" and (preset is None or protocol in (preset.protocol, "")):
        keep_as_extra(draft, rest, draft.params)
    else:
        draft.drop_fields(rest)


def _protocol(body: dict[str, Any], url: str) -> str:
    """Empty where the body does not tell: a simple one suits several APIs."""
    if "contents" in body:
        return "gemini"
    if re.search("/api/(chat|generate)", url) or body.keys() & {"options", "keep_alive", "think"}:
        return "ollama"
    if "input" in body and "messages" not in body:
        return "openai-responses"
    if "/v1/messages" in url or ("messages" in body and "system" in body):
        return "anthropic"
    return "openai-chat" if "/completions" in url else ""
