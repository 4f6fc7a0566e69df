import asyncio
import sqlite3
from contextlib import aclosing, closing

import pytest

from tests.history.runs import listed, record, sql, stored
from tests.support.projects import KEY, answer_to, files_holding, prepared
from tests.support.server import delta, fails, says
from workbench.calls.prices import Price
from workbench.calls.replay import paced, replayed
from workbench.core.chunks import Recorded, TextDelta
from workbench.core.errors import PromptError
from workbench.history.records import HistoryError, Totals


@pytest.fixture(autouse=True)
def _connected(connect):
    connect("vllm")


@pytest.mark.parametrize(
    "reply",
    [
        says(delta(reasoning_content="Hm."), " 你好 \ud83d", "\ude00", finish="length"),
        fails(400, "This model's maximum context length is 8 tokens. However, you requested 9 tokens"),
        fails(401, "Bad key"),
    ],
)
async def test_a_replay_gives_the_same_answer(services, server, reply):
    server.script = [reply]
    live = await answer_to(services, {"purpose": "Hi", "prefix": "SELECT"})
    [call] = stored(services.history, live.id).calls
    again = replayed(call)
    assert again.model_dump(exclude={"timing"}) == live.model_dump(exclude={"timing"})
    assert (again.timing.first_token is None) == (live.timing.first_token is None)
    assert [chunk async for frame in paced(call) for chunk in frame] == list(call.chunks)
    assert [request.body for request in server.requests] == [call.asked.body]


def test_a_replay_has_the_stored_timings(history):
    record(history)
    batch = '[[1,"Sent",{}], [1.5,"TextDelta",{"text":"a","new":1}], [2,"New",{}], [4,"TextDelta",{"text":"b"}]]'
    sql(history, f"UPDATE chunks SET batch = '{batch}'")
    answer = replayed(stored(history).calls[0])
    assert (answer.text, answer.timing.first_token, answer.timing.last_token) == ("ab", 0.5, 3)


async def test_usage_and_cost_add_up_for_the_project(services, tmp_path):
    services.prices.set("test/tiny", Price(1_000_000, 2_000_000))
    for _ in range(2):
        chunks = [chunk async for chunk in services.send(prepared(services), tmp_path / "p.json")]
        assert isinstance(chunks[0], Recorded)
    assert services.history.totals(None, tmp_path / "p.json") == Totals(2, 22, 14, 50, 0)


@pytest.mark.parametrize("ending", ["cancelled", "closed", "quit"])
async def test_a_call_that_is_broken_off_keeps_its_text(services, server, history, ending):
    server.script = [says("Half", server.gate())]
    async with aclosing(services.send(prepared(services))) as chunks:
        while not isinstance(await anext(chunks), TextDelta):
            pass
        assert listed(services.history)[0].finish is None
        if ending == "cancelled":
            waiting = asyncio.ensure_future(anext(chunks))
            await asyncio.sleep(0)
            waiting.cancel()
            await asyncio.wait([waiting])
        elif ending == "closed":
            await chunks.aclose()
        else:
            services.close()
        run = stored(history if ending == "quit" else services.history)
    assert (run.summary.finish, replayed(run.calls[0]).text, run.summary.dollars) == ("cancelled", "Half", 0)


async def test_a_refused_prompt_is_no_run(services):
    with pytest.raises(PromptError):
        await answer_to(services, {"purpose": "{{ missing }}"})
    assert not services.history.path.exists()


async def test_no_key_is_kept_even_if_the_server_echoes_it(services, server, connect, monkeypatch, home):
    monkeypatch.setenv("TEST_API_KEY", KEY)
    connect("vllm", key_variable="TEST_API_KEY")
    server.script = [fails(503, f"Busy {KEY}", {"retry-after-ms": "5"}), says(KEY[:9], KEY[9:]), fails(401, KEY)]
    answers = [await answer_to(services) for _ in range(2)]
    assert [answer.finish for answer in answers] == ["stop", "error"] and len(listed(services.history)) == 2
    assert KEY in server.requests[0].headers["authorization"]
    assert files_holding(KEY, home) == files_holding(KEY[9:], home) == []


def _damaged(history):
    history.path.write_bytes(b"not a database " * 500)


def _cut_short(history):
    record(history)
    history.close()
    history.path.write_bytes(history.path.read_bytes()[:6000])


def _newer(history):
    record(history)
    history.close()
    sql(history, "PRAGMA user_version = 99")


def _foreign(history):
    sql(history, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "words"), [(_damaged, "damaged"), (_cut_short, "damaged"), (_newer, "newer"), (_foreign, "another")]
)
async def test_an_unusable_file_fails_no_call_and_is_left_alone(services, history, spoil, words):
    spoil(history)
    before = history.path.read_bytes()
    answer = await answer_to(services)
    assert (answer.text, answer.finish) == ("Hello.", "stop")
    assert "not kept in the history" in answer.notes[-1] and words in answer.notes[-1]
    with pytest.raises(HistoryError, match=words):
        listed(services.history)
    assert history.path.read_bytes() == before
    history.path.rename(history.path.with_name("aside"))
    assert (await answer_to(services)).id == listed(services.history)[0].id


async def test_an_unwritable_place_fails_no_call(services):
    services.history.path.mkdir()
    answer = await answer_to(services)
    assert answer.finish == "stop" and "cannot be used" in answer.notes[-1]


async def test_a_locked_history_fails_no_call_and_catches_up(services):
    record(services.history)
    with closing(sqlite3.connect(services.history.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        answer = await answer_to(services)
        assert answer.finish == "stop" and "locked" in answer.notes[-1]
        assert len(listed(services.history)) == 1
    services.history.set_starred(answer.id, True).result()
    assert replayed(stored(services.history, answer.id).calls[0]).text == "Hello."
