"""Every protocol, in every kind of request, against a server that misbehaves.

The limits are lowered here, so that this is quick. `test_limits.py` meets the real ones.
"""

import asyncio
import gzip
import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from tests.providers.wires import BY_NAME, SECRET, TOKEN, WIRES, body, grant
from tests.support.evaluations import evaluated, statuses, surveyed, words
from tests.support.projects import KEY, answer_to
from tests.support.server import HANG_UP, RESET, Endless, Reply, delta, event, fails, says
from workbench.calls import vectors
from workbench.core.errors import ProviderError
from workbench.providers import embedding, limits, remote

PAGE = b"<!DOCTYPE html>\n<html>\n<head><title>Sign in to the hotel's network</title></head>\n<body>Hi</body></html>\n"
GZIP = {"Content-Encoding": "gzip"}
SO_FAR = "So far 2"  # it ends as ERNIE's token starts, so the mask holds that back


@dataclass
class Sample:
    """The bytes of one kind of reply."""

    start: bytes  # good so far
    opened: bytes  # an event or a body, up to the inside of a string
    closing: bytes  # the rest of that, and of the reply
    sign_of_life: bytes
    gate: object


def sample_of(server, whole, start=b"", end=b"", sign_of_life=b" "):
    opened, _, closing = whole.partition(b"HERE")
    return Sample(start, opened, closing + end, sign_of_life, server.gate())


def streamed_sample(server, wire):
    sign_of_life = b"\n" if wire.name == "ollama" else b": still here\n\n"
    return sample_of(server, wire.piece("HERE"), wire.piece(SO_FAR), wire.end(False), sign_of_life)


@dataclass
class Fault:
    reply: Callable  # of a sample
    kind: str
    words: str
    keeps_text: bool = True
    timeout: float = 60


FAULTS = {
    "a reset before the headers": Fault(lambda s: Reply([], before=RESET), "network", "was reset", False),
    "a reset in the body": Fault(lambda s: Reply([s.start, s.opened, RESET]), "stream_error", "was reset"),
    "a hang-up in the body": Fault(lambda s: Reply([s.start, s.opened, HANG_UP]), "stream_error", "broke off"),
    "a stall before the headers": Fault(lambda s: Reply([], before=s.gate), "timeout", "silent for 2 s", False, 2),
    "a stall in the body": Fault(lambda s: Reply([s.start, s.opened, s.gate]), "timeout", "silent for 2 s", True, 2),
    "only signs of life": Fault(
        lambda s: Reply([s.start, Endless(s.sign_of_life, 0.2)]), "timeout", "alive for 3 seconds", True, 2
    ),
    "a line that drips": Fault(
        lambda s: Reply([s.start, s.opened, Endless(b"a", 0.2)]), "timeout", "alive for 3 seconds", True, 2
    ),
    "half a line": Fault(lambda s: Reply([s.start, s.opened]), "stream_error", "ended before"),
    "half a character": Fault(lambda s: Reply([s.start, s.opened + "字".encode()[:2]]), "stream_error", "ended before"),
    "invalid UTF-8": Fault(lambda s: Reply([s.start + s.opened + b"caf\xe9" + s.closing]), "stream_error", "UTF-8"),
    "a page with status 200": Fault(lambda s: Reply([PAGE]), "stream_error", ": Sign in to the hotel's network", False),
    "a page with status 502": Fault(lambda s: Reply([PAGE], 502), "overloaded", "502: Sign in to the hotel's", False),
    "an endless page": Fault(lambda s: Reply([Endless(PAGE * 500)]), "stream_error", ": Sign in to the hotel's", False),
    "an endless error": Fault(lambda s: Reply([Endless(b"No. " * 9000)], 401), "auth", "401: No. No.", False),
    "an error that drips": Fault(lambda s: Reply([b"No.", Endless(b" ", 0.2)], 401), "auth", "401: No.", False),
    "an error that is reset": Fault(lambda s: Reply([b"No.", RESET], 401), "auth", "401: No.", False),
    "an endless line": Fault(lambda s: Reply([s.start, s.opened, Endless(b"a" * 2**16)]), "stream_error", "than 1 MB"),
    "endless empty lines": Fault(lambda s: Reply([s.start, Endless(b"\n" * 999)]), "stream_error", "at 5,000 lines"),
    "a gzip bomb": Fault(
        lambda s: Reply([gzip.compress(s.start + s.opened + bytes(2**21))], headers=GZIP), "stream_error", "than 1 MB"
    ),
    "gzip that is none": Fault(lambda s: Reply([s.start, s.opened], headers=GZIP), "stream_error", "damaged", False),
    "gzip in gzip": Fault(
        lambda s: Reply([gzip.compress(gzip.compress(s.start))], headers={"Content-Encoding": "gzip, gzip"}),
        "stream_error",
        "compressed as “gzip, gzip”",
        False,
    ),
}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    low = {"EVENT_BYTES": 2**20, "REPLY_LINES": 5000, "COMPLAINT_BYTES": 2**14, "COMPLAINT_SECONDS": 2, "PATIENCE": 1.5}
    for name, value in low.items():
        monkeypatch.setattr(limits, name, value)
    monkeypatch.setenv("TEST_SECRET", SECRET)


EVERY_WIRE = pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)
REQUESTS = [
    *((kind, wire.name) for kind in ("streamed", "whole") for wire in WIRES),
    *(("models", wire.name) for wire in WIRES if wire.name != "ernie-token"),
    *(("vectors", name) for name in ("openai-chat", "ollama", "gemini")),
    ("token", "ernie-token"),
]


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
async def test_a_fault_is_named_and_the_text_before_it_is_kept(services, server, connect, monkeypatch, fault):
    """All requests are made at once, so that they share their waiting."""
    monkeypatch.setattr(remote, "_FETCH_SECONDS", fault.timeout)
    monkeypatch.setattr(embedding, "DEFAULT_TIMEOUT", fault.timeout)
    monkeypatch.setattr(vectors, "DEFAULT_RETRIES", 0)
    monkeypatch.setenv("TEST_KEY", KEY)

    def reply_to(path):
        kind, wire = REQUESTS[int(path.split("/")[1])]
        if "oauth" in path and kind != "token":
            return grant()
        if kind == "streamed":
            return fault.reply(streamed_sample(server, BY_NAME[wire]))
        return fault.reply(sample_of(server, body(BY_NAME[wire].whole("HERE"))))

    async def outcome(name, kind):
        try:
            if kind == "models":
                return await services.probe(services.connections.get(name))
            if kind == "vectors":
                return await services.vectors.fetch(f"{name}/tiny", ["Hi"])
        except ProviderError as error:
            return error.kind, error.message, ""
        params = {"stream": kind == "streamed", "timeout": fault.timeout, "retries": 0}
        answer = await answer_to(services, model=f"{name}/tiny", params=params)
        assert answer.finish == "error"
        return answer.error.kind, answer.error.message, answer.text

    server.by_path = reply_to
    for number, (_, wire) in enumerate(REQUESTS):
        secret = {"secret_variable": "TEST_SECRET"} if wire == "ernie-token" else {}
        connect(name=f"n{number}", protocol=wire, base_url=f"{server.url}/{number}", key_variable="TEST_KEY", **secret)
    outcomes = await asyncio.gather(*(outcome(f"n{number}", kind) for number, (kind, _) in enumerate(REQUESTS)))
    for request, (kind, message, text) in zip(REQUESTS, outcomes, strict=True):
        assert (kind, text) == (fault.kind, SO_FAR if request[0] == "streamed" and fault.keeps_text else ""), request
        assert fault.words in message and len(message) < 1000, request


@EVERY_WIRE
async def test_what_broke_off_is_neither_scored_nor_cached(services, server, connect, monkeypatch, wire):
    wire.connect(connect, monkeypatch)
    names = ("a reset in the body", "half a line", "invalid UTF-8", "an endless line")
    replies = [wire.says(SO_FAR), *(FAULTS[name].reply(streamed_sample(server, wire)) for name in names)]
    server.script = [lambda asked: replies[int(re.search(r"w(\d)", json.dumps(asked))[1])] if asked else grant()]
    fields = {"cases": words(len(replies)), "checks": [{"type": "contains", "value": "So far"}]}
    assert statuses(await evaluated(services, **fields)) == ["passed", *["error"] * len(names)]
    assert (await surveyed(services, **fields)).forecast().calls == len(names)


@EVERY_WIRE
@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [("ANSWER_CHARACTERS", 200, "200 characters"), ("ANSWER_CHUNKS", 50, "50 chunks"), ("REPLY_BYTES", 2**20, "1 MB")],
)
async def test_an_endless_stream_is_cut_off(services, server, connect, monkeypatch, wire, limit, value, unit):
    wire.connect(connect, monkeypatch)
    monkeypatch.setattr(limits, limit, value)
    padding = b" " * 2**14 + b"\n"
    server.script = wire.script(Reply([Endless(wire.piece("More") + padding)]), wire.says("Next."))
    answer = await answer_to(services)
    assert (answer.error.kind, answer.error.message.endswith(f"cut off at {unit}.")) == ("stream_error", True)
    assert answer.text == "More" * (50 if limit != "REPLY_BYTES" else max(50, answer.text.count("More")))
    assert (await answer_to(services)).text == "Next."


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (event({"type": "ping"}), "50 chunks"),
        (delta(tool_calls=[{"function": {"name": "f", "arguments": "{}"}}]), "9 tool"),
    ],
    ids=["pings", "calls"],
)
async def test_so_are_endless_pings_and_calls(services, server, connect, monkeypatch, part, words):
    connect()
    monkeypatch.setattr(limits, "ANSWER_CHUNKS", 50)
    monkeypatch.setattr(limits, "TOOL_CALLS", 9)
    server.script = [Reply([Endless(part)])]
    assert f"cut off at {words}" in (await answer_to(services)).error.message


async def test_pings_are_no_progress_but_slow_text_is(services, server, connect, monkeypatch):
    connect()
    monkeypatch.setattr(limits, "ANSWER_CHUNKS", 20)
    server.by_path = lambda path: Reply([Endless(delta("a" if "slow" in path else ""), 0.2)])
    connect(name="slow", base_url=f"{server.url}/slow")
    pinged, slow = await asyncio.gather(
        *(answer_to(services, model=f"{name}/tiny", params={"timeout": 2}) for name in ("test", "slow"))
    )
    assert (pinged.error.kind, slow.text) == ("timeout", "a" * 20)


@pytest.mark.parametrize("tail", [RESET, b'data: {"usage": {"prom', b"data: [DO", Endless(b": bye\n" * 999)], ids=type)
async def test_a_fault_after_the_finish_does_not_spoil_the_answer(services, server, connect, tail):
    connect()
    server.script = [Reply([delta("Whole.", finish="stop"), tail])]
    answer = await answer_to(services)
    assert (answer.text, answer.finish) == ("Whole.", "stop")


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("Deflate", zlib.compress), ("UTF-8", bytes)])
async def test_a_compressed_answer_is_read(services, server, connect, encoding, pack):
    connect()
    packed = pack(b"".join(says("ab" * 100_000).parts))
    server.script = [Reply([packed[:5], packed[5:]], headers={"Content-Encoding": encoding})]
    answer = await answer_to(services)
    assert (answer.text, answer.finish) == ("ab" * 100_000, "stop")
    assert server.requests[0].headers["accept-encoding"] == "gzip"


@pytest.mark.parametrize("token", [None, "", "\ud83d", [TOKEN]], ids=ascii)
async def test_a_grant_without_a_usable_token_is_named_but_not_quoted(services, server, connect, monkeypatch, token):
    BY_NAME["ernie-token"].connect(connect, monkeypatch)
    server.script = [Reply([json.dumps({"access_token": token, "refresh_token": TOKEN}).encode()])]
    error = (await answer_to(services)).error
    assert ("gave no usable token" in error.message, "planted" in error.message, len(server.requests)) == (
        True,
        False,
        1,
    )


async def test_a_list_of_too_many_models_is_refused(services, server, connect):
    connect()
    server.models = [f"m{number}" for number in range(limits.MODELS + 1)]
    with pytest.raises(ProviderError, match="more than 20,000 models"):
        await services.probe(services.connections.get("test"))


@pytest.mark.parametrize(
    "reply",
    [
        fails(400, "prompt is too long: " + "9" * 5000),
        fails(400, "No.", {"Retry-After": "Mon, 01 Jan 99999999999999999999 00:00:00 GMT"}),
    ],
    ids=["a size", "a date"],
)
async def test_a_number_out_of_range_does_not_hide_the_complaint(services, server, connect, reply):
    connect()
    server.script = [reply]
    assert "answered 400" in (await answer_to(services)).error.message
