"""The `openai-responses` protocol: POST /responses, answered with named events or one body."""

import json
from collections.abc import Iterator
from typing import Any

from workbench.connections.connection import Access
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Usage
from workbench.core.errors import ProviderError
from workbench.core.messages import Image, Message, Text, ToolCall
from workbench.providers.base import Question, Request
from workbench.providers.failures import stream_failure
from workbench.providers.reading import Event, Reader, count, listed_odds, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import given, named_schema, split_system


class OpenAIResponses(RemoteProvider):
    def url(self, question: Question) -> str:
        return chat_url(question.connection)

    def body(self, question: Question) -> dict[str, Any]:
        params, schema = question.params, question.output_schema
        system, messages = split_system(question)
        if not messages:  # the input may not be empty
            system, messages = None, question.messages
        items = [item for message in messages for item in _items(message)]
        return given(
            model=question.model,
            instructions=system.text if system else None,
            input=[*items, _assistant_item(question.prefix)] if question.prefix else items,
            temperature=params.temperature,
            top_p=params.top_p,
            max_output_tokens=params.max_tokens,
            include=None if params.logprobs is None else ["message.output_text.logprobs"],
            top_logprobs=params.logprobs or None,
            text=None if schema is None else {"format": {"type": "json_schema", **named_schema(schema)}},
            store=False,  # or the vendor keeps the conversation
            stream=question.streams,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)


def _items(message: Message) -> Iterator[dict[str, Any]]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.tool_call_id, "output": message.text}
    elif message.images:
        parts = [_part(part) for part in message.parts if not isinstance(part, ToolCall)]
        yield {"role": message.role, "content": parts}
    elif message.role != "assistant":
        yield {"role": message.role, "content": message.text}
    elif message.text or not message.tool_calls:
        yield _assistant_item(message.text)
    for call in message.tool_calls:
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _assistant_item(text: str) -> dict[str, Any]:
    # llama.cpp refuses the short form.
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _part(part: Text | Image) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    return {"type": "input_image", "image_url": part.data_url, "detail": "auto"}


class _Reader(Reader):
    finishes = {
        "completed": "stop",
        "max_output_tokens": "length",
        "max_messages": "length",
        "reasoning_deadline_exceeded": "length",
        "incomplete": "length",
        "content_filter": "filtered",
        "failed": "error",
        "cancelled": "error",
    }

    def __init__(self, request: Request, access: Access) -> None:
        super().__init__(request, access)
        self._streamed: set[str] = set()  # the types of item that came as deltas
        self._call = 0

    def failure(self, event: Event, data: str) -> ProviderError | None:
        if error := (event.get("response") or {}).get("error"):
            return stream_failure(json.dumps(error), self.access, self.request)
        return super().failure(event, data)

    def chunks(self, event: Event) -> Iterator[Chunk]:
        match string(event.get("type")).removeprefix("response."):
            case "output_text.delta":
                self._streamed.add("message")
                yield from written(event["delta"])
                yield from listed_odds(event.get("logprobs"))
            case "refusal.delta":
                self._streamed.add("message")
                self.refusal += event["delta"]
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self._streamed.add("reasoning")
                yield from written(reasoning=event["delta"])
            case "output_item.added" if event["item"].get("type") == "function_call":
                self._call = event.get("output_index", len(self.tool_calls))
                yield self.tool_call(self._call, event["item"].get("name"), "")
            case "function_call_arguments.delta":
                self._streamed.add("function_call")
                yield self.tool_call(event.get("output_index", self._call), "", event["delta"])
            case "completed" | "incomplete" | "failed" as status:
                yield from self._whole(event["response"], status)
            case "" if "output" in event:
                yield from self._whole(event, "completed")

    def _whole(self, response: Event, status: str) -> Iterator[Chunk]:
        for index, item in enumerate(response.get("output") or ()):
            if item.get("type") not in self._streamed:
                yield from self._item(index, item)
        usage = response.get("usage")
        spent, cap = count(usage, "output_tokens"), count(dict(self.request.body), "max_output_tokens")
        self.reason = string(
            (response.get("incomplete_details") or {}).get("reason") or response.get("status") or status
        )
        if self.reason == "completed" and spent and cap and spent >= cap:
            self.reason = "max_output_tokens"  # llama.cpp and Ollama call a cut answer completed
        self.saw_end_mark = True
        yield Usage(
            count(usage, "input_tokens"),
            spent,
            count(usage, "input_tokens_details", "cached_tokens"),
            count(usage, "input_tokens_details", "cache_write_tokens"),
            count(usage, "output_tokens_details", "reasoning_tokens"),
        )

    def _item(self, index: int, item: Event) -> Iterator[Chunk]:
        match item.get("type"):
            case "function_call":
                yield self.tool_call(index, item.get("name"), item.get("arguments"))
            case "reasoning":
                for part in item.get("summary") or item.get("content") or ():
                    yield from written(reasoning=part.get("text"))
            case "message":
                for part in item.get("content") or ():
                    self.refusal += string(part.get("refusal"))
                    yield from written(part.get("text"))
                    yield from listed_odds(part.get("logprobs"))
