"""A protocol from another package. It sees only plain data, so it imports nothing of ours; see docs/providers.md."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.protocols import chat_url, plugins
from workbench.core.chunks import Chunk, Usage
from workbench.core.errors import InputError, ProviderError, WorkbenchError
from workbench.core.i18n import tr
from workbench.core.secrets import masked
from workbench.providers.base import Question, Request
from workbench.providers.failures import stream_failure
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.reading import Event, Reader, count, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import function_tools, given

_NOT_FOR_THE_BODY = ("timeout", "retries", "stream", "extra")


class Plugin(RemoteProvider):
    streams_lines = True

    def __init__(self, transport: LazyTransport, name: str) -> None:
        super().__init__(transport)
        self._name = name
        with self._blamed():
            self._code = plugins()[name].load()

    def url(self, question: Question) -> str:
        with self._blamed():
            return chat_url(question.connection, path=string(self._request(question)["path"]).lstrip("/"))

    def body(self, question: Question) -> dict[str, Any]:
        with self._blamed():
            return dict(json.loads(json.dumps(self._request(question)["body"], allow_nan=False)))

    def key_headers(self, connection: Connection, key: str) -> dict[str, str]:
        if not hasattr(self._code, "headers"):
            return super().key_headers(connection, key)
        with self._blamed(key):
            return {string(name): string(value) for name, value in self._code.headers(key).items()}

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access, self)

    def read(self, event: Event) -> Mapping[str, Any]:
        with self._blamed(sent=True):
            return dict(self._code.read(event) or {})

    def _request(self, question: Question) -> Any:
        params = {name: value for name, value in question.params.given().items() if name not in _NOT_FOR_THE_BODY}
        return self._code.request(
            {
                "model": question.model,
                "messages": [message.as_json() for message in question.messages],
                "prefix": question.prefix,
                "tools": function_tools(question) or [],
                "params": given(**params),
                "output_schema": question.output_schema,
                "stream": question.streams,
            }
        )

    @contextmanager
    def _blamed(self, key: str = "", *, sent: bool = False) -> Iterator[None]:
        try:
            yield
        except WorkbenchError:
            raise
        except Exception as error:
            cause = masked(f"{type(error).__name__}: {error}", [key])
            message = tr("The plug-in for “{name}” failed: {cause}", name=self._name, cause=cause)
            raise (ProviderError("stream_error", message) if sent or key else InputError(message)) from None


class _Reader(Reader):
    finishes = {"stop": "stop", "length": "length", "filtered": "filtered", "tool_calls": "tool_calls"}

    def __init__(self, request: Request, access: Access, plugin: Plugin) -> None:
        super().__init__(request, access)
        self._plugin = plugin
        self._counts: Event = {}

    def failure(self, event: Event, data: str) -> ProviderError | None:
        return None  # only the plug-in knows what an error looks like

    def chunks(self, event: Event) -> Iterator[Chunk]:
        found = self._plugin.read(event)
        if error := found.get("error"):
            raise stream_failure(json.dumps(str(error)), self.access, self.request)
        yield from written(found.get("text"), found.get("reasoning"))
        for call in found.get("tool_calls") or ():
            yield self.tool_call(call.get("index"), call.get("name"), call.get("arguments"), call.get("id"))
        if counts := given(input_tokens=found.get("input_tokens"), output_tokens=found.get("output_tokens")):
            self._counts |= counts
            yield Usage(count(self._counts, "input_tokens"), count(self._counts, "output_tokens"))
        self.reason = string(found.get("finish")) or self.reason
