"""The `openai-chat` protocol: POST /chat/completions, answered with server-sent events or one body."""

from collections.abc import Iterator
from typing import Any

from workbench.connections.connection import Access
from workbench.connections.presets import NativePrefix
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Cost, Usage
from workbench.providers.base import Question, Request
from workbench.providers.reading import Event, Reader, count, listed_odds, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import given, named_schema


def chat_body(question: Question) -> dict[str, Any]:
    params, schema = question.params, question.output_schema
    body: dict[str, Any] = {"model": question.model, "messages": [message.as_json() for message in question.messages]}
    if question.prefix:
        native = question.connection.vendor.prefix or NativePrefix()
        body["messages"].append({"role": "assistant", "content": question.prefix, **native.message_fields})
        body.update(native.body_fields)
    names = question.connection.vendor.field_names
    body |= {names.get(name, name): value for name, value in sampling_fields(question).items()}
    return body | given(
        logprobs=None if params.logprobs is None else True,
        top_logprobs=params.logprobs or None,
        response_format=None if schema is None else {"type": "json_schema", "json_schema": named_schema(schema)},
    )


def sampling_fields(question: Question) -> dict[str, Any]:
    params = question.params
    return given(
        temperature=params.temperature,
        top_p=params.top_p,
        max_tokens=params.max_tokens,
        stop=params.stop or None,
        seed=params.seed,
    )


def stream_fields(question: Question) -> dict[str, Any]:
    asks = question.streams and question.connection.vendor.usage_on_request
    return given(stream=question.streams, stream_options={"include_usage": True} if asks else None)


class OpenAIChat(RemoteProvider):
    def url(self, question: Question) -> str:
        return chat_url(question.connection, continuing=bool(question.prefix))

    def body(self, question: Question) -> dict[str, Any]:
        return chat_body(question) | stream_fields(question)

    def reader(self, request: Request, access: Access) -> Reader:
        return ChatReader(request, access)


class ChatReader(Reader):
    finishes = {
        "stop": "stop",
        "eos": "stop",
        "length": "length",
        "model_length": "length",
        "model_context_window_exceeded": "length",
        "tool_calls": "tool_calls",
        "function_call": "tool_calls",
        "content_filter": "filtered",
        "sensitive": "filtered",
        "error": "error",
        "abort": "error",
        "network_error": "error",
        "insufficient_system_resource": "error",
    }

    def chunks(self, event: Event) -> Iterator[Chunk]:
        for choice in event.get("choices") or ():
            if not choice.get("index"):  # further samples can be asked for through `extra`
                yield from self.choice_chunks(choice)
                self.reason = string(choice.get("finish_reason")) or self.reason
        if usage := event.get("usage"):
            cached = count(usage, "prompt_tokens_details", "cached_tokens")
            yield Usage(
                count(usage, "prompt_tokens"),
                count(usage, "completion_tokens"),
                count(usage, "prompt_cache_hit_tokens") if cached is None else cached,
                count(usage, "prompt_tokens_details", "cache_write_tokens"),
                count(usage, "completion_tokens_details", "reasoning_tokens"),
            )
            if type(cost := usage.get("cost")) in (int, float) and 0 <= cost < float("inf"):
                yield Cost(cost)

    def choice_chunks(self, choice: Event) -> Iterator[Chunk]:
        delta = choice.get("delta") or choice.get("message") or {}
        yield from written(reasoning=delta.get("reasoning_content") or delta.get("reasoning"))
        if isinstance(content := delta.get("content"), list):  # Mistral mixes text and thinking parts
            for part in content:
                thoughts = "".join(thought.get("text", "") for thought in part.get("thinking") or ())
                yield from written(part.get("text"), thoughts)
        else:
            yield from written(content)
        yield from listed_odds((choice.get("logprobs") or {}).get("content"))
        for position, call in enumerate(delta.get("tool_calls") or ()):
            function = call.get("function") or {}
            yield self.tool_call(call.get("index", position), function.get("name"), function.get("arguments"))
        self.refusal += string(delta.get("refusal"))
        self.saw_end_mark = self.saw_end_mark or ("message" in choice and "delta" not in choice)
