import json
import re

import pytest

from tests.support.evaluations import asked, completed, evaluated, statuses, surveyed
from tests.support.projects import write_project
from tests.support.rounds import ADD, calls, code, sent
from tests.support.server import Reply, delta, fails, says
from workbench.calls.prices import Price
from workbench.core.errors import InputError
from workbench.evaluation.batch import write_batch
from workbench.project.gallery import LANGUAGES, example_paths

CALLED = [{"type": "tool-called", "value": "add", "arguments": {"a": 1}}]


@pytest.fixture(autouse=True)
def _connected(connect):
    connect()


def adding(body):
    return says(asked(body)) if body["messages"][-1]["role"] == "tool" else calls(("add", {"a": 1, "b": 2}))


async def test_a_case_plays_its_turns_on_its_desk_and_checks_see_the_end(services, server):
    server.script = [code("x = 2"), code("x = 3")]
    checks = [
        {"type": "equals", "value": "x = 3", "extract": part} for part in ("desk", {"file": "a.py"}, {"file": "b.py"})
    ]
    fields = {"cases": [{"__desk": {"a.py": "x = 1\n"}, "__turns": ["one", "two"]}], "checks": checks}
    assert str((await surveyed(services, **fields)).forecast()) == "1 or more calls, cost unknown"
    [cell] = (await evaluated(services, **fields)).results.cells(0, 0)
    assert [mark.status for mark in cell.marks] == ["passed", "passed", "failed"] and cell.input_tokens == 22
    assert "two\n\nDone so far:\n1. one" in asked(server.requests[1].body)
    assert (statuses(await surveyed(services, **fields)), len(server.requests)) == (["failed"], 2)


async def test_cases_that_differ_only_in_their_turns_are_told_apart(services, server):
    server.script = [lambda body: says(body["messages"][0]["content"])]
    cases = [{"__turns": [first], "input": "Again", "expected": "a"} for first in "ab"]
    evaluation = await evaluated(services, cases=cases)
    assert statuses(evaluation) == ["passed", "failed"] and evaluation.results.notes == []


async def test_a_changed_tool_plays_again_but_only_new_requests_are_paid_for(services, server):
    server.script = [adding]
    fields = {"cases": [{"input": "Go"}], "checks": [*CALLED, {"type": "equals", "value": "3"}], "agent": {}}
    assert statuses(await evaluated(services, tools=[ADD], **fields)) == ["passed"]
    assert statuses(await evaluated(services, tools=[ADD | {"mock": "4"}], **fields)) == ["failed"]
    assert len(server.requests) == 3


async def test_nobody_approves_a_command_in_a_test(services, server, tmp_path):
    services.scripts.trust_all = True
    server.script = [calls(("terminal", {"command": f"touch {tmp_path / 'ran'}"})), says("Refused.")]
    await evaluated(services, cases=[{"input": "Go"}], checks=[], tools=[{"builtin": "terminal"}], agent={})
    assert sent(server)[-1][0] == "tool" and not (tmp_path / "ran").exists()


async def test_the_cap_holds_inside_an_episode_and_a_batch_is_refused(services, server, tmp_path):
    services.prices.set("test/tiny", Price(0, 100_000))
    server.script = [calls(("add", {"a": 1, "b": 2}))]
    evaluation = await surveyed(
        services, cases=[{"input": "Go"}], checks=CALLED, tools=[ADD], agent={}, params={"max_tokens": 7}
    )
    assert (await completed(evaluation, dollars=1.5)).is_over_budget and len(server.requests) == 2
    with pytest.raises(InputError, match="single calls"):
        write_batch(evaluation, None, tmp_path / "b.jsonl", fresh=False)


async def test_a_chain_gets_each_cases_values_and_follows_edits_to_its_link(services, server, tmp_path):
    server.script = [lambda body: says(asked(body))]
    fields = {"sources": {"gist": {"prompt": "b.json"}}, "cases": [{"input": n, "expected": f"<{n}>!"} for n in "ab"]}
    for template, status in (("<{{ input }}>", "passed"), ("[{{ input }}]", "failed")):
        write_project(tmp_path / "b.json", {"purpose": template})
        assert (
            statuses(await evaluated(services, {"purpose": "{{ gist }}!"}, folder=tmp_path, **fields)) == [status] * 2
        )


async def test_a_cell_that_is_too_large_is_shortened(services, server):
    server.script = [lambda body: fails(400, "maximum context length") if len(body["messages"]) > 1 else says("w0")]
    layers = {"instruction": [{"examples": [{"input": "a", "output": "b"}]}]}
    assert statuses(await evaluated(services, layers, cases=[{"input": "w0", "expected": "w0"}])) == ["passed"]


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_gallerys_agent_reaches_its_number_with_its_own_tools(services, server, language):
    plan = [
        ("multiply", "123, 121"),
        ("divide", "1233, 234"),
        ("add", "878, {0}"),
        ("subtract", "{2}, {1}"),
        ("add", "{3}, 123"),
    ]
    plan += [("save_file", '{{"name": "result.txt", "text": "{4}"}}')]

    def model(body):
        seen = [re.sub(r"^\S+ ", "", each["content"]) for each in body["messages"][3::2]]
        if len(seen) == len(plan):
            return says(f"Final Answer: {seen[4]}")
        return says(f"Action: {plan[len(seen)][0]}\nAction Input: {plan[len(seen)][1].format(*seen)}")

    server.script = [model]
    [path] = (path for path in example_paths(language) if path.stem == "react-arithmetic")
    evaluation = await evaluated(services, **json.loads(path.read_text("utf-8")))
    assert (statuses(evaluation), evaluation.results.cells(0, 0)[0].excerpt) == (["passed"], "15878.73076923077")


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_gallerys_desktop_checks_tell_commands_from_talk(services, server, language):
    [path] = (path for path in example_paths(language) if path.stem == "desktop-actions")
    fields = json.loads(path.read_text("utf-8")) | {"models": ["test/tiny"]}
    right = fields["cases"][0]["expected"]
    server.script = [says(right)]
    assert statuses(await evaluated(services, folder=path.parent, **fields)) == ["passed", "failed", "failed", "failed"]
    server.script = [says(f"Sure!\n{right}")]
    assert statuses(await evaluated(services, folder=path.parent, **fields | {"models": ["test/large"]}))[0] == "failed"


async def test_a_link_plays_again_when_its_variant_or_its_server_changes(
    services, server, other_server, connect, tmp_path
):
    server.script, other_server.script = [lambda body: says(asked(body))], [says("a")]
    fields = {"sources": {"gist": {"prompt": "b.json"}}, "cases": [{"input": "Go", "expected": "a"}]}
    for purpose, url, status in (
        ("a", server.url, "passed"),
        ("b", server.url, "failed"),
        ("b", other_server.url, "passed"),
    ):
        connect(name="link", base_url=url)
        column = {"model": "link/tiny", "variant": "v"}
        write_project(
            tmp_path / "b.json", variants={"v": {"layers": {"purpose": purpose + "{{ input[:0] }}"}}}, models=[column]
        )
        assert statuses(await evaluated(services, {"purpose": "{{ gist }}"}, folder=tmp_path, **fields)) == [status]


async def test_a_links_bad_input_is_found_before_any_call(services, tmp_path):
    write_project(tmp_path / "b.json", {"purpose": "{{ input.name }}"})
    fields = {"sources": {"gist": {"prompt": "b.json"}}, "cases": [{"input": {"name": "a"}}, {"input": {"n": 1}}]}
    with pytest.raises(InputError, match=r"2.*b\.json"):
        await surveyed(services, {"purpose": "{{ gist }}"}, folder=tmp_path, checks=[], **fields)


async def test_a_value_that_only_a_later_round_reads_is_part_of_the_episode(services, server, tmp_path):
    server.script = [lambda body: says(body["messages"][0]["content"])]
    (tmp_path / "later.txt").write_text("{{ tone }}")
    layers = {"system": '{% if desk.steps %}{% include "later.txt" %}{% endif %}'}
    fields = {"folder": tmp_path, "cases": [{"__desk": "x", "__turns": ["one", "two"], "expected": "a"}]}
    for tone, status in (("a", "passed"), ("b", "failed")):
        assert statuses(await evaluated(services, layers, variables={"tone": tone}, **fields)) == [status]


async def test_an_episode_whose_memory_failed_is_neither_scored_nor_cached(services, server):
    server.script = [says("ok"), Reply([delta("Broken o")]), says("ok")]
    cases = [{"__turns": ["one", "two"], "expected": "ok"}]
    fields = {"cases": cases, "memory": {"kind": "summary", "keep": 0}}
    assert statuses(await evaluated(services, **fields)) == ["error"]
    assert statuses(await evaluated(services, **fields)) == ["passed"] and "Summary" in sent(server)[0][1]


async def test_a_later_round_that_cannot_be_rendered_is_the_error_of_its_cell_alone(services, server):
    server.script = [lambda body: code(asked(body).partition("\n")[0])]
    layers = {"original_desk": "{% if 'bad' in desk.current %}{{ unset }}{% endif %}"}
    cases = [{"__desk": "x", "__turns": [first, "two"]} for first in ("bad", "good")]
    assert statuses(await evaluated(services, layers, cases=cases, checks=[])) == ["error", "unchecked"]
