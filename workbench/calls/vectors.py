"""The vectors of texts, from the embedded model or from a connection's."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.chunks import Chunk, Sent
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_RETRIES
from workbench.providers.catalogue import abilities
from workbench.providers.embedded.embeddings import Embedder
from workbench.providers.recent_vectors import RecentVectors
from workbench.providers.registry import Providers

LOCAL = "local"

_RATE_LIMIT_RETRIES = 6  # many batches in a row meet limits as a matter of course


class Vectors:
    """A model is "local" or "CONNECTION/MODEL". Its vectors have length 1, so a dot product is a cosine."""

    def __init__(self, embedder: Embedder, connections: ConnectionStore, providers: Providers) -> None:
        self._embedder, self._connections, self._providers = embedder, connections, providers
        self._recent: defaultdict[str, RecentVectors] = defaultdict(RecentVectors)  # by model
        self._addresses: dict[str, str] = {}  # where each model's remembered vectors came from
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def known(self, model: str, texts: Sequence[str]) -> list[list[float]] | None:
        """Blocks, but makes no request, reads no key and downloads nothing. Any thread may call it."""
        if model == LOCAL:
            with suppress(ProviderError):  # `fetch` reports it
                return self._embedder.embed(texts) if self._embedder.is_downloaded() else None
            return None
        found = self._recent[model].recall(texts)
        return [list(found[text]) for text in texts] if all(text in found for text in texts) else None

    async def fetch(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Downloads or calls as needed. Raises `ProviderError` or `InputError`."""
        if model == LOCAL:
            return await asyncio.to_thread(self._embedder.embed, texts)
        connection_name, _, name = model.partition("/")
        if not (connection_name and name):
            raise InputError(tr("An embedding model is “local” or CONNECTION/MODEL, not “{model}”.", model=model))
        connection = await asyncio.to_thread(self._connections.get, connection_name)
        from workbench.providers.embedding import require_embeddings

        require_embeddings(connection)
        async with self._turns[model]:  # the cases of a test share their examples, which are paid for once
            if self._addresses.get(model) != connection.address:
                self._recent[model], self._addresses[model] = RecentVectors(), connection.address
            found = await self._completed(connection, name, texts, self._recent[model])
            if len(set(map(len, found.values()))) > 1:
                del self._recent[model]
                message = tr("{model} now gives vectors of another size than before. Try again.", model=model)
                raise ProviderError("stream_error", message)
        return [list(found[text]) for text in texts]

    async def _completed(
        self, connection: Connection, name: str, texts: Sequence[str], recent: RecentVectors
    ) -> dict[str, Sequence[float]]:
        found = recent.recall(texts)
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            access = await asyncio.to_thread(self._connections.access, connection)
            size = abilities(connection, name).most_embedded
            for batch in (missing[start : start + size] for start in range(0, len(missing), size)):
                vectors = await self._ask(access, name, batch)
                found |= recent.remember(dict(zip(batch, vectors, strict=True)), extra_room=len(texts))
        return found

    async def _ask(self, access: Access, name: str, texts: Sequence[str]) -> list[list[float]]:
        from workbench.calls.retries import with_retries
        from workbench.providers.embedding import embedding_request, read_vectors
        from workbench.providers.remote import RemoteProvider

        provider = self._providers.get(access.connection.wire)
        assert isinstance(provider, RemoteProvider)
        request, reply = embedding_request(access.connection, name, texts), ""

        async def attempt() -> AsyncGenerator[Chunk, None]:
            nonlocal reply
            yield Sent()
            reply = await provider.fetch(request.url, request.body, access, request)

        async with aclosing(with_retries(attempt, DEFAULT_RETRIES, _RATE_LIMIT_RETRIES)) as progress:
            async for _ in progress:
                pass
        return read_vectors(reply, access, len(texts))
