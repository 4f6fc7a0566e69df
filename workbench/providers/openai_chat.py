"""The `openai-chat` protocol: POST /chat/completions, answered with server-sent events or one body."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from workbench.connections.connection import Access
from workbench.connections.presets import NativePrefix
from workbench.core.chunks import (
    Chunk,
    Finish,
    FinishReason,
    Note,
    ReasoningDelta,
    Sent,
    TextDelta,
    ToolCallDelta,
    Usage,
)
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_TIMEOUT
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.failures import http_failure, stream_failure, unreadable
from workbench.providers.lazy_transport import LazyTransport

if TYPE_CHECKING:
    from workbench.providers.transport import Reply

_LIST_SECONDS = 15
_FINISHES: dict[str, FinishReason] = {
    "stop": "stop",
    "eos": "stop",
    "length": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "tool_calls": "tool_calls",
    "function_call": "tool_calls",
    "content_filter": "filtered",
    "sensitive": "filtered",
}
_FAILED_FINISHES = ("error", "abort", "network_error", "insufficient_system_resource")


def chat_body(question: Question) -> dict[str, Any]:
    vendor, params = question.connection.vendor, question.params
    body: dict[str, Any] = {"model": question.model, "messages": [message.as_json() for message in question.messages]}
    if question.prefix:
        native = vendor.prefix or NativePrefix()
        body["messages"].append({"role": "assistant", "content": question.prefix, **native.message_fields})
        body.update(native.body_fields)
    settings = {
        "temperature": params.temperature,
        "top_p": params.top_p,
        "max_tokens": params.max_tokens,
        "stop": params.stop or None,
        "seed": params.seed,
        "reasoning_effort": params.reasoning,
        "logprobs": None if params.logprobs is None else True,
        "top_logprobs": params.logprobs or None,
    }
    return body | {vendor.field_names.get(name, name): value for name, value in settings.items() if value is not None}


class OpenAIChat:
    def __init__(self, transport: LazyTransport) -> None:
        self._transport = transport

    def build(self, question: Question) -> Request:
        body = chat_body(question) | {"stream": question.params.stream is not False}
        if body["stream"] and question.connection.vendor.usage_on_request:
            body["stream_options"] = {"include_usage": True}
        return Request(question.connection.url("chat/completions"), body, question.params.timeout or DEFAULT_TIMEOUT)

    def headers(self, key: str) -> dict[str, str]:
        return {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})

    def context_size(self, model: str) -> int | None:
        return None

    async def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        transport, model = await self._transport.get(), str(request.body.get("model"))
        reader = _Reader(access, model)
        yield Sent()
        async with transport.open(
            request.url, self.headers(access.key), request.body, access, request.timeout
        ) as reply:
            if reply.status >= 300:
                raise http_failure(reply.status, reply.headers, await reply.text(), access, model)
            async with aclosing(_payloads(reply, reader)) as payloads:
                async for data in payloads:
                    for chunk in reader.read(data):
                        yield chunk
                    if reader.saw_end_mark:
                        break
        for chunk in reader.ending():
            yield chunk

    async def list_models(self, access: Access) -> list[ModelInfo]:
        transport, url = await self._transport.get(), access.connection.url("models")
        async with transport.open(url, self.headers(access.key), None, access, _LIST_SECONDS) as reply:
            text = await reply.text()
        if reply.status >= 300:
            raise http_failure(reply.status, reply.headers, text, access, "")
        try:
            listing = json.loads(text)
            rows = listing if isinstance(listing, list) else listing["data"] or []
            return [ModelInfo(str(row["id"]), _listed_context_size(row)) for row in rows]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise unreadable(text, access) from None


async def _payloads(reply: "Reply", reader: "_Reader") -> AsyncGenerator[str, None]:
    if not reply.is_event_stream:
        yield await reply.text()
        return
    async with aclosing(reply.events(is_complete=lambda: reader.has_finished)) as events:
        async for data in events:
            yield data


def _listed_context_size(row: dict[str, Any]) -> int | None:
    sizes = (row.get("context_length"), row.get("max_model_len"), (row.get("meta") or {}).get("n_ctx"))
    return next((size for size in sizes if isinstance(size, int)), None)


class _Reader:
    """Turns the events of a stream, or one whole body, into chunks."""

    def __init__(self, access: Access, model: str) -> None:
        self._access, self._model = access, model
        self._reason: str | None = None
        self._refusal = ""
        self.saw_end_mark = False

    @property
    def has_finished(self) -> bool:
        return self._reason is not None

    def read(self, data: str) -> list[Chunk]:
        if data.strip() == "[DONE]":
            self.saw_end_mark = True
            return []
        try:
            event = json.loads(data)
            if event.get("error") or event.get("object") == "error":
                raise stream_failure(data, self._access, self._model)
            return list(self._chunks(event))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise unreadable(data, self._access) from None

    def _chunks(self, event: dict[str, Any]) -> Iterator[Chunk]:
        for choice in event.get("choices") or ():
            if choice.get("index"):
                continue  # a further sample, asked for through `extra`
            delta = choice.get("delta") or choice.get("message") or {}
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                yield ReasoningDelta(_text(reasoning))
            yield from _content(delta.get("content"))
            for position, call in enumerate(delta.get("tool_calls") or ()):
                function = call.get("function") or {}
                arguments = function.get("arguments") or ""
                arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
                yield ToolCallDelta(int(call.get("index", position)), _text(function.get("name") or ""), arguments)
            self._refusal += delta.get("refusal") or ""
            self._reason = _text(choice.get("finish_reason") or "") or self._reason
            self.saw_end_mark = self.saw_end_mark or ("message" in choice and "delta" not in choice)
        if usage := event.get("usage"):
            counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"))
            yield Usage(*(count if isinstance(count, int) else None for count in counts))

    def ending(self) -> Iterator[Chunk]:
        reason = self._reason
        if reason is None and not self.saw_end_mark:
            raise ProviderError("stream_error", tr("The stream ended before the answer did."))
        if reason in _FAILED_FINISHES:
            raise ProviderError("stream_error", tr("The server gave up on the answer ({reason}).", reason=reason))
        if self._refusal:
            yield Note(tr("The model refused: {words}", words=self._refusal))
        elif reason and reason not in _FINISHES:
            yield Note(tr("The server's reason for finishing was “{reason}”.", reason=reason))
        yield Finish("filtered" if self._refusal else _FINISHES.get(reason or "stop", "stop"))


def _content(content: Any) -> Iterator[Chunk]:
    if isinstance(content, list):  # Mistral mixes text and thinking parts
        for part in content:
            if thoughts := "".join(thought.get("text", "") for thought in part.get("thinking") or ()):
                yield ReasoningDelta(thoughts)
            yield from _content(part.get("text"))
    elif content:
        yield TextDelta(_text(content))


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value
