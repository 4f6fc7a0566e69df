"""The real limits of an answer, met by `workbench run` under a cap on memory and CPU time."""

import json
import zlib

import pytest

from tests.support.capped import capped, needs_caps
from tests.support.effort import IS_THOROUGH
from tests.support.projects import KEY, write_project
from tests.support.server import DONE, Endless, Reply, delta

pytestmark = needs_caps
slow = pytest.mark.skipif(not IS_THOROUGH, reason="WORKBENCH_THOROUGH is not set")

MB = 2**20


@pytest.fixture
def answer(server, connect, monkeypatch, tmp_path):
    monkeypatch.setenv("TEST_KEY", KEY)

    def to(reply, seconds=30):
        connect(key_variable="TEST_KEY")
        server.script = [reply]
        column = {"model": "test/tiny", "own_stops": True, "params": {"stop": ["END"], "retries": 0}}
        project = write_project(tmp_path / "p.json", {"purpose": "Hi"}, models=[column])
        return json.loads(capped("run", project, "--json", seconds=seconds).stdout)[0]

    return to


def finished(events):
    return Reply([events, delta(finish="stop"), DONE])


def call(arguments):
    return delta(tool_calls=[{"function": {"name": "f", "arguments": arguments}}])


def gzip_bomb():
    """64 GB, of which one read of the socket holds 64 MB."""
    packer = zlib.compressobj(wbits=31)
    start, zeros = (packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH) for data in (delta("So"), bytes(MB)))
    return Reply([start, *[zeros * 64] * 1024], headers={"Content-Encoding": "gzip"})


def test_ten_megabytes_in_one_event_are_an_answer(answer):
    text = "EN <th test-key 字" * (10 * MB // 19)
    assert answer(finished(delta(text)))["text"] == text


def test_work_is_linear_in_all_that_is_held_back(answer):
    """Each of these would take minutes if every piece made us read all the earlier ones again."""
    blank, item = " " * 400, '{"a": "' + "b" * 190 + '"},'
    events = call('{"all": [') + call(item) * 20_000 + call("{}]}") + delta(blank) * 25_000 + delta("x")
    found = answer(finished(events))
    assert found["text"] == blank * 25_000 + "x" and len(found["tool_calls"][0]["arguments"]["all"]) == 20_001


@slow
def test_a_megabyte_of_single_characters_is_an_answer(answer):
    assert answer(finished(b"".join(map(delta, "EN <")) * (MB // 4)), seconds=120)["text"] == "EN <" * (MB // 4)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        pytest.param(lambda _: Reply([delta("So"), Endless(b"a" * MB)]), "longer than 32 MB", id="line"),
        pytest.param(lambda _: gzip_bomb(), "longer than 32 MB", id="gzip"),
        pytest.param(lambda _: Reply([Endless(delta("So" * 50_000))]), "16,000,000 characters", id="text"),
        pytest.param(
            lambda _: Reply([delta("So"), b"data: [" + b"{}," * 10 * MB + b"{}]\n\n"]), "5,000,000 parts", id="JSON"
        ),
        pytest.param(lambda _: Reply([delta("So"), Endless(call("{}"))]), "1,000 tool calls", id="calls", marks=slow),
        pytest.param(lambda _: Reply([delta("So"), Endless(delta(id="a" * MB))]), "at 128 MB", id="bytes", marks=slow),
        pytest.param(lambda _: Reply([delta("So"), Endless(b"\n" * MB)]), "5,000,000 lines", id="lines", marks=slow),
        pytest.param(
            lambda _: Reply([delta("So"), Endless(b'data:{"choices":[{"delta":{"content":"a"}}]}\n\n' * 999)]),
            "1,500,000 chunks",
            id="small chunks",
            marks=slow,
        ),
    ],
)
def test_past_a_limit_comes_a_refusal(answer, reply, words):
    found = answer(reply, seconds=120 if IS_THOROUGH else 30)
    assert (found["error"]["kind"], found["text"][:2]) == ("stream_error", "So") and words in found["error"]["message"]
