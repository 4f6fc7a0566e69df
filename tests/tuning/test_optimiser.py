import asyncio
import random

import pytest

from tests.support.evaluations import asked
from tests.support.server import Reply, fails, says
from tests.tuning.labs import START, TEAMS, lab_of, learner, optimised, tickets, told
from workbench.core.errors import InputError, ProviderError
from workbench.tuning.outcome import what_is_sent
from workbench.tuning.split import split_cases


@pytest.fixture(autouse=True)
def model(connect, server, other_server):
    connect()
    connect(name="wise", base_url=other_server.url)
    server.script = [learner]


def inputs(optimiser, part):
    return {optimiser.lab.cases.cases[case].values["input"] for case in getattr(optimiser.split, part)}


async def test_examples_are_found_and_the_gain_is_of_cases_that_the_search_never_saw(services, server):
    optimiser, found = await optimised(services)
    assert (found.before, found.after, found.comparison.verdict, found.comparison.pairs) == (0, 1, "better", 15)
    assert found.headline == "The new prompt is better: 0.0% → 100.0% on held-out cases."
    assert {example.input for example in found.prompt.blocks("instruction")[0].examples} <= inputs(
        optimiser, "training"
    )
    held, bodies = inputs(optimiser, "held_out"), [request.body for request in server.requests]
    assert not [text for body in bodies[:-30] for text in held if text in told(body)]
    assert sorted(map(asked, bodies[-30:])) == sorted([*held] * 2)
    assert [step.best for step in optimiser.search.steps] == [0, 1]


@pytest.mark.parametrize("budget", [30, 47, 130])
async def test_the_budget_is_hard_and_the_verdict_is_always_paid_for(services, server, budget):
    server.script = [lambda body: says(random.Random(told(body)).choice(TEAMS).upper())]
    optimiser, found = await optimised(services, cases=tickets(90), budget=budget)
    assert budget / 2 < len(server.requests) <= budget
    assert found.comparison.pairs == len(optimiser.split.held_out) >= 6


async def test_a_gain_by_luck_on_validation_is_not_reported_as_one(services, server):
    server.script = [lambda body: says(random.Random(told(body)).choice(TEAMS).upper())]
    optimiser, found = await optimised(services, cases=tickets(45), budget=200, fixed_examples=True)
    assert optimiser.search.steps[-1].best > optimiser.search.steps[0].best
    assert found.headline.startswith("Nothing clearly better was found")


async def test_it_says_so_when_nothing_helps(services, server):
    server.script = [says("BILLING")]
    _, found = await optimised(services, budget=90)
    assert (found.prompt, found.before, found.comparison.verdict) == (None, found.after, "unclear")
    assert found.headline.startswith("Nothing better was found.")


async def test_the_order_of_examples_is_searched(services, server):
    def fussy(body):
        shown = [message["content"] for message in body["messages"] if message["role"] == "assistant"]
        return learner(body) if shown[-2:] == ["LOGIN", "PARCEL"] else says("BILLING")

    server.script = [fussy]
    _, found = await optimised(services, budget=900, fixed_examples=True)
    assert found.after == 1


async def test_examples_are_chosen_for_each_input_where_that_is_better(services, server):
    def parrot(body):
        return says(next((m["content"] for m in reversed(body["messages"]) if m["role"] == "assistant"), "?"))

    server.script = [parrot]
    optimiser, found = await optimised(services, cases=tickets(48), budget=130)
    assert (found.after, found.prompt.blocks("instruction")[0].select.embeddings) == (1, "lexical")
    assert "no export" in optimiser.notes[-1]
    _, fixed = await optimised(services, cases=tickets(48), budget=130, fixed_examples=True)
    assert fixed.prompt.blocks("instruction")[0].select is None


async def test_passing_answers_become_examples_where_cases_have_no_label(services, server):
    def shy(body):
        knows_how = len(body["messages"]) > 2 or "billing" in asked(body)
        return says('{"team": "x"}' if knows_how else "It is x.")

    server.script = [shy]
    cases = [{"input": case["input"]} for case in tickets(45)]
    layers = {**START, "original_desk": "The same for all.", "purpose": "Ticket: {{ input }}"}
    _, found = await optimised(services, layers, cases=cases, fields={"checks": [{"type": "is-json"}]})
    assert found.after == 1
    examples = found.prompt.blocks("instruction")[0].examples
    assert {(each.input[:15], each.output) for each in examples} == {("Ticket: billing", '{"team": "x"}')}


async def test_locked_examples_stay_and_a_judges_calls_count(services, server, other_server):
    other_server.script = [says("Reason: fine.\nVerdict: pass")]
    locked = {"examples": [{"input": "mine", "output": "OWN"}], "locked": True}
    checks = [{"type": "equals", "value": "{{ expected }}"}, {"type": "rubric", "value": "Kind", "model": "wise/j"}]
    layers = {"instruction": [locked, {"history": "history"}]}
    _, found = await optimised(services, layers, fields={"checks": checks}, budget=120)
    own, new, history = found.prompt.blocks("instruction")
    assert (own.examples[0].input, new.locked, history.history) == ("mine", False, "history")
    assert len(other_server.requests) > 0
    assert len(server.requests) + len(other_server.requests) <= 120


async def test_a_stopped_search_goes_on_to_the_same_result_without_paying_twice(services, server):
    gate = server.gate()
    server.script = [*[learner] * 20, Reply([gate])]
    stopped = asyncio.ensure_future(optimised(services))
    while len(server.requests) <= 20:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    stopped.cancel()
    await asyncio.wait([stopped])
    server.script, paid = [learner], len(server.requests)
    _, resumed = await optimised(services)
    assert len(server.requests) - paid < 60
    paid = len(server.requests)
    _, again = await optimised(services)
    assert (what_is_sent(again.prompt), len(server.requests)) == (what_is_sent(resumed.prompt), paid)


def obeys(body):
    return says(asked(body).split()[0].upper() if "first word in capitals" in told(body) else "Hm")


async def test_a_reflecting_model_rewrites_unlocked_text_from_the_failures_and_keeps_variables(
    services, server, other_server, capsys
):
    server.script = [obeys]
    rule = "Give the first word in capitals"
    other_server.script = [
        says(f"```\n{rule}.\n```"),
        says(f"```\n{rule} {{% if\n```"),
        says(f"So:\n```text\n{rule} for {{{{ shop }}}}.\n```"),
    ]
    layers = {"system": [{"text": "Secret law.", "locked": True}, {"text": "Help at {{ shop }}."}]}
    optimiser, found = await optimised(
        services, layers, fields={"variables": {"shop": "Acme"}}, reflection_model="wise/big"
    )
    assert [block.text for block in found.prompt.blocks("system")] == ["Secret law.", f"{rule} for {{{{ shop }}}}."]
    assert (found.before, found.after) == (0, 1)
    assert optimiser.notes[-1] == "2 rewrites could not be used. The new text leaves out “shop”."
    lessons = "\n".join(told(request.body) for request in other_server.requests)
    assert ["Wrong. equals:" in lessons, "Help at {{ shop }}." in lessons, "Secret law" in lessons] == [
        True,
        True,
        False,
    ]
    assert not [text for text in inputs(optimiser, "held_out") | inputs(optimiser, "validation") if text in lessons]
    assert capsys.readouterr().out == ""


async def test_reflection_keeps_to_the_budget_stops_and_reports_a_bad_key(services, server, other_server):
    server.script, other_server.script = [obeys], [lambda body: says(f"```\nTry {len(other_server.requests)}\n```")]
    _, found = await optimised(services, budget=100, reflection_model="wise/big", most_examples=0)
    assert found.prompt is None
    assert 50 < len(server.requests) + len(other_server.requests) <= 100

    other_server.script, asked_before = [Reply([other_server.gate()])], len(other_server.requests)
    stopped = asyncio.ensure_future(optimised(services, reflection_model="wise/slow"))
    while len(other_server.requests) == asked_before:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    stopped.cancel()
    await asyncio.wait([stopped])
    assert stopped.cancelled()

    other_server.script = [fails(401, "Bad key")]
    with pytest.raises(ProviderError, match="Bad key"):
        await optimised(services, reflection_model="wise/other")


def parts(services, cases, seed=0, column=None, layers=START):
    with lab_of(services, layers, cases=cases) as lab:
        split = split_cases(lab, seed, column)
    texts = [
        [lab.cases.cases[case].values["input"] for case in part]
        for part in (split.training, split.validation, split.held_out)
    ]
    return *texts, split.notes


def test_the_split_is_seeded_even_by_label_and_blind_to_the_order_of_rows(services):
    cases = tickets(45)
    found = parts(services, cases)
    assert found == parts(services, cases[::-1]) != parts(services, cases, seed=1)
    assert [sum(team in text for text in part) for part in found[:3] for team in TEAMS] == [5] * 9


def test_a_repeated_input_is_never_on_both_sides(services):
    cases = [*tickets(30), *({**case, "input": case["input"].upper() + " ", "note": "again"} for case in tickets(30))]
    training, validation, held_out, _ = ({text.strip().lower() for text in part} for part in parts(services, cases))
    assert len(training | validation | held_out) == len(training) + len(validation) + len(held_out) == 30


def test_a_column_splits_and_the_prompts_own_examples_are_not_scored(services):
    cases = [case | {"Part": "dev" if n < 15 else "Held-out"} for n, case in enumerate(tickets(30))]
    layers = {"instruction": [{"examples": [{"input": cases[20]["input"], "output": "x"}]}]}
    training, validation, held_out, notes = parts(services, [*cases, cases[29] | {"Part": "dev"}], 0, "part", layers)
    assert (len(training), len(validation)) == (8, 7)
    assert set(held_out) == {case["input"] for case in cases[15:]} - {cases[20]["input"]}
    assert ["repeats a held-out one" in notes[0], "among the prompt's examples" in notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cases": tickets(17)}, "17 cases with a check. It takes at least 18"),
        ({"cases": [case | {"input": "same"} for case in tickets(30)]}, "That leaves 0 training"),
        ({"fields": {"checks": []}}, "no checks"),
        ({"budget": 29}, "Allow at least 30"),
        ({"split_by": "prat"}, "no column “prat”"),
        ({"cases": tickets(30, part="x"), "split_by": "part"}, "Case 1: “part” is “x”"),
        ({"reflection_model": "nowhere/x"}, "no connection “nowhere”"),
        ({"reflection_model": "wise/x", "layers": {"system": [{"text": "A", "locked": True}]}}, "No text block"),
    ],
)
async def test_it_says_what_is_missing_before_it_sends(services, server, options, cause):
    with pytest.raises(InputError, match=cause):
        await optimised(services, **options)
    assert server.requests == []
