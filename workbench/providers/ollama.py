"""The `ollama` protocol: POST /api/chat, or /api/generate for raw completion, answered with lines of JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from workbench.connections.access import Access
from workbench.connections.protocols import chat_url, raw_url
from workbench.core.chunks import Chunk, Usage
from workbench.core.messages import Message
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.carrying import laid_out
from workbench.providers.reading import Event, Reader, count, listed_odds, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import answered_tool, arguments_object, function_tools, given


class Ollama(RemoteProvider):
    streams_lines = True
    list_path = "api/tags"

    def url(self, question: Question) -> str:
        return chat_url(question.connection) if question.raw_text is None else raw_url(question.connection)

    def body(self, question: Question) -> dict[str, Any]:
        params, is_raw = question.params, question.raw_text is not None
        messages = [_message(question.messages, index) for index in range(0 if is_raw else len(question.messages))]
        if question.prefix:
            messages.append({"role": "assistant", "content": question.prefix})
        options = given(
            temperature=params.temperature,
            top_p=params.top_p,
            num_predict=params.max_tokens,
            stop=params.stop or None,
            seed=params.seed,
        )
        return given(
            model=question.model,
            **({"prompt": question.raw_text, "raw": True} if is_raw else {"messages": messages}),
            tools=function_tools(question),
            options=options or None,
            format=question.output_schema,
            logprobs=None if params.logprobs is None else True,
            top_logprobs=params.logprobs or None,
            # Without these two, Ollama drops the start of a long prompt and says nothing.
            truncate=False,
            shift=False,
            stream=question.streams,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)

    def listed(self, listing: Any) -> Iterator[ModelInfo]:
        for row in listing["models"] or ():
            yield ModelInfo(string(row["name"]), remark=string((row.get("details") or {}).get("parameter_size")))


def _message(messages: Sequence[Message], index: int) -> dict[str, Any]:
    message = messages[index]
    calls = [{"function": {"name": call.name, "arguments": arguments_object(call)}} for call in message.tool_calls]
    thoughts = (piece.picked(thinking=str) for piece in laid_out(message, _Reader.protocol))
    return next(filter(None, thoughts), {}) | given(
        role=message.role,
        content="\n\n".join(message.texts) or None,  # images, which may stand between texts, go in a field apart
        images=[image.base64 for image in message.images] or None,
        tool_calls=calls or None,
        tool_name=answered_tool(messages, index) if message.role == "tool" else None,
    )


class _Reader(Reader):
    protocol = "ollama"
    finishes = {"stop": "stop", "length": "length"}

    def chunks(self, event: Event) -> Iterator[Chunk]:
        message = event.get("message") or {"content": event.get("response"), "thinking": event.get("thinking")}
        yield from written(message.get("content"), message.get("thinking"))
        self.kept.extend("message", "own", "thinking", message.get("thinking"))
        yield from listed_odds(event.get("logprobs"))
        for call in message.get("tool_calls") or ():
            yield self.tool_call(None, call["function"].get("name"), call["function"].get("arguments"), call.get("id"))
        if event.get("done"):
            self.reason, self.saw_end_mark = string(event.get("done_reason")) or "stop", True
            yield Usage(count(event, "prompt_eval_count"), count(event, "eval_count"))
