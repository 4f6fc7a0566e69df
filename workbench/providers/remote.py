"""What all protocols share in talking to a server."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.protocols import side_url
from workbench.core.chunks import Chunk, Sent
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_TIMEOUT
from workbench.providers import limits
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.catalogue import abilities
from workbench.providers.failures import http_failure, unreadable
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.reading import MISSHAPEN, Reader, count, cut_short, decoded, is_cut_short

if TYPE_CHECKING:
    from workbench.providers.transport import Reply

_FETCH_SECONDS = 15


class RemoteProvider(ABC):
    streams_lines = False  # a stream is lines of JSON, not server-sent events
    list_path = "models"

    def __init__(self, transport: LazyTransport) -> None:
        self._transport = transport

    @abstractmethod
    def url(self, question: Question) -> str: ...

    @abstractmethod
    def body(self, question: Question) -> dict[str, Any]: ...

    @abstractmethod
    def reader(self, request: Request, access: Access) -> Reader: ...

    def key_headers(self, connection: Connection, key: str) -> dict[str, str]:
        name = connection.vendor.key_header
        return {name: key} if name else {"Authorization": f"Bearer {key}"}

    def list_url(self, connection: Connection) -> str:
        return side_url(connection, self.list_path)

    def listed(self, listing: Any) -> Iterator[ModelInfo]:
        for row in listing if isinstance(listing, list) else listing["data"] or ():
            names = ("context_length", "max_model_len", "max_context_length", "max_input_tokens", "context_window")
            sizes = (*(count(row, name) for name in names), count(row, "meta", "n_ctx"))
            yield ModelInfo(str(row["id"]), next(filter(None, sizes), None))

    def build(self, question: Question) -> Request:
        timeout = question.params.timeout or DEFAULT_TIMEOUT
        return Request(self.url(question), self.body(question), timeout, (), question.model, question.streams)

    def headers(self, connection: Connection, key: str) -> dict[str, str]:
        return {"Content-Type": "application/json"} | (self.key_headers(connection, key) if key else {})

    def context_size(self, model: str) -> int | None:
        return abilities(None, model).context_size

    async def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        transport, reader = await self._transport.get(), self.reader(request, access)
        headers = self.headers(access.connection, access.key)
        yield Sent()
        async with transport.open(request.url, headers, request.body, access, request.timeout) as reply:
            if reply.status >= 300:
                raise http_failure(reply.status, reply.headers, await reply.complaint(), access, request)
            async with aclosing(self._payloads(reply, reader)) as payloads:
                async for data in payloads:
                    before = reader.size.characters
                    try:
                        chunks = reader.read(decoded(data, access))
                    except ProviderError:
                        if reply.has_ended and is_cut_short(data):
                            continue  # `ending` knows whether the answer needed it
                        raise
                    for chunk in chunks:
                        yield chunk
                    if reader.size.characters > before:
                        reply.note_progress()
                    if reader.saw_end_mark:
                        await reply.skip(payloads)
                        break
        for chunk in reader.ending():
            yield chunk

    async def list_models(self, access: Access) -> list[ModelInfo]:
        text = await self.fetch(self.list_url(access.connection), None, access)
        try:
            models = list(islice(self.listed(json.loads(text)), limits.MODELS + 1))
        except MISSHAPEN:
            raise unreadable(text, access) from None
        if len(models) > limits.MODELS:
            raise limits.exceeded(tr("The server lists more than {limit} models."), limits.MODELS)
        return [
            ModelInfo(each.name, each.context_size or abilities(access.connection, each.name).context_size, each.remark)
            for each in models
        ]

    async def fetch(self, url: str, body: Any, access: Access, request: Request | None = None) -> str:
        """With a `request`, it waits as long as for an answer, and a failure can name the model."""
        transport, headers = await self._transport.get(), self.headers(access.connection, access.key)
        async with transport.open(url, headers, body, access, request.timeout if request else _FETCH_SECONDS) as reply:
            if reply.status >= 300:
                raise http_failure(reply.status, reply.headers, await reply.complaint(), access, request)
            if not reply.is_json:
                return await reply.complaint()
            data = await reply.whole()
        if not data.rstrip().endswith((b"}", b"]")) and is_cut_short(data):
            raise cut_short()
        return decoded(data, access)

    async def _payloads(self, reply: "Reply", reader: Reader) -> AsyncGenerator[bytes, None]:
        if reply.is_event_stream:
            split = reply.events
        elif not reply.is_json:
            raise unreadable(await reply.complaint(), reader.access)
        elif self.streams_lines and reader.request.streams:
            split = reply.lines
        else:
            yield await reply.whole()
            return
        async with aclosing(split(is_complete=lambda: reader.reason is not None)) as payloads:
            async for data in payloads:
                yield data
