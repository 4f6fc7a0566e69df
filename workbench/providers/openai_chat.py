"""The `openai-chat` protocol: POST /chat/completions, answered with server-sent events or one body."""

from collections.abc import Iterator
from typing import Any

from workbench.connections.access import Access
from workbench.connections.presets import NativePrefix
from workbench.connections.protocols import chat_url
from workbench.core.chunks import Chunk, Cost, Usage
from workbench.core.messages import Message
from workbench.providers.base import Question, Request
from workbench.providers.call_fragments import CallSorter
from workbench.providers.carrying import laid_out
from workbench.providers.catalogue import abilities
from workbench.providers.reading import Event, Reader, count, identifier, json_text, listed_odds, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import arguments_text, function_tools, given, named_schema

_ABSURD_DOLLARS = 10**12


def chat_body(question: Question) -> dict[str, Any]:
    params, schema = question.params, question.output_schema
    body: dict[str, Any] = {
        "model": question.model,
        "messages": [_message(each, question) for each in question.messages],
    }
    if question.prefix:
        native = question.connection.vendor.prefix or NativePrefix()
        body["messages"].append({"role": "assistant", "content": question.prefix, **native.message_fields})
        body.update(native.body_fields)
    names = question.connection.vendor.field_names
    body |= {names.get(name, name): value for name, value in sampling_fields(question).items()}
    return body | given(
        tools=function_tools(question),
        logprobs=None if params.logprobs is None else True,
        top_logprobs=params.logprobs or None,
        response_format=None if schema is None else {"type": "json_schema", "json_schema": named_schema(schema)},
    )


def _message(message: Message, question: Question) -> dict[str, Any]:
    turn = message.as_json()
    if not message.tool_calls:
        return turn
    for call, entry in zip(message.tool_calls, turn["tool_calls"], strict=True):
        entry["function"]["arguments"] = arguments_text(call)
    entries = iter(turn["tool_calls"])
    for piece in laid_out(message, ChatReader.protocol):
        if piece.call:
            next(entries).update(piece.picked(extra_content=dict))
        elif isinstance(piece.fields.get("type"), str):
            turn.setdefault("reasoning_details", []).append(piece.fields)
        else:
            turn |= piece.picked(reasoning_content=str, reasoning=str, extra_content=dict)
    if "reasoning_details" in turn:
        turn.pop("reasoning", None)  # the same words again
    if abilities(question.connection, question.model).calls_need_reasoning:
        turn.setdefault("reasoning_content", " ")
    return turn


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
    protocol = "openai-chat"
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

    def __init__(self, request: Request, access: Access) -> None:
        super().__init__(request, access)
        self._sorter = CallSorter()
        self._details = 0
        self._open_detail: tuple[Any, Any] | None = None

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
            if type(cost := usage.get("cost")) in (int, float) and 0 <= cost < _ABSURD_DOLLARS:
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
        self._keep(delta)
        is_whole = "message" in choice and "delta" not in choice
        for position, call in enumerate(delta.get("tool_calls") or ()):
            function, call_id = call.get("function") or {}, identifier(call.get("id"))
            name, arguments = string(function.get("name")), json_text(function.get("arguments"))
            number = self._sorter.number(position if is_whole else call.get("index") or 0, call_id, name, arguments)
            self.kept.put(number, "call", {"extra_content": call.get("extra_content")})
            yield self.tool_call(number, name, arguments, call_id)
        self.refuse(delta.get("refusal"))
        self.saw_end_mark = self.saw_end_mark or is_whole

    def _keep(self, delta: Event) -> None:
        name = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
        self.kept.extend("message", "own", name, delta.get(name))
        if extra := delta.get("extra_content"):
            self.kept.put("message", "own", {"extra_content": extra})
        details = delta.get("reasoning_details")
        for detail in details if isinstance(details, list) else ():
            if isinstance(detail, dict):
                self._keep_detail(detail)

    def _keep_detail(self, detail: Event) -> None:
        """OpenRouter streams a block's words in fragments, and then the signature that is valid for the whole."""
        block = detail.get("type"), detail.get("index")
        if block != self._open_detail:
            self._details += 1
        is_closed = detail.get("signature") or detail.get("data")
        self._open_detail, key = None if is_closed else block, ("detail", self._details)
        self.kept.put(key, "own", detail)
        for name in ("text", "summary"):
            self.kept.extend(key, "own", name, detail.get(name))
