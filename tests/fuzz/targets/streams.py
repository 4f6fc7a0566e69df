"""A reply of any protocol, through the whole of `send`.

Four bytes come first. They pick the request, the status, a field of the JSON, and an odd value to put there.
"""

import asyncio
import json
import re
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import pairwise
from unittest.mock import patch

import httpx

from tests.providers.wires import SECRET, TOKEN, WIRES, body, line
from tests.support.projects import KEY, project_of
from tests.support.server import DONE, delta, event
from workbench.app.services import Services
from workbench.calls.compose import compose
from workbench.calls.send import assembler_for, send
from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.proxies import DIRECT, choose_route
from workbench.core.answer import Answer
from workbench.core.chunks import Finish
from workbench.core.folders import Folders
from workbench.history.stored_forms import batch_text
from workbench.providers import transport
from workbench.providers.lazy_transport import LazyTransport

REQUESTS = [(wire, streams) for wire in WIRES for streams in (True, False)]
STATUSES = [200] * 12 + [400, 401, 429, 500]
STOP = "END"
ODD_VALUES = [
    *(b"null", b"true", b"-1", b"1.5", b"1e999", b"NaN", b"9" * 400, b'""', b'"x"', b'"\\ud83d"', f'"{KEY}"'.encode()),
    *(b"[]", b"[null]", b"[[]]", b'["x"]', b"[{}]", b"{}", b'{"a": 1}'),
]

_ODDS = [{"token": "a", "logprob": -0.5, "top_logprobs": [{"token": "b", "logprob": None}]}]
_CALL = {"id": "c", "index": 0, "function": {"name": "f", "arguments": '{"a": [1, "\\ud83d"]}'}}
_ITEM = {"type": "function_call", "id": "i", "call_id": "c", "name": "f", "arguments": "{}"}
_THOUGHT = {"type": "reasoning", "id": "r", "summary": [{"text": "Hm"}], "encrypted_content": "x"}
_RARER = {
    "openai-chat": [
        delta(reasoning="Hm", reasoning_details=[{"type": "t", "text": "Hm", "signature": "s"}], tool_calls=[_CALL]),
        delta([{"text": "a", "thinking": [{"text": "b"}]}], refusal="No", extra_content={"a": 1}),
        event({"choices": [{"logprobs": {"content": _ODDS}}], "usage": {"cost": 0.5}}) + DONE,
    ],
    "openai-completions": [
        event({"choices": [{"logprobs": {"tokens": ["a"], "token_logprobs": [-1], "top_logprobs": [{"b": -2}]}}]})
    ],
    "openai-responses": [
        event({"type": "response.output_item.added", "output_index": 0, "item": _ITEM})
        + event({"type": "response.function_call_arguments.delta", "item_id": "i", "delta": "{}"})
        + event({"type": "response.output_item.done", "item": _THOUGHT}),
        event({"type": "response.refusal.delta", "delta": "No"}),
        event({"output": [_THOUGHT, _ITEM, {"type": "message", "content": [{"text": "a", "logprobs": _ODDS}]}]}),
    ],
    "anthropic": [
        event({"type": "message_start", "message": {"usage": {"input_tokens": 1, "cache_read_input_tokens": 2}}})
        + event({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking"}})
        + event({"type": "content_block_delta", "index": 0, "delta": {"thinking": "Hm", "signature": "s"}})
        + event({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "name": "f"}})
        + event({"type": "content_block_delta", "index": 1, "delta": {"partial_json": "{}"}}),
    ],
    "gemini": [
        event({"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "args": {"a": 1}}}]}}]})
        + event({"candidates": [{"content": {"parts": [{"text": "Hm", "thought": True, "thoughtSignature": "s"}]}}]}),
        event({"candidates": [{"logprobsResult": {"chosenCandidates": [{"token": "a"}], "topCandidates": [{}]}}]}),
        event({"promptFeedback": {"blockReason": "SAFETY"}}),
    ],
    "ollama": [line({"message": {"thinking": "Hm", "tool_calls": [_CALL]}, "logprobs": _ODDS})],
    "ernie-token": [event({"function_call": {"name": "f", "arguments": "{}", "thoughts": "Hm"}})],
}
_COMPLAINT = {"error": {"message": f"prompt is too long: 9 tokens > 8 {KEY}", "param": "stop", "retryDelay": "1s"}}


def _seeds():
    for number, (wire, streams) in enumerate(REQUESTS):
        start = bytes([number, 0, 0, 0])
        if not streams:
            yield start + body(wire.whole(f"<think>a</think>{KEY} 字"))
            continue
        yield start + b"".join(wire.says("<think>a</th", f"ink>{KEY[:9]}", KEY[9:], "🙂 EN").parts)
        yield start + wire.piece("a") + wire.error("overloaded_error")
        yield from (start + rarer + wire.end(False) for rarer in _RARER[wire.name])
    yield bytes([0, 0, 0, 0]) + delta("\ud83d", tool_calls=[{"id": "\ud83d", "function": {"name": "\ud83d"}}]) + DONE
    yield bytes([0, 12, 0, 0]) + body(_COMPLAINT)
    yield bytes([0, 15, 0, 0]) + b"<html><title>Down</title></html>"


SEEDS = list(_seeds())


@cache
def _calls():
    column = {"model": "test/tiny", "own_stops": True}
    calls, lazy = [], LazyTransport()
    with closing(Services(Folders.for_user())) as services:
        for wire, streams in REQUESTS:
            params = {"stop": [STOP], "retries": 0, "stream": streams}
            project = project_of({"purpose": "Hi"}, models=[column], params=params)
            connection = Connection("test", "custom", protocol=wire.name, base_url="http://127.0.0.1:1")
            composition = compose(project, project.models[0], services.folders.data, services.templates)
            call = services.prepare(composition, connection)
            calls.append(replace(call, provider=type(call.provider)(lazy)))
    return calls


class _Pool:
    """Stands in for httpx's, so that no socket is opened."""

    status, pieces = 200, ()

    async def handle_async_request(self, request):
        is_grant = "oauth" in request.url.path

        async def content():
            for piece in [body({"access_token": TOKEN, "expires_in": 9999})] if is_grant else _Pool.pieces:
                yield piece

        return httpx.Response(200 if is_grant else _Pool.status, content=content())


async def _answer(call, pieces):
    async def access():
        return Access(call.connection, choose_route("", DIRECT), KEY, secret=SECRET)

    _Pool.pieces = pieces
    chunks = [chunk async for chunk in send(call, access)]
    assert [isinstance(chunk, Finish) for chunk in chunks] == [False] * (len(chunks) - 1) + [True]
    batch_text([(0, chunk) for chunk in chunks]).encode()
    assembler = assembler_for(call)
    for chunk in chunks:
        assembler.add(chunk)
    return assembler.answer()


async def _check(call, data):
    answer = await _answer(call, [data])
    assert (answer.finish == "error") == (answer.error is not None)
    assert answer.error or _Pool.status == 200
    assert STOP not in answer.text
    stored = answer.model_dump_json()
    assert KEY not in stored
    assert Answer.model_validate_json(stored) == answer
    json.dumps(answer.as_json(), allow_nan=False)

    step = max(1, len(data) // 7)
    cuts = [0, *range(1, len(data), step), len(data)]
    again = await _answer(call, [data[start:end] for start, end in pairwise(cuts)])
    assert again.model_dump(exclude={"id", "timing"}) == answer.model_dump(exclude={"id", "timing"})


def _with_odd_value(reply, place, choice):
    fields = [found.end() for found in re.finditer(b'": ', reply)]
    if not (place and fields):
        return reply
    at = fields[place % len(fields)]
    return reply[:at] + ODD_VALUES[choice % len(ODD_VALUES)] + b', "_": ' + reply[at:]


def check(data):
    if len(data) < 4:
        return
    call, _Pool.status = _calls()[data[0] % len(REQUESTS)], STATUSES[data[1] % len(STATUSES)]
    with patch.object(transport, "_new_pool", lambda *_: _Pool()), closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(_check(call, _with_odd_value(data[4:], data[2], data[3])))
        loop.run_until_complete(loop.shutdown_asyncgens())
