"""What reaches the tools and the checks when a call goes wrong, is held up, or starts with more than its answer."""

import asyncio
from contextlib import aclosing
from urllib.parse import quote

import pytest

from tests.history.runs import stored
from tests.support.evaluations import asked, echo, evaluated, statuses, words
from tests.support.projects import answer_to, prepared
from tests.support.rounds import WITH_ADD, answered, calls
from tests.support.server import Reply, fails, says
from workbench.calls.replay import replayed
from workbench.connections import proxies
from workbench.core.chunks import Finish, Progress
from workbench.evaluation.summary import summarise


@pytest.mark.parametrize("ending", ["error", "length"])
async def test_a_tool_is_not_run_from_an_answer_that_was_cut_off(services, server, connect, ending):
    connect()
    start = calls(("add", {"a": 20, "b": 22})).parts[:2]
    server.script = [Reply(start) if ending == "error" else says(*start, finish="length"), says("It is 42.")]
    answer = await answered(services, **WITH_ADD)
    assert (answer.finish, [call.result for call in answer.tool_calls], len(server.requests)) == (ending, [None], 1)


async def test_a_long_wait_is_refused_at_once_and_a_short_one_can_be_cancelled(services, server, connect):
    connect()

    async def first_sign(seconds):
        server.script = [fails(429, "Later.", {"Retry-After": str(seconds)})]
        chunks = services.send(prepared(services))
        while not isinstance(chunk := await anext(chunks), Progress | Finish):
            pass
        return chunks, chunk

    chunks, chunk = await first_sign(86400)
    async with aclosing(chunks):
        assert not isinstance(chunk, Progress) and chunk.error.kind == "rate_limit"
    chunks, chunk = await first_sign(100)
    async with aclosing(chunks):
        assert isinstance(chunk, Progress) and "again in 100 s" in chunk.message
        waiting = asyncio.ensure_future(anext(chunks))
        await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.wait([waiting])
    assert (waiting.cancelled(), len(server.requests)) == (True, 2)


async def test_a_spent_quota_keeps_the_finished_rows_and_is_not_counted_as_failure(services, server, connect):
    connect(concurrency=1)
    server.script = [echo, says("Wrong."), fails(429, "Tomorrow.", {"Retry-After": "86400"})]
    evaluation = await evaluated(services, cases=words(6))
    [column] = summarise(evaluation.results).columns
    assert (dict(+column.counts), column.rate) == ({"passed": 1, "failed": 1, "error": 4}, 0.5)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("preset", "reply"), [("vllm", " whisk."), ("mistral", "First: whisk.")])
async def test_the_checks_see_a_prefix_once(services, server, connect, preset, reply):
    connect(preset)
    server.script = [says(*reply)]
    cases = [{"input": "Eggs?", "expected": "First: whisk."}]
    evaluation = await evaluated(services, {"purpose": "{{ input }}", "prefix": "First:"}, cases=cases)
    assert statuses(evaluation) == ["passed"]


async def test_the_checks_see_the_answer_without_its_reasoning(services, server, connect):
    connect()
    quoting = '{"hint":"open with <think>"}'
    replies = {"muse": says("<th", 'ink>or {"jars":7}</thin', 'k>{"jars":2}'), "quote": says(quoting)}
    server.script = [lambda body: replies[asked(body)]]
    cases = [{"input": "muse", "expected": '{"jars":2}'}, {"input": "quote", "expected": quoting}]
    assert statuses(await evaluated(services, cases=cases)) == ["passed"] * 2
    [call] = stored(services.history, (await answer_to(services, {"purpose": "muse"})).id).calls
    assert (replayed(call).reasoning, replayed(call).text) == ('or {"jars":7}', '{"jars":2}')


async def test_an_emulated_prefix_says_so(services, connect):
    connect()
    call = prepared(services, {"purpose": "Eggs?", "prefix": "First: "})
    assert [message["role"] for message in call.request.body["messages"]] == ["user"]
    assert "emulated" in " ".join(call.prompt.notes)


async def test_a_socks_variable_is_taken_for_socks5(services, connect, microsocks, monkeypatch):
    monkeypatch.setattr(proxies, "is_loopback", lambda host: False)  # the only server that a test has is local
    connect()
    finishes = []
    for password in (quote(microsocks.password, safe=""), "not-the-password"):
        monkeypatch.setenv("ALL_PROXY", f"socks://{microsocks.user}:{password}@127.0.0.1:{microsocks.port}")
        finishes.append((await answer_to(services, params={"retries": 0})).finish)
    assert finishes == ["stop", "error"]
