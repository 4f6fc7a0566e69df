"""One call as a line of OpenAI's batch format, and a line of its output as an answer."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench.calls.prepare import Call
from workbench.calls.send import assembler_for
from workbench.calls.shaping import Shaper
from workbench.connections.access import Access
from workbench.connections.proxies import DIRECT, choose_route
from workbench.core.answer import Answer, Timing
from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.providers.failures import http_failure, stream_failure
from workbench.providers.remote import RemoteProvider

_PATHS = {
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "openai-completions": "/v1/completions",
}


def batch_line(call: Call, name: str) -> str:
    """`call` was prepared without streaming."""
    if call.connection.wire not in _PATHS:
        message = tr("{model} cannot go into a batch: its connection does not speak one of OpenAI's protocols.")
        raise InputError(message.format(model=call.model))
    path = _PATHS["openai-completions" if call.is_raw else call.connection.wire]
    body = {field: value for field, value in call.request.body.items() if field != "stream"}
    return format_json({"custom_id": name, "method": "POST", "url": path, "body": body}, None) + "\n"


def batch_answer(call: Call, line: Mapping[str, Any]) -> Answer:
    """Read like a reply that came in one piece. Nobody knows how long it took."""
    assembler, shaper = assembler_for(call), Shaper(call, [])
    for chunk in (shaped for raw in _chunks(call, line) for shaped in shaper.shape(raw)):
        assembler.add(chunk)
        if isinstance(chunk, Finish):
            break
    return assembler.answer().model_copy(update={"timing": Timing()})


def _chunks(call: Call, line: Mapping[str, Any]) -> Iterator[Chunk]:
    access = Access(call.connection, choose_route("", DIRECT))
    response = line["response"] if isinstance(line.get("response"), dict) else {}
    status, body = response.get("status_code", 200), response.get("body")
    said = format_json({"error": line["error"]} if line.get("error") else body, None)
    try:
        if isinstance(status, int) and status >= 300:
            raise http_failure(status, {}, said, access, call.request)
        if line.get("error"):
            raise stream_failure(said, access, call.request)
        if not isinstance(body, dict) or not isinstance(call.provider, RemoteProvider):
            raise ProviderError("stream_error", tr("The batch's output has no answer for this request."))
        reader = call.provider.reader(call.request, access)
        yield from reader.read(said)
        yield from reader.ending()
    except ProviderError as error:
        yield Finish("error", error)
