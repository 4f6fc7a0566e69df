"""Finds the provider for a protocol, and loads it on first use."""

from pkgutil import resolve_name

from workbench.connections.protocols import plugins
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.providers.base import Provider
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.local import LocalModels

_BUILT_IN = {
    "openai-chat": "workbench.providers.openai_chat:OpenAIChat",
    "openai-responses": "workbench.providers.openai_responses:OpenAIResponses",
    "openai-completions": "workbench.providers.openai_completions:OpenAICompletions",
    "anthropic": "workbench.providers.anthropic:Anthropic",
    "gemini": "workbench.providers.gemini:Gemini",
    "ollama": "workbench.providers.ollama:Ollama",
    "ernie-token": "workbench.providers.ernie_token:ErnieToken",
}


class Providers:
    def __init__(self, transport: LazyTransport, local_models: LocalModels) -> None:
        self._transport = transport
        self._providers: dict[str, Provider] = {"embedded": local_models}

    def get(self, protocol: str) -> Provider:
        return self._providers.get(protocol) or self._providers.setdefault(protocol, self._new(protocol))

    def _new(self, protocol: str) -> Provider:
        if protocol in _BUILT_IN:
            provider: Provider = resolve_name(_BUILT_IN[protocol])(self._transport)
            return provider
        if protocol not in plugins():
            raise InputError(tr("No installed package adds the protocol “{name}”.", name=protocol))
        from workbench.providers.plugin import Plugin

        return Plugin(self._transport, protocol)
