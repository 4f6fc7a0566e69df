"""What keeps the optimiser's figures honest, and its verdict paid for."""

import random

import pytest

from tests.support.evaluations import EQUALS, asked
from tests.support.projects import write_project
from tests.support.server import DONE, Reply, delta, fails, says, usage
from tests.tuning.labs import START, TEAMS, lab_of, learner, optimised, tickets, told
from workbench.calls.prices import Price
from workbench.core.errors import InputError, ProviderError
from workbench.tuning.outcome import what_is_sent
from workbench.tuning.split import split_cases


@pytest.fixture(autouse=True)
def model(connect, server):
    connect()
    server.script = [learner]


def guesser(body):
    return says(random.Random(told(body)).choice(TEAMS).upper())


def held_out(services, cases, layers=START, column=None):
    with lab_of(services, layers, cases=cases) as lab:
        return [lab.cases.cases[case].values["input"] for case in split_cases(lab, 0, column).held_out]


def test_an_example_is_recognised_inside_the_purposes_words(services):
    cases = tickets(30)
    [shown, *others] = held_out(services, cases)
    examples = [{"examples": [{"input": f"Ticket: {shown}", "output": "x"}]}]
    assert held_out(services, cases, {"instruction": examples, "purpose": "Ticket: {{ input }}"}) == others


def test_an_input_that_is_asked_in_several_settings_stays_on_one_side(services):
    cases = [case for tone in ("dry", "warm", "curt") for case in tickets(21, tone=tone)]
    held = held_out(services, cases, {"system": "Be {{ tone }}."})
    assert (len(held), len(set(held))) == (21, 7)


def test_copies_of_a_case_are_no_more_evidence_than_one(services):
    assert len(held_out(services, tickets(18) * 3)) == 6
    with pytest.raises(InputError, match="2 held-out cases"):
        held_out(services, tickets(6) * 3)


def split_tickets(held):
    return [case | {"part": "test" if n >= 18 else "train"} for n, case in enumerate(tickets(18 + held))]


def number_of(body):
    return int(asked(body).strip(".").split()[-1])


def has_examples(body):
    return len(body["messages"]) > 2


async def test_no_figure_is_given_if_no_case_was_scored_with_both_prompts(services, server):
    refused = {False: range(18, 21), True: range(21, 24)}
    server.script = [lambda body: fails(400, "No") if number_of(body) in refused[has_examples(body)] else learner(body)]
    with pytest.raises(ProviderError, match="with both prompts"):
        await optimised(services, cases=split_tickets(6), split_by="part")


async def test_a_prompt_is_not_better_thanks_to_the_errors_that_it_causes(services, server):
    def model(body):
        if number_of(body) not in range(18, 22):
            return learner(body)
        return fails(400, "No") if has_examples(body) else says(asked(body).split()[0].upper())

    server.script = [model]
    optimiser, found = await optimised(services, cases=split_tickets(10), split_by="part")
    assert (len(found.comparison.fixed), found.comparison.verdict, found.errors) == (6, "unclear", 4)
    assert any("4 of them only with the new prompt" in note for note in optimiser.notes)


async def test_a_cap_in_dollars_leaves_enough_for_the_verdict_and_a_repeat_pays_nothing(services, server):
    services.prices.set("test/tiny", Price(0, 1000))
    server.script, fields = [guesser], {"params": {"max_tokens": 10}}
    options = {"cases": tickets(24), "fields": fields, "budget": 5000, "dollars": 0.5, "fixed_examples": True}
    optimiser, found = await optimised(services, **options)
    assert found.prompt is not None
    assert 0.3 < optimiser.lab.caller.tally.dollars <= 0.5
    assert "The cap on spending ended the search early." in optimiser.notes
    paid = len(server.requests)
    _, again = await optimised(services, **options)
    assert (what_is_sent(again.prompt), len(server.requests)) == (what_is_sent(found.prompt), paid)


def test_every_link_of_a_chain_and_every_case_is_weighed(services, tmp_path):
    write_project(tmp_path / "a.json", {"purpose": "{{ input }}"}, models=["test/tiny"])
    write_project(
        tmp_path / "b.json", {"purpose": "{{ a }}"}, models=["test/tiny"], sources={"a": {"prompt": "a.json"}}
    )
    cases = [*tickets(200), tickets(1)[0] | {"__checks": [{"type": "rubric", "value": "Kind"}]}]
    fields = {"cases": cases, "checks": EQUALS, "sources": {"b": {"prompt": "b.json"}}}
    with lab_of(services, {"purpose": "{{ b }}"}, folder=tmp_path, **fields) as lab:
        assert (lab.most_calls(0), lab.most_calls_of(lab.scored)) == (3, 4)


async def test_it_says_so_when_no_example_fits(services):
    cases = [case | {"input": case["input"] + " word" * 5000} for case in tickets(18)]
    optimiser, _ = await optimised(services, cases=cases)
    assert "too long" in optimiser.notes[-1]


async def test_a_dear_judge_and_reflection_leave_enough_for_the_verdict(services, server, other_server, connect):
    connect(name="wise", base_url=other_server.url)
    services.prices.set("test/tiny", Price(0, 1))
    services.prices.set("wise/x", Price(0, 100))

    def wise(body):
        text = f"```\nTry {len(other_server.requests)}\n```" if "Rewrite" in told(body) else "Reason: a.\nVerdict: pass"
        return Reply([delta(text), delta(finish="stop"), usage(10, 150), DONE])

    server.script, other_server.script = [guesser], [wise]
    fields = {"params": {"max_tokens": 10}, "checks": [*EQUALS, {"type": "rubric", "value": "Kind", "model": "wise/x"}]}
    options = {"budget": 5000, "dollars": 1, "reflection_model": "wise/x", "fixed_examples": True}
    optimiser, found = await optimised(services, cases=tickets(18), fields=fields, **options)
    assert (found.comparison.pairs, optimiser.lab.caller.tally.dollars <= 1) == (6, True)
    assert "The cap on spending ended the search early." in optimiser.notes
