"""The same scenarios for every protocol, over loopback."""

import asyncio
import json
import logging
import os
from contextlib import aclosing
from subprocess import PIPE

import pytest

from tests.providers.wires import SECRET, TOKEN, WIRES, body
from tests.support.outside import program
from tests.support.projects import KEY, answer_to, prepared
from tests.support.server import Reply, fails
from tests.support.systems import needs_posix_shell
from workbench.calls.display import as_curl, request_head
from workbench.core.chunks import TextDelta


@pytest.fixture(params=WIRES, ids=lambda wire: wire.name)
def wire(request, connect, monkeypatch):
    request.param.connect(connect, monkeypatch)
    return request.param


def outcome(answer):
    return answer.text, answer.finish, answer.usage.input_tokens, answer.usage.output_tokens


async def test_text_in_any_script_survives_single_bytes(services, server, wire):
    stream = b"".join(wire.says("你好 ", "🙂\u2028", "\nend").parts)
    server.script = wire.script(Reply([bytes([byte]) for byte in stream]))
    assert outcome(await answer_to(services)) == ("你好 🙂\u2028\nend", "stop", 11, 7)
    assert (server.requests[-1].path, server.requests[-1].body) == (wire.path, prepared(services).request.body)


async def test_unstreamed(services, server, wire):
    server.script = wire.script(Reply([json.dumps(wire.whole("Whole."), indent=1).encode()]))
    assert outcome(await answer_to(services, params={"stream": False})) == ("Whole.", "stop", 11, 7)
    assert not server.requests[-1].body.get("stream") and "stream" not in server.requests[-1].path


async def test_length_and_empty(services, server, wire):
    server.script = wire.script(wire.says("So", cut=True), wire.says())
    assert outcome(await answer_to(services)) == ("So", "length", 11, 7)
    assert outcome(await answer_to(services)) == ("", "stop", 11, 7)


async def test_a_broken_stream_keeps_its_text_and_is_not_retried(services, server, wire):
    endings = [b"", wire.piece("lost")[:20], wire.error("Oops")]
    server.script = wire.script(*(Reply([wire.piece("So far"), ending]) for ending in endings))
    for _ in endings:
        answer = await answer_to(services)
        assert (answer.text, answer.error.kind) == ("So far", "stream_error")
    assert "Oops" in answer.error.message


@pytest.mark.parametrize("junk", [b"", b"{}", b"[1]", b"null", b"<html>Sign in</html>"])
async def test_what_is_no_answer_is_an_error(services, server, wire, junk):
    server.script = wire.script(Reply([junk]))
    assert (await answer_to(services)).error.kind == "stream_error"


async def test_statuses_have_their_kinds(services, server, wire):
    kinds = {400: "bad_request", 402: "quota", 429: "rate_limit", 529: "overloaded", 504: "timeout"}
    server.script = wire.script(*(fails(status, "Its words") for status in kinds))
    errors = [(await answer_to(services, params={"retries": 0})).error for _ in kinds]
    assert [(error.kind, "Its words" in error.message) for error in errors] == [(k, True) for k in kinds.values()]


async def test_a_passing_fault_is_retried(services, server, wire):
    server.script = wire.script(fails(503, "Busy", {"retry-after-ms": "1"}), wire.says("Yes"))
    assert (await answer_to(services)).text == "Yes"


async def test_a_refused_parameter_is_named(services, server, wire):
    server.script = wire.script(fails(400, "Unsupported value: temperature"))
    assert (await answer_to(services, params={"temperature": 0.4})).error.refused == "temperature"
    assert (await answer_to(services)).error.refused is None


async def test_cancelling_a_stalled_stream_leaves_the_next_call_sound(services, server, wire):
    server.script = wire.script(wire.says("Begun.", server.gate()), wire.says("Next."))
    begun = asyncio.Event()

    async def read():
        async with aclosing(services.send(prepared(services))) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, TextDelta):
                    begun.set()

    reading = asyncio.create_task(read())
    await begun.wait()
    reading.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reading
    assert (await answer_to(services)).text == "Next."


async def test_secrets_are_never_shown_or_logged(services, server, wire, caplog):
    caplog.set_level(logging.DEBUG)
    leak = f"{KEY} {SECRET} {TOKEN}" if wire.name == "ernie-token" else KEY
    server.script = wire.script(fails(400, leak), Reply([wire.error(leak)]), wire.says(leak[:-9], leak[-9:]))
    answers = [json.dumps((await answer_to(services)).as_json(), ensure_ascii=False) for _ in range(3)]
    call = prepared(services)
    assert all("••••" in answer for answer in answers)
    assert "planted" not in "".join([*answers, request_head(call), as_curl(call), caplog.text])


@needs_posix_shell
async def test_curl_sends_what_we_send(services, server, wire):
    program("curl", "curl")
    server.script = wire.script(wire.says("a")) * 2
    layers = {"system": "Be brief.", "purpose": 'It\'s `$HOME` "🙂"'}
    await answer_to(services, layers)
    ours = server.requests[-1]
    shell = await asyncio.create_subprocess_exec("sh", stdin=PIPE, stdout=PIPE, env={**os.environ, "API_KEY": KEY})
    await shell.communicate(as_curl(prepared(services, layers)).encode())
    curls = server.requests[-1]
    assert curls is not ours and (curls.path, curls.body) == (ours.path, ours.body)
    names = ("authorization", "x-api-key", "x-goog-api-key", "anthropic-version", "content-type")
    assert [curls.headers.get(name) for name in names] == [ours.headers.get(name) for name in names]


async def test_the_models_are_listed(services, server, wire):
    server.script = wire.script(Reply([body({})]))
    names = [model.name for model in (await services.probe(services.connections.get("test"))).models]
    assert "ERNIE-4.0-8K" in names if wire.name == "ernie-token" else names == ["tiny", "large"]
