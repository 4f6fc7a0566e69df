import asyncio
import sqlite3

import pytest

from tests.support.evaluations import EQUALS, LOUD, asked, completed, echo, evaluated, statuses, surveyed, words
from tests.support.projects import KEY, files_holding
from tests.support.server import Reply, delta, fails, says
from workbench.calls.prices import Price
from workbench.core.errors import InputError
from workbench.history import cache


@pytest.fixture(autouse=True)
def _echoing(server, connect):
    connect(key=KEY)
    server.script = [echo]


async def test_every_variant_meets_every_model_and_has_the_contracts_baseline(services, server):
    models = ["test/tiny", {"model": "test/tiny", "variant": "loud"}, "test/large"]
    evaluation = await evaluated(services, models=models, variants=LOUD, cases=words(3, capitals=1))
    assert [(each.title, each.baseline) for each in evaluation.results.columns] == [
        ("main · tiny", None),
        ("loud · tiny", 0),
        ("main · large", 0),
        ("loud · large", 2),
    ]
    assert statuses(evaluation, 0) == statuses(evaluation, 2) == ["failed", "passed", "passed"]
    assert statuses(evaluation, 1) == ["passed", "failed", "failed"]
    assert len(server.requests) == 12


async def test_one_model_with_two_settings_is_two_columns(services):
    evaluation = await surveyed(services, models=["test/tiny", {"model": "test/tiny", "params": {"temperature": 1}}])
    assert [column.title for column in evaluation.results.columns] == ["tiny", "tiny (temperature 1)"]


async def test_without_checks_nothing_passes(services):
    assert statuses(await evaluated(services, checks=[])) == ["unchecked"] * 3


async def test_changed_checks_cost_no_calls_and_a_changed_prompt_does(services, server):
    await evaluated(services)
    again = await surveyed(services, checks=[{"type": "contains", "value": "1"}])
    assert (statuses(again), again.forecast().calls) == (["failed", "passed", "failed"], 0)
    edited = await surveyed(services, {"purpose": "{{ input }}?"})
    assert (statuses(edited), edited.forecast().calls, len(server.requests)) == ([None] * 3, 3, 3)


async def test_a_fresh_run_replaces_the_cached_answers(services, server):
    evaluation = await evaluated(services)
    server.script = [says("other")]
    assert evaluation.forecast(fresh=True).calls == 3
    await completed(evaluation, fresh=True)
    assert statuses(await surveyed(services)) == ["failed"] * 3


async def test_repeats_are_real_samples_even_with_a_seed(services, server):
    await evaluated(services, cases=words(1), repeats=2, params={"seed": 7})
    evaluation = await evaluated(services, cases=words(1), repeats=3, params={"seed": 7})
    assert sorted(request.body["seed"] for request in server.requests) == [7, 8, 9]
    assert any("seed" in note for note in evaluation.results.notes)
    await evaluated(services, cases=words(1), repeats=3)
    assert len(server.requests) == 6


@pytest.mark.parametrize("fresh", [False, True])
async def test_the_same_request_is_made_once(services, server, fresh):
    evaluation = await surveyed(services, variants={"copy": {}}, cases=words(30))
    assert evaluation.forecast(fresh=fresh).calls == 30
    await completed(evaluation, fresh=fresh)
    assert (len(server.requests), statuses(evaluation, 1)) == (30, ["passed"] * 30)


async def test_errors_and_broken_streams_are_not_cached_but_a_long_answer_is(services, server):
    replies = {"w0": fails(400, "No."), "w1": Reply([delta("w1")]), "w2": says("w2", finish="length")}
    server.script = [lambda body: replies[asked(body)]]
    first = await evaluated(services)
    assert statuses(first) == ["error", "error", "passed"]
    assert first.results.cells(2, 0)[0].finish == "length"
    server.script, server.requests = [echo], []
    again = await surveyed(services, errors=first.errors())
    assert (statuses(again), again.forecast().calls) == (["error", "error", "passed"], 2)
    await completed(again)
    assert (statuses(again), len(server.requests)) == (["passed"] * 3, 2)


async def test_a_stopped_run_keeps_what_finished(services, server):
    never = server.gate()
    server.script = [lambda body: echo(body) if asked(body) != "w1" else says("w", never)]
    evaluation = await surveyed(services)
    running = asyncio.create_task(completed(evaluation))
    while statuses(evaluation).count("passed") < 2:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    assert statuses(evaluation) == statuses(await surveyed(services)) == ["passed", None, "passed"]


async def test_only_the_chosen_cases_are_run(services):
    evaluation = await surveyed(services)
    assert evaluation.forecast([2]).calls == 1
    await completed(evaluation, [2])
    assert statuses(evaluation) == [None, None, "passed"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"cases": [{"input": "a", "expected": "a"}, {"input": "b"}]}, "expected"),
        ({"cases": [{"text": "a", "expected": "a"}], "variables": {"input": "sample"}}, "input"),
        (
            {"cases": [{"input": "a", "expected": "("}], "checks": [{"type": "regex", "value": "{{ expected }}"}]},
            "Case 1",
        ),
        ({"cases": [{"input": "a", "expected": "a"}, {"input": " ", "expected": "a"}]}, "Case 2: The prompt is empty"),
        ({"models": ["nowhere/x"]}, "no connection"),
        ({"checks": [{"type": "rubric", "value": "Kind?", "model": "nowhere/x"}]}, "no connection"),
        ({"cases": []}, "no cases"),
    ],
)
async def test_bad_input_is_found_before_anything_is_sent(services, server, fields, said):
    with pytest.raises(InputError, match=said):
        await evaluated(services, **fields)
    assert server.requests == []


async def test_case_values_are_never_templates(services, server):
    cases = [{"input": "{{ expected }} {% x", "expected": "{{ expected }} {% x"}]
    assert statuses(await evaluated(services, cases=cases)) == ["passed"]


async def test_spending_is_counted_once_and_the_history_stays_short(services):
    services.prices.set("test/tiny", Price(1_000_000, 0))
    await evaluated(services, id="abc")
    await evaluated(services, id="abc")
    totals = services.history.totals("abc", None)
    assert (totals.calls, totals.dollars) == (3, 33)


async def test_a_key_that_the_server_echoes_is_not_cached(services, server, home):
    server.script = [says(f"Your key is {KEY}")]
    await evaluated(services)
    services.cache.close()
    assert files_holding("Your key is", home) and not files_holding(KEY, home)


async def test_a_damaged_cache_is_named_and_the_run_goes_on(services):
    services.cache.path.parent.mkdir(parents=True, exist_ok=True)
    services.cache.path.write_bytes(b"not a database" * 100)
    evaluation = await evaluated(services)
    assert statuses(evaluation) == ["passed"] * 3
    assert "answers.sqlite cannot be used" in " ".join(evaluation.results.notes)
    key = evaluation.results.cells(1, 0)[0].key
    assert evaluation.results.read_answers([key])[key].text == "w1"
    services.cache.clear()
    assert (await evaluated(services)).results.notes == []


async def test_the_oldest_answers_go_when_the_cache_is_full(services, server, monkeypatch):
    server.script = [says("x" * 50_000)]
    for number in range(10):
        await evaluated(services, cases=words(10)[number : number + 1])
    services.cache.close()
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    assert statuses(await surveyed(services, cases=words(10))) == [None] * 7 + ["failed"] * 3


async def test_an_entry_that_cannot_be_read_is_asked_again(services):
    await evaluated(services)
    with sqlite3.connect(services.cache.path) as database:
        database.execute("UPDATE answers SET answer = '{' WHERE answer LIKE '%w1%'")
    database.close()
    assert statuses(await surveyed(services, checks=EQUALS)) == ["passed", None, "passed"]
