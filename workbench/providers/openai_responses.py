"""The `openai-responses` protocol: POST /responses, answered with named events or one body."""

import json
from collections.abc import Iterator
from typing import Any

from workbench.connections.access import Access
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Usage
from workbench.core.errors import ProviderError
from workbench.core.messages import Image, Message, Text, ToolCall
from workbench.providers.base import Question, Request
from workbench.providers.carrying import Piece, laid_out
from workbench.providers.failures import stream_failure
from workbench.providers.reading import Event, Reader, count, listed_odds, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import arguments_text, declared, given, named_schema, split_system


class OpenAIResponses(RemoteProvider):
    def url(self, question: Question) -> str:
        return chat_url(question.connection)

    def body(self, question: Question) -> dict[str, Any]:
        params, schema = question.params, question.output_schema
        system, messages = split_system(question)
        if not messages:  # the input may not be empty
            system, messages = None, question.messages
        items = [item for message in messages for item in _items(message)]
        # Left to itself the API turns strict, and then makes every optional argument required.
        tools = [{"type": "function", **declared(tool), "strict": False} for tool in question.offered]
        return given(
            model=question.model,
            instructions=system.text if system else None,
            input=[*items, _assistant_item(question.prefix)] if question.prefix else items,
            tools=tools or None,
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
    if pieces := laid_out(message, _Reader.protocol):
        yield from _returned(pieces)
        return
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.tool_call_id, "output": message.text}
    elif message.images:
        parts = [_part(part) for part in message.parts if not isinstance(part, ToolCall)]
        yield {"role": message.role, "content": parts}
    elif message.role != "assistant":
        yield {"role": message.role, "content": message.text}
    elif message.text or not message.tool_calls:
        yield _assistant_item(message.text)
    yield from map(_call_item, message.tool_calls)


def _returned(pieces: list[Piece]) -> Iterator[dict[str, Any]]:
    """The API pairs reasoning with the next item by their ids, and refuses either without the other."""
    while pieces[-1].kind == "own":
        pieces = pieces[:-1]
    has_reasoned = False
    for piece in pieces:
        identity = piece.picked(id=str) if has_reasoned else {}
        if piece.call:
            yield _call_item(piece.call) | identity
        elif piece.text:
            item = _assistant_item(piece.text) | piece.picked(phase=str)
            if identity:
                item["content"][0]["annotations"] = []
                item |= {**identity, "status": "completed"}
            yield item
        elif piece.fields.get("encrypted_content") or piece.fields.get("content"):  # nothing is stored under its id
            has_reasoned = True
            fields = piece.picked(id=str, summary=list, content=list, encrypted_content=str)
            yield {"type": "reasoning", "summary": [], **fields}


def _call_item(call: ToolCall) -> dict[str, Any]:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}


def _assistant_item(text: str) -> dict[str, Any]:
    # llama.cpp refuses the short form.
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _part(part: Text | Image) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    return {"type": "input_image", "image_url": part.data_url, "detail": "auto"}


class _Reader(Reader):
    protocol = "openai-responses"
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
        self._calls: dict[str, int] = {}  # by the ids of the item and of the call
        self._done: list[Event] = []
        self._has_reasoned = False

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
                self.refuse(event["delta"])
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self._streamed.add("reasoning")
                yield from written(reasoning=event["delta"])
            case "output_item.added" if event["item"].get("type") == "function_call":
                self._call = event.get("output_index", len(self.tool_calls))
                item = event["item"]
                if self._call in self.tool_calls:  # some servers give every item index 0
                    self._call = max(self.tool_calls) + 1
                self._calls |= dict.fromkeys(filter(None, (item.get("id"), item.get("call_id"))), self._call)
                yield self.tool_call(self._call, item.get("name"), "", item.get("call_id"))
            case "output_item.done":
                self._done.append(event["item"])
            case "function_call_arguments.delta":
                self._streamed.add("function_call")
                index = self._calls.get(event.get("item_id", ""), event.get("output_index") or self._call)
                yield self.tool_call(index, "", event["delta"])
            case "completed" | "incomplete" | "failed" as status:
                yield from self._whole(event["response"], status)
            case "" if "output" in event:
                yield from self._whole(event, "completed")

    def _whole(self, response: Event, status: str) -> Iterator[Chunk]:
        output = response.get("output") or self._done
        for index, item in enumerate(output):
            if item.get("type") not in self._streamed:
                yield from self._item(index, item)
        for index, item in enumerate(self._done if len(self._done) == len(output) else output):
            self._keep(index, item)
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

    def _keep(self, index: int, item: Event) -> None:
        identity = {"id": item.get("id")} if self._has_reasoned else {}
        match item.get("type"):
            case "function_call":
                self.kept.put(index, "call", identity)
            case "reasoning":
                self._has_reasoned = True
                self.kept.put(index, "own", item)
            case "message":
                text = "".join(string(part.get("text")) for part in item.get("content") or ())
                self.kept.put(index, "text", {"text": text, "phase": item.get("phase"), **identity})

    def _item(self, index: int, item: Event) -> Iterator[Chunk]:
        match item.get("type"):
            case "function_call":
                index = self._calls.get(item.get("call_id", ""), index)
                yield self.tool_call(index, item.get("name"), item.get("arguments"), item.get("call_id"))
            case "reasoning":
                for part in item.get("summary") or item.get("content") or ():
                    yield from written(reasoning=part.get("text"))
            case "message":
                for part in item.get("content") or ():
                    self.refuse(part.get("refusal"))
                    yield from written(part.get("text"))
                    yield from listed_odds(part.get("logprobs"))
