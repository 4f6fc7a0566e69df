"""The embedded model, offered as a provider like any other."""

from collections.abc import AsyncGenerator
from contextlib import suppress

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.core.chunks import Chunk
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_TIMEOUT
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.embedded.catalogue import embedded_models, size_text
from workbench.providers.embedded.engine import EmbeddedEngine
from workbench.providers.embedded.request import read_request


class LocalModels:
    def __init__(self, engine: EmbeddedEngine) -> None:
        self._engine = engine

    def build(self, question: Question) -> Request:
        from workbench.providers.openai_chat import chat_body

        body, model = chat_body(question), embedded_models().get(question.model)
        notes = []
        if model and body["messages"]:
            with suppress(ProviderError):  # sending the request reports it
                notes = read_request(body, model)[1]
        return Request(f"embedded:{question.model}", body, DEFAULT_TIMEOUT, tuple(notes))

    def headers(self, connection: Connection, key: str) -> dict[str, str]:
        return {}

    def context_size(self, model: str) -> int | None:
        known = embedded_models().get(model)
        return known.context_size if known else None

    def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        return self._engine.stream(request.body)

    async def list_models(self, access: Access) -> list[ModelInfo]:
        return [
            ModelInfo(name, model.context_size, self.download_notice(name) or tr("downloaded"))
            for name, model in embedded_models().items()
        ]

    def download_notice(self, name: str) -> str | None:
        model = embedded_models().get(name)
        if model is None or self._engine.is_downloaded(name):
            return None
        return tr("{size} download on first use", size=size_text(model.download_bytes))
