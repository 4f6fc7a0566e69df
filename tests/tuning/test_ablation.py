import asyncio

import pytest

from tests.support.evaluations import asked, words
from tests.support.projects import write_project
from tests.support.server import Reply, fails, says
from tests.tuning.labs import lab_of, shouts_if, told
from workbench.calls.budget import BudgetSpentError
from workbench.calls.bulk import Limits
from workbench.core.errors import InputError, ProviderError
from workbench.project.variants import apply_variant
from workbench.tuning.ablation import Ablation
from workbench.tuning.outcome import what_is_sent, with_new_variant
from workbench.tuning.pieces import pieces_of, without
from workbench.tuning.slimming import Slimming

LOUD = words(12, capitals=12)
PLANTED = {"system": [{"text": "Shout."}, {"text": "Be nice to everyone you meet.", "name": "Manners"}]}


@pytest.fixture(autouse=True)
def model(connect, server):
    connect()
    server.script = [shouts_if("Shout.")]


async def ablated(lab, **options):
    ablation = Ablation(lab, **options)
    await ablation.prepare()
    await ablation.run()
    return ablation


async def test_it_finds_the_essential_block_and_clears_the_useless_one(services, server):
    with lab_of(services, PLANTED, cases=LOUD) as lab:
        ablation = Ablation(lab)
        assert (str(await ablation.prepare()), server.requests) == ("36 calls, cost unknown", [])
        assert [str(effect) for effect in ablation.effects()] == ["not run yet"] * 2
        await ablation.run()
    needed, useless = ablation.ranked()
    assert (needed.piece.title, str(needed)) == ("System, block 1", "without this, 12 cases break")
    assert (useless.piece.title, str(useless)) == ("System, “Manners”", "no effect detected on 12 cases")
    assert (needed.comparison.p_value, useless.comparison.p_value) == (2 / 2**12, 1)
    assert 0 < needed.tokens < useless.tokens
    assert len(server.requests) == 36
    assert all(request.body["messages"][-1]["role"] == "user" for request in server.requests)


async def test_a_harmful_block_is_named_as_one(services):
    with lab_of(services, PLANTED, cases=words(12)) as lab:
        ablation = await ablated(lab)
    assert str(ablation.ranked()[-1]) == "without this, 12 cases are fixed"
    assert "passes only 0 cases" in ablation.notes()[0]
    with pytest.raises(InputError, match="must pass at least 6 cases"):
        Slimming(ablation)


async def test_examples_and_paragraphs_go_one_by_one_but_the_input_stays(services):
    system = "Shout.\r\n\r\n```\na\n\nb\n```\n\n{% if tone %}One\n\nTwo{% endif %}\n\n{% set x = 1 %}Set\n\nUse {{ x }}"
    layers = {
        "system": [{"text": system}, {"text": "Off", "enabled": False}],
        "instruction": [{"examples": [{"input": "a", "output": "A"}, {"input": "b", "output": "B"}]}],
        "purpose": "Ticket:\n\n{{ input }}",
    }
    with lab_of(services, layers, cases=LOUD, variables={"tone": True}) as lab:
        pieces = list(pieces_of(lab, examples=True, paragraphs=True))
        ablation = Ablation(lab, examples=True, paragraphs=True)
        await ablation.prepare()
    assert [(piece.kind[0], piece.excerpt) for piece in pieces[1:]] == [
        *[("p", "Shout."), ("p", "``` a b ```"), ("p", "{% if tone %}One Two{% endif %}")],
        *[("p", "{% set x = 1 %}Set"), ("p", "Use {{ x }}"), ("b", "a"), ("e", "a"), ("e", "b"), ("p", "Ticket:")],
    ]
    shorter = without(lab.prompt, [pieces[1], pieces[4], pieces[5], pieces[7]])
    assert shorter.blocks("system")[0].text == "```\na\n\nb\n```\n\n{% if tone %}One\n\nTwo{% endif %}"
    assert [example.input for example in shorter.blocks("instruction")[0].examples] == ["b"]
    assert ablation.notes()[0].startswith("System, block 1, paragraph 4 cannot be left out.")


async def test_a_case_variable_beside_the_input_can_be_left_out(services):
    cases = [case | {"context": "Shout."} for case in LOUD]
    with lab_of(services, {"original_desk": [{"text": "{{ context }}", "role": "system"}]}, cases=cases) as lab:
        [effect] = (await ablated(lab)).effects()
    assert effect.comparison.verdict == "worse"


@pytest.mark.parametrize(
    ("layers", "fields", "cause"),
    [
        (PLANTED, {"cases": []}, "There are no cases"),
        (PLANTED, {"cases": LOUD, "checks": []}, "no checks that pass or fail"),
        (PLANTED, {"cases": LOUD[:6]}, "6 cases with a check. It takes at least 7"),
        ({"purpose": "Say {{ input }}"}, {"cases": LOUD}, "nothing to leave out"),
    ],
)
async def test_it_says_what_is_missing_instead_of_a_figure(services, server, layers, fields, cause):
    with pytest.raises(InputError, match=cause), lab_of(services, layers, **fields) as lab:
        await ablated(lab)
    assert server.requests == []


async def test_it_keeps_to_its_budget_and_goes_on_from_the_cache(services, server):
    with pytest.raises(BudgetSpentError), lab_of(services, PLANTED, cases=LOUD, limits=Limits(calls=29)) as lab:
        await ablated(lab)
    assert len(server.requests) == 29
    with lab_of(services, PLANTED, cases=LOUD, limits=Limits(calls=7)) as lab:
        ablation = Ablation(lab)
        assert (await ablation.prepare()).calls == 7
        assert [str(effect) for effect in ablation.effects()] == ["without this, 12 cases break", "not run yet"]
        await ablation.run()
    assert len(server.requests) == 36


async def test_stopping_keeps_what_has_finished(services, server):
    gate, model = server.gate(), shouts_if("Shout.")
    server.script = [lambda body: model(body) if "Be nice" in told(body) else Reply([gate])]
    with lab_of(services, PLANTED, cases=LOUD) as lab:
        ablation = Ablation(lab)
        await ablation.prepare()
        running = asyncio.ensure_future(ablation.run())
        while len(server.requests) <= 24:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        running.cancel()
        await asyncio.wait([running])
    assert (ablation.progress, ablation.effects()[1].comparison) == ((24, 36), None)


async def test_a_bad_key_ends_it_at_once(services, server):
    server.script = [fails(401, "Bad key")]
    with pytest.raises(ProviderError, match="Bad key"), lab_of(services, PLANTED, cases=LOUD) as lab:
        await ablated(lab)
    assert len(server.requests) <= 4


async def test_slim_tests_the_combination_and_keeps_one_of_two_rules_that_cover_for_each_other(services, server):
    server.script = [shouts_if("Shout.", "capitals")]
    texts = ["Shout.", "Please write everything in capitals.", "Be nice.", "Legal words."]
    layers = {"system": [{"text": text, "locked": text.startswith("Legal")} for text in texts]}
    with lab_of(services, layers, cases=LOUD) as lab:
        ablation = await ablated(lab)
        assert {effect.comparison.verdict for effect in ablation.effects()} == {"unclear"}
        slimming, before = Slimming(ablation), len(server.requests)
        plan, found = slimming.plan(), await slimming.run()
    assert len(server.requests) - before <= plan.calls
    assert [block.text for block in found.prompt.blocks("system") if block.enabled] == ["Shout.", "Legal words."]
    assert (found.comparison.pairs, found.comparison.broken) == (12, frozenset())
    assert found.tokens_after < found.tokens_before
    assert any(request.body["messages"][0]["content"] == "Shout.\n\nLegal words." for request in server.requests)

    project, name = with_new_variant(lab.project, "main", found.prompt, "slim")
    assert what_is_sent(project) == what_is_sent(lab.project)
    assert what_is_sent(apply_variant(project, name)) == what_is_sent(found.prompt)
    assert with_new_variant(project, "main", found.prompt, "slim") == (project, "slim")
    assert with_new_variant(project, "main", lab.prompt, "slim")[1] == "slim-2"


async def test_slim_does_not_take_errors_for_harmlessness(services, server):
    def fragile(body):
        return says(asked(body).upper()) if "Shout." in told(body) or asked(body) == "w0" else fails(400, "No")

    server.script = [fragile]
    with lab_of(services, {"system": "Shout."}, cases=LOUD) as lab:
        ablation = await ablated(lab)
        found = await Slimming(ablation).run()
    assert (found.removed, ablation.notes()) == ((), ["11 cells erred and are left out."])


async def test_the_plan_counts_each_distinct_request_once(services, server):
    cases = [case | {"vip": n in (7, 11)} for n, case in enumerate(LOUD)]
    texts = ["Shout.", "{% if vip %}Bow.{% endif %}", "Be nice.", "Be nice."]
    with lab_of(services, {"system": [{"text": text} for text in texts]}, cases=cases) as lab:
        ablation = Ablation(lab)
        plan = await ablation.prepare()
        await ablation.run()
    assert plan.calls == len(server.requests) == 12 + 12 + 2 + 12


def test_a_block_that_gets_the_input_through_a_chain_stays(services, tmp_path):
    write_project(tmp_path / "gist.json", {"purpose": "Sum up: {{ input }}"}, models=["test/tiny"])
    layers, sources = {"system": "Shout.", "purpose": "{{ gist }}"}, {"gist": {"prompt": "gist.json"}}
    with lab_of(services, layers, cases=LOUD, sources=sources, folder=tmp_path) as lab:
        assert [piece.layer for piece in pieces_of(lab, examples=False, paragraphs=False)] == ["system"]


async def test_an_error_in_one_repeat_is_reported(services, server):
    server.script = [fails(400, "No"), shouts_if("Shout.")]
    with lab_of(services, {"system": "Shout."}, cases=LOUD[:6], repeats=2) as lab:
        assert (await ablated(lab)).notes() == ["1 cell erred and is left out."]


async def test_it_warns_of_cases_that_are_among_the_examples(services):
    with lab_of(services, {"instruction": [{"examples": [{"input": "W3.", "output": "W3"}]}]}, cases=LOUD) as lab:
        ablation = Ablation(lab)
        await ablation.prepare()
    assert ablation.notes()[0].startswith("1 case is among the prompt's examples")
