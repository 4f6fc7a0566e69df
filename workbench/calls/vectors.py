"""The vectors of texts, from the embedded model or from a connection's."""

import asyncio
import hashlib
import threading
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress

from workbench.connections.connection import Access, Connection
from workbench.connections.store import ConnectionStore
from workbench.core.chunks import Chunk, Sent
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_RETRIES
from workbench.providers.catalogue import abilities
from workbench.providers.embedded.embeddings import Embedder
from workbench.providers.registry import Providers

LOCAL = "local"

_REMEMBERED = 4096  # texts, besides those of the latest fetch
_RATE_LIMIT_RETRIES = 6  # many batches in a row meet limits as a matter of course

_Key = tuple[str, bytes]  # the model, and a digest, as a text may be huge


class Vectors:
    """A model is "local" or "CONNECTION/MODEL". Its vectors have length 1, so a dot product is a cosine."""

    def __init__(self, embedder: Embedder, connections: ConnectionStore, providers: Providers) -> None:
        self._embedder, self._connections, self._providers = embedder, connections, providers
        self._lock = threading.Lock()
        self._recent: OrderedDict[_Key, array[float]] = OrderedDict()
        self._addresses: dict[str, str] = {}  # where each model's remembered vectors came from
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def known(self, model: str, texts: Sequence[str]) -> list[list[float]] | None:
        """Blocks, but makes no request, reads no key and downloads nothing. Any thread may call it."""
        if model == LOCAL:
            with suppress(ProviderError):  # `fetch` reports it
                return self._embedder.embed(texts) if self._embedder.is_downloaded() else None
            return None
        keys = _keys(model, texts)
        found = self._recall(keys)
        return [found[key].tolist() for key in keys] if all(key in found for key in keys) else None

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
        keys = _keys(model, texts)
        async with self._turns[model]:  # the cases of a test share their examples, which are paid for once
            if self._addresses.get(model) != connection.address:
                self._forget(model)
                self._addresses[model] = connection.address
            found = await self._completed(connection, name, dict(zip(keys, texts, strict=True)))
            if len(set(map(len, found.values()))) > 1:
                self._forget(model)
                message = tr("{model} now gives vectors of another size than before. Try again.", model=model)
                raise ProviderError("stream_error", message)
        return [found[key].tolist() for key in keys]

    async def _completed(
        self, connection: Connection, name: str, texts: Mapping[_Key, str]
    ) -> "dict[_Key, array[float]]":
        found = self._recall(list(texts))
        if missing := [key for key in texts if key not in found]:
            access = await asyncio.to_thread(self._connections.access, connection)
            size = abilities(connection, name).most_embedded
            for batch in (missing[start : start + size] for start in range(0, len(missing), size)):
                vectors = await self._ask(access, name, [texts[key] for key in batch])
                new = {key: array("f", vector) for key, vector in zip(batch, vectors, strict=True)}
                self._remember(new, most=_REMEMBERED + len(texts))
                found |= new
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

    def _recall(self, keys: Sequence[_Key]) -> "dict[_Key, array[float]]":
        with self._lock:
            found = {key: self._recent[key] for key in keys if key in self._recent}
            for key in found:
                self._recent.move_to_end(key)
        return found

    def _remember(self, vectors: "Mapping[_Key, array[float]]", most: int) -> None:
        with self._lock:
            self._recent.update(vectors)
            while len(self._recent) > most:
                self._recent.popitem(last=False)

    def _forget(self, model: str) -> None:
        with self._lock:
            for key in [key for key in self._recent if key[0] == model]:
                del self._recent[key]


def _keys(model: str, texts: Sequence[str]) -> list[_Key]:
    return [(model, hashlib.sha256(text.encode(errors="surrogatepass")).digest()) for text in texts]
