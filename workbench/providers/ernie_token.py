"""The `ernie-token` protocol: a key and a secret buy a token, which then goes into the URL of each request."""

import json
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from workbench.connections.access import Access
from workbench.connections.addresses import with_query
from workbench.connections.connection import Connection
from workbench.connections.protocols import chat_url, side_url
from workbench.core.chunks import Chunk, Finish, Sent, TextDelta, Usage
from workbench.core.errors import FailureKind, InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.secrets import StreamMask, masked
from workbench.providers.base import ModelInfo, Question, Request
from workbench.providers.carrying import laid_out
from workbench.providers.catalogue import abilities, models_with_endpoints
from workbench.providers.failures import stream_failure, unreadable
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.reading import MISSHAPEN, Event, Reader, count, json_text, string, written
from workbench.providers.remote import RemoteProvider
from workbench.providers.writing import answered_tool, arguments_text, declared, given, json_object, split_system

_EARLY_SECONDS = 60
_KINDS: dict[int, FailureKind] = {
    **dict.fromkeys((6, 13, 14, 100, 110, 111), "auth"),
    **dict.fromkeys((17, 19), "quota"),
    **dict.fromkeys((4, 18, 336501, 336502), "rate_limit"),
    **dict.fromkeys((2, 336100), "overloaded"),
    **dict.fromkeys((3, 336005), "model_not_found"),
    **dict.fromkeys((336001, 336002, 336003, 336006), "bad_request"),
    **dict.fromkeys((336007, 336103), "context_too_large"),
}


def token_url(connection: Connection, key: str, secret: str) -> str:
    """`key` and `secret` must be fit for a URL."""
    query = f"grant_type=client_credentials&client_id={key}&client_secret={secret}"
    return side_url(connection, f"oauth/2.0/token?{query}")


def signed_url(url: str, token: str) -> str:
    return with_query(url, f"access_token={token}")


class ErnieToken(RemoteProvider):
    def __init__(self, transport: LazyTransport) -> None:
        super().__init__(transport)
        self._tokens: dict[str, tuple[str, float]] = {}  # with its expiry, by the URL that bought it

    def url(self, question: Question) -> str:
        endpoint = abilities(question.connection, question.model).endpoint
        return chat_url(question.connection, endpoint or question.model.lower())

    def key_headers(self, connection: Connection, key: str) -> dict[str, str]:
        return {}

    def body(self, question: Question) -> dict[str, Any]:
        params, (system, messages) = question.params, split_system(question)
        turns = []
        for index, message in enumerate(messages):
            if message.images or len(message.tool_calls) > 1:
                raise InputError(tr("The ernie-token protocol carries no images, and one tool call to a message."))
            turn: dict[str, Any] = {"role": message.role, "content": message.text}
            if message.role == "tool":
                turn |= {"role": "function", "name": answered_tool(messages, index)}
                if json_object(message.text) is None:  # a result is a JSON object here
                    turn["content"] = format_json({"error" if message.is_error else "result": message.text}, None)
            for call in message.tool_calls:
                turn["function_call"] = {"name": call.name, "arguments": arguments_text(call)}
            for piece in laid_out(message, _Reader.protocol):
                turn["function_call"] |= piece.picked(thoughts=str)
            turns.append(turn)
        return given(
            system=system.text if system else None,
            messages=[*turns, {"role": "assistant", "content": question.prefix}] if question.prefix else turns,
            functions=[declared(tool) for tool in question.offered] or None,
            temperature=params.temperature,
            top_p=params.top_p,
            max_output_tokens=params.max_tokens,
            stop=params.stop or None,
            stream=question.streams,
        )

    def reader(self, request: Request, access: Access) -> Reader:
        return _Reader(request, access)

    async def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        for is_renewed in (False, True):
            token = await self._token(access, renew=is_renewed)
            signed = replace(request, url=signed_url(request.url, quote(token, safe="")))
            answering = False
            try:
                # As the key, the token is masked in whatever the server says.
                async with aclosing(_without(token, super().stream(signed, replace(access, key=token)))) as chunks:
                    async for chunk in chunks:
                        answering = not isinstance(chunk, Sent)
                        yield chunk
                return
            except ProviderError as error:
                if error.kind != "auth" or is_renewed or answering:
                    raise

    async def list_models(self, access: Access) -> list[ModelInfo]:
        """The API has no list, so this only tests the key."""
        await self._token(access, renew=True)
        return [ModelInfo(name, abilities(access.connection, name).context_size) for name in models_with_endpoints()]

    async def _token(self, access: Access, *, renew: bool) -> str:
        if not (access.key and access.secret):
            message = tr("{title} needs both a key and a secret.", title=access.connection.title)
            raise ProviderError("auth", f"{message}\n{access.key_origin}")
        access = replace(access, key=quote(access.key, safe=""), secret=quote(access.secret, safe=""))
        url = token_url(access.connection, access.key, access.secret)
        token, expiry = self._tokens.get(url, ("", 0))
        if renew or time.time() >= expiry:
            token, lifetime = _granted(await self.fetch(url, {}, access), access)
            self._tokens[url] = token, time.time() + lifetime - _EARLY_SECONDS
        return token


def _granted(text: str, access: Access) -> tuple[str, int]:
    """The token, and its lifetime in seconds."""
    with suppress(*MISSHAPEN):
        grant = json.loads(text)
        if grant.get("error"):
            raise stream_failure(text, access, None, "auth")
        if (token := string(grant["access_token"])) and token.isprintable():
            return token, count(grant, "expires_in") or 0
    if "access_token" in text or text.startswith(("{", "[")):  # it may hold a token, so it is not quoted
        raise ProviderError("stream_error", tr("{title} gave no usable token.", title=access.connection.title))
    raise unreadable(text, access)


async def _without(token: str, chunks: AsyncGenerator[Chunk, None]) -> AsyncGenerator[Chunk, None]:
    """Nobody else knows the token, so it is masked here."""
    mask = StreamMask([token])
    try:
        async with aclosing(chunks):
            async for chunk in chunks:
                if isinstance(chunk, TextDelta):
                    if text := mask.feed(chunk.text):
                        yield TextDelta(text)
                    continue
                if isinstance(chunk, Finish) and (text := mask.flush()):
                    yield TextDelta(text)
                yield chunk
    except ProviderError:
        if text := mask.flush():
            yield TextDelta(text)
        raise


class _Reader(Reader):
    protocol = "ernie-token"
    finishes = {
        "normal": "stop",
        "stop": "stop",
        "length": "length",
        "function_call": "tool_calls",
        "content_filter": "filtered",
    }

    def failure(self, event: Event, data: str) -> ProviderError | None:
        code = event.get("error_code")
        return stream_failure(data, self.access, self.request, _KINDS.get(code)) if code else None

    def chunks(self, event: Event) -> Iterator[Chunk]:
        self.saw_end_mark = bool(event.get("is_end") or ("result" in event and not self.request.streams))
        yield from written(event.get("result"))
        if call := event.get("function_call"):
            thoughts, name, arguments = (
                masked(json_text(call.get(field)), [self.access.key]) for field in ("thoughts", "name", "arguments")
            )
            self.kept.extend(0, "call", "thoughts", thoughts)
            yield self.tool_call(0, name, arguments)
        if usage := event.get("usage"):
            yield Usage(count(usage, "prompt_tokens"), count(usage, "completion_tokens"))
        if event.get("need_clear_history"):
            self.reason = "content_filter"
        elif self.saw_end_mark and not self.reason:
            self.reason = "length" if event.get("is_truncated") else string(event.get("finish_reason")) or "normal"
