"""Finds the connection for a model that another tool names."""

import re
from typing import Any
from urllib.parse import urlsplit

from workbench.connections.presets import CUSTOM_PRESET, presets
from workbench.core.i18n import tr
from workbench.exchange.imports.draft import Draft

_VENDORS = {
    **dict.fromkeys(("google", "googleai", "google-genai", "google_genai", "vertex", "vertexai"), "gemini"),
    **dict.fromkeys(("azure_openai", "azureopenai", "azure-openai", "foundry"), "azure"),
    **dict.fromkeys(("mistralai", "mistral-ai"), "mistral"),
    **dict.fromkeys(("alibaba", "dashscope"), "qwen"),
    "llama": "llamacpp",
}
_FAMILIES = {
    "ollama": r"[\w.-]+:[\w.-]+$",
    "openai": r"gpt-(?!oss)|chatgpt|o\d(-|$)|ft:gpt",
    "anthropic": r"claude",
    "gemini": r"gemini",
    "deepseek": r"deepseek-(chat|reasoner|v\d)",
    "mistral": r"(mistral|codestral|ministral|magistral|pixtral)-",
    "qwen": r"qwen[\d.]*-(max|plus|turbo|flash)",
    "glm": r"glm-",
    "moonshot": r"kimi-|moonshot-",
    "ernie": r"ernie-",
    "tencent": r"hunyuan-",
    "local": r"smollm2-\d+m$",
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def connection_named(vendor: str) -> str | None:
    name = _VENDORS.get(vendor.lower(), vendor.lower())
    return name if name in presets() else None


def connection_at(url: str) -> str:
    """An address is never carried, as a project cannot choose where a key goes."""
    place = _place(url)
    if place[0].endswith(".azure.com"):
        return "azure"
    known = (name for name, preset in presets().items() if preset.base_url and _place(preset.base_url) == place)
    return next(known, CUSTOM_PRESET)


def _place(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        return "localhost" if parts.hostname in _LOOPBACK else parts.hostname or "", parts.port
    except ValueError:
        return "", None


def model_reference(draft: Draft, name: str, connection: str | None = None) -> str | None:
    if not (name := name.strip()):
        return None
    if re.search(r"\$\{|\$[A-Z]|\{\{", name):
        draft.drop(tr("The model is named by a variable, {name}, which is not looked up.", name=name))
        return None
    vendor, _, rest = name.partition("/")
    if connection is None and rest and (connection := connection_named(vendor)):
        name = rest
    connection = connection or next((each for each, start in _FAMILIES.items() if re.match(start, name)), CUSTOM_PRESET)
    if connection == CUSTOM_PRESET:
        draft.drop(unknown_server_note(name))
    return f"{connection}/{name}"


def unknown_server_note(model: str) -> str:
    return tr("The server of the model “{name}” is not carried. Choose a connection for it.", name=model)


def add_model(draft: Draft, name: str, connection: str | None = None, **settings: Any) -> None:
    if reference := model_reference(draft, name, connection):
        draft.models.append({"model": reference, **settings})
