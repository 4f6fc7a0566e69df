"""The `anthropic` protocol: POST /messages, answered with named events or one body."""

from collections.abc import Iterator
from typing import Any

from workbench.connections.connection import Access, Connection
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Usage
from workbench.core.messages import Image, Message, Part, Text
from workbench.providers.base import Question, Request
from workbench.providers.reading import Event, Reader, count, string, total, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import arguments_object, given, split_system

_VERSION = "2023-06-01"  # the later one refuses temperature and top_p on every model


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
            turns[-1]["content"].append(result)
        return given(
            model=question.model,
            system=_content(system) if system else None,
            messages=[*turns, {"role": "assistant", "content": question.prefix}] if question.prefix else turns,
            max_tokens=params.max_tokens,
            temperature=params.temperature,
            top_p=params.top_p,
            stop_sequences=params.stop or None,
            output_config=None if schema is None else {"format": {"type": "json_schema", "schema": schema}},
            stream=question.streams,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)


def _content(message: Message) -> str | list[dict[str, Any]]:
    if message.is_plain_text:
        return message.text
    return [_block(part) for part in message.parts if not isinstance(part, Text) or part.text]


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, Text):
        return part.as_json()
    if isinstance(part, Image):
        return {"type": "image", "source": {"type": "base64", "media_type": part.media_type, "data": part.base64}}
    return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments_object(part)}


class _Reader(Reader):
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
            yield self.tool_call(index, block.get("name"), block.get("input") or None)
        else:
            yield from written(block.get("text"), block.get("thinking"))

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
