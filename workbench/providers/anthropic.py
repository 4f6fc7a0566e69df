"""The `anthropic` protocol: POST /messages, answered with named events or one body."""

import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Note, Sent, Usage
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.messages import Image, Message, Part, Text
from workbench.providers.base import Question, Request
from workbench.providers.carrying import Piece, laid_out
from workbench.providers.reading import MISSHAPEN, Event, Reader, count, string, total, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import arguments_object, declared, given, split_system

_VERSION = "2023-06-01"  # the later one refuses temperature and top_p on every model
_THOUGHTS = ("thinking", "redacted_thinking")
_REFUSED_THOUGHT = re.compile(r"messages\.\d.*thinking`? block")


class Anthropic(RemoteProvider):
    list_path = "models?limit=1000"

    def url(self, question: Question) -> str:
        return chat_url(question.connection)

    def headers(self, connection: Connection, key: str) -> dict[str, str]:
        return super().headers(connection, key) | {"anthropic-version": _VERSION}

    def key_headers(self, connection: Connection, key: str) -> dict[str, str]:
        return {"x-api-key": key}

    def body(self, question: Question) -> dict[str, Any]:
        params, schema = question.params, question.output_schema
        system, messages = split_system(question)
        turns: list[dict[str, Any]] = []
        for index, message in enumerate(messages):
            if message.role != "tool":
                turns.append({"role": message.role, "content": _content(message)})
                continue
            if not index or messages[index - 1].role != "tool":  # the results of one turn share a message
                turns.append({"role": "user", "content": []})
            result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": _content(message)}
            turns[-1]["content"].append(result | given(is_error=message.is_error or None))
        # Earlier calls need their tools, and signed reasoning is tied to them.
        tools = question.tools if any(message.tool_calls for message in messages) else question.offered
        return given(
            model=question.model,
            system=_content(system) if system else None,
            messages=[*turns, {"role": "assistant", "content": question.prefix}] if question.prefix else turns,
            tools=[declared(tool, "input_schema") for tool in tools] or None,
            tool_choice={"type": "none"} if tools and not question.may_call else None,
            max_tokens=params.max_tokens,
            temperature=params.temperature,
            top_p=params.top_p,
            stop_sequences=params.stop or None,
            output_config=None if schema is None else {"format": {"type": "json_schema", "schema": schema}},
            stream=question.streams,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)

    async def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        """The newest models refuse their own reasoning once anything before it has changed, as a desk does."""
        try:
            async with aclosing(super().stream(request, access)) as chunks:
                async for chunk in chunks:
                    yield chunk
            return
        except ProviderError as error:
            is_refused = error.kind == "bad_request" and _REFUSED_THOUGHT.search(error.message)
            if not is_refused or (bare := _without_thoughts(request)) == request:
                raise
        notes = [Note(tr("The server refused the model's earlier reasoning, so the request was repeated without it."))]
        async with aclosing(super().stream(bare, access)) as chunks:
            async for chunk in chunks:
                if notes and not isinstance(chunk, Sent):  # any sooner, it would rule out a retry
                    yield notes.pop()
                yield chunk


def _without_thoughts(request: Request) -> Request:
    try:
        turns = [
            turn | {"content": [block for block in turn["content"] if block["type"] not in _THOUGHTS]}
            if isinstance(turn["content"], list)
            else turn
            for turn in request.body["messages"]
        ]
    except MISSHAPEN:  # `extra` may have replaced the messages
        return request
    return replace(request, body={**request.body, "messages": turns})


def _content(message: Message) -> str | list[dict[str, Any]]:
    if message.is_plain_text:
        return message.text
    blocks = filter(None, map(_returned, laid_out(message, _Reader.protocol)))
    # The API refuses a blank block, which models like to write before a call.
    parts = (part for part in message.parts if not isinstance(part, Text) or part.text.strip())
    return list(blocks) or list(map(_block, parts))


def _returned(piece: Piece) -> dict[str, Any] | None:
    match piece.kind, piece.fields:
        case "own", {"type": "thinking", "thinking": str(thinking), "signature": str(signature)}:
            return {"type": "thinking", "thinking": thinking, "signature": signature}
        case "own", {"type": "redacted_thinking", "data": str(data)}:
            return {"type": "redacted_thinking", "data": data}
    if piece.call:
        return _block(piece.call)
    return {"type": "text", "text": piece.text} if piece.text.strip() else None


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, Text):
        return part.as_json()
    if isinstance(part, Image):
        return {"type": "image", "source": {"type": "base64", "media_type": part.media_type, "data": part.base64}}
    return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments_object(part)}


class _Reader(Reader):
    protocol = "anthropic"
    finishes = {
        "end_turn": "stop",
        "stop_sequence": "stop",
        "max_tokens": "length",
        "model_context_window_exceeded": "length",
        "tool_use": "tool_calls",
        "refusal": "filtered",
        "schema_enforcement_failed": "error",
    }

    def __init__(self, request: Request, access: Access) -> None:
        super().__init__(request, access)
        self._counts: Event = {}

    def chunks(self, event: Event) -> Iterator[Chunk]:
        match event.get("type"):
            case "message_start":
                # Held back, as any chunk would rule out a retry of the overload error that may follow.
                self._counts = dict(event["message"].get("usage") or {})
            case "content_block_start":
                yield self._usage(None, is_final=False)
                yield from self._block(event["index"], event["content_block"])
            case "content_block_delta":
                delta = event["delta"]
                yield from written(delta.get("text"), delta.get("thinking"))
                self._keep(event.get("index"), delta)
                if "partial_json" in delta and event["index"] in self.tool_calls:
                    yield self.tool_call(event["index"], "", delta["partial_json"])
            case "message_delta":
                self._stop(event["delta"])
                yield self._usage(event.get("usage"))
            case "message_stop":
                self.saw_end_mark = True
            case "message":
                for index, block in enumerate(event["content"] or ()):
                    yield from self._block(index, block)
                self._stop(event)
                self.saw_end_mark = True
                yield self._usage(event.get("usage"))

    def _block(self, index: int, block: Event) -> Iterator[Chunk]:
        if block.get("type") == "tool_use":
            self.kept.put(index, "call", {})
            yield self.tool_call(index, block.get("name"), block.get("input") or None, block.get("id"))
            return
        if block.get("type") == "thinking":
            self.kept.put(index, "own", {"type": "thinking", "thinking": "", "signature": ""})
        elif block.get("type") == "redacted_thinking":
            self.kept.put(index, "own", block)
        self._keep(index, block)
        yield from written(block.get("text"), block.get("thinking"))

    def _keep(self, index: int | None, fragments: Event) -> None:
        self.kept.extend(index, "text", "text", fragments.get("text"))
        for name in ("thinking", "signature"):
            self.kept.extend(index, "own", name, fragments.get(name))

    def _stop(self, message: Event) -> None:
        self.reason = string(message.get("stop_reason")) or self.reason
        if self.reason == "refusal":
            self.refusal = string((message.get("stop_details") or {}).get("explanation"))

    def _usage(self, update: Event | None, *, is_final: bool = True) -> Usage:
        counts = self._counts
        counts.update((name, value) for name, value in (update or {}).items() if value is not None)
        read, stored = count(counts, "cache_read_input_tokens"), count(counts, "cache_creation_input_tokens")
        return Usage(
            total(count(counts, "input_tokens"), read, stored),
            count(counts, "output_tokens") if is_final else None,
            read,
            stored,
            count(counts, "output_tokens_details", "thinking_tokens"),
        )
