"""Finds the provider for a protocol."""

from workbench.providers.base import Provider
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.local import LocalModels
from workbench.providers.openai_chat import OpenAIChat


class Providers:
    def __init__(self, transport: LazyTransport, local_models: LocalModels) -> None:
        self._providers: dict[str, Provider] = {"embedded": local_models, "openai-chat": OpenAIChat(transport)}

    def get(self, protocol: str) -> Provider:
        return self._providers[protocol]
