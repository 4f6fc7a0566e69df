"""Finds the provider for a protocol."""

from workbench.connections.protocols import plugins
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.providers.anthropic import Anthropic
from workbench.providers.base import Provider
from workbench.providers.ernie_token import ErnieToken
from workbench.providers.gemini import Gemini
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.local import LocalModels
from workbench.providers.ollama import Ollama
from workbench.providers.openai_chat import OpenAIChat
from workbench.providers.openai_completions import OpenAICompletions
from workbench.providers.openai_responses import OpenAIResponses
from workbench.providers.plugin import Plugin


class Providers:
    def __init__(self, transport: LazyTransport, local_models: LocalModels) -> None:
        self._transport = transport
        self._providers: dict[str, Provider] = {
            "embedded": local_models,
            "openai-chat": OpenAIChat(transport),
            "openai-responses": OpenAIResponses(transport),
            "openai-completions": OpenAICompletions(transport),
            "anthropic": Anthropic(transport),
            "gemini": Gemini(transport),
            "ollama": Ollama(transport),
            "ernie-token": ErnieToken(transport),
        }

    def get(self, protocol: str) -> Provider:
        if protocol not in self._providers:
            if protocol not in plugins():
                raise InputError(tr("No installed package adds the protocol “{name}”.", name=protocol))
            self._providers[protocol] = Plugin(self._transport, protocol)
        return self._providers[protocol]
