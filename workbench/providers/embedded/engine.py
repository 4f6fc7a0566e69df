"""Streams answers from the embedded models, each of which runs in a child process."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.core.chunks import Chunk, Finish, Note
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.providers.embedded.catalogue import EmbeddedModel, embedded_models
from workbench.providers.embedded.client import Workers
from workbench.providers.embedded.request import read_request
from workbench.providers.embedded.store import ModelStore


class EmbeddedEngine:
    """Belongs to no event loop or thread. A model stays loaded until `close`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._workers = Workers(self._folder)

    def is_downloaded(self, name: str) -> bool:
        model = embedded_models().get(name)
        return model is not None and ModelStore(self._folder, model).is_present()

    async def stream(self, body: Mapping[str, Any]) -> AsyncGenerator[Chunk, None]:
        model = _find_model(body.get("model"))
        request, notes = read_request(body, model)
        for note in notes:
            yield Note(note)

        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Chunk | ProviderError] = asyncio.Queue()

        def deliver(event: Chunk | ProviderError) -> None:
            with suppress(RuntimeError):  # the loop was closed with this stream still open
                loop.call_soon_threadsafe(events.put_nowait, event)

        worker, call = self._workers.submit(model.name, request.model_dump(), deliver)
        try:
            while True:
                event = await events.get()
                if isinstance(event, ProviderError):
                    raise event
                yield event
                if isinstance(event, Finish):
                    return
        finally:
            worker.withdraw(call)

    def close(self) -> None:
        """End the child processes. Calls in progress fail, and a later call starts afresh."""
        self._workers.close()


def _find_model(name: Any) -> EmbeddedModel:
    models = embedded_models()
    if isinstance(name, str) and name in models:
        return models[name]
    message = tr("There is no embedded model “{name}”. The choices are: {names}.", name=name, names=listed(models))
    raise ProviderError("model_not_found", message)
