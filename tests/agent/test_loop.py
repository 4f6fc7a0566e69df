import asyncio
import json

import pytest

from tests.support.projects import write_project
from tests.support.rounds import ADD, NUMBERS, WITH_ADD, answered, brief_of, calls, played, sent
from tests.support.server import delta, fails, says
from workbench.agent.links import code_to_allow
from workbench.agent.turn import Turn
from workbench.calls.prices import Price
from workbench.core.errors import InputError


@pytest.fixture(autouse=True)
def _connected(connect):
    connect()


async def test_parallel_calls_go_back_with_their_results_and_the_answer_sums_them_up(services, server):
    services.prices.set("test/tiny", Price(1_000_000, 0))
    first = calls(("add", {"a": 1, "b": 2}), ("add", {"a": 3, "b": 4}))
    first.parts.insert(0, delta(reasoning_content="Hm."))
    server.script = [first, says("10")]
    answer = await answered(services, **WITH_ADD)
    declared = {"type": "function", "function": {"name": "add", "description": "Adds.", "parameters": NUMBERS}}
    assert [request.body["tools"] for request in server.requests] == [[declared]] * 2
    _, asked, *results = server.requests[1].body["messages"]
    assert ([call["id"] for call in asked["tool_calls"]], asked["reasoning_content"]) == (["c0", "c1"], "Hm.")
    assert results == [{"role": "tool", "content": text, "tool_call_id": f"c{at}"} for at, text in enumerate("37")]
    printed = answer.as_json()
    assert printed["tool_calls"] == [{"name": "add", "arguments": {"a": a, "b": a + 1}} for a in (1, 3)]
    assert (printed["text"], printed["finish"], printed["cost"]) == ("10", "stop", 22)
    assert printed["usage"] == {"input_tokens": 22, "output_tokens": 14}


async def test_without_the_loop_a_call_is_shown_and_not_run(services, server):
    server.script = [calls(("add", {"a": 1, "b": 2}))]
    answer = await answered(services, tools=[ADD])
    assert (answer.finish, answer.tool_calls[0].result, len(server.requests)) == ("tool_calls", None, 1)


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [("sub", {}, "add"), ("add", "{oops", "JSON"), ("add", {"a": 1}, "'b'"), ("half", {}, "zero")],
)
async def test_a_fault_goes_back_to_the_model(services, server, name, arguments, said):
    server.script = [calls((name, arguments)), says("Sorry.")]
    answer = await answered(services, tools=[ADD, {"name": "half", "mock": "{{ 1 / 0 }}"}], agent={})
    assert answer.text == "Sorry." and sent(server)[-1][0] == "tool" and said in sent(server)[-1][1]


@pytest.mark.parametrize(
    ("last", "text"),
    [(says("Three."), "Three."), (calls(("add", {})), "No answer was given. The last tool result was: 3")],
)
async def test_at_the_limit_it_asks_once_more_without_tools(services, server, last, text):
    server.script = [lambda body: calls(("add", {"a": 1, "b": 2})) if "tools" in body else last]
    answer = await answered(services, tools=[ADD], agent={"max_steps": 2})
    assert ["tools" in request.body for request in server.requests] == [True, True, False]
    assert (answer.text, len(answer.tool_calls)) == (text, 2) and "limit of 2 steps" in answer.notes[0]


async def test_an_empty_answer_is_asked_for_again(services, server):
    server.script = [says(""), says("Here.")]
    assert (await answered(services, **WITH_ADD)).text == "Here." and "tools" not in server.requests[1].body


async def test_a_failure_in_mid_loop_keeps_the_calls_and_their_usage(services, server):
    server.script = [calls(("add", {"a": 1, "b": 2})), fails(401, "Bad key.")]
    answer = await answered(services, **WITH_ADD)
    assert (answer.error.kind, answer.tool_calls[0].result, answer.usage.input_tokens) == ("auth", "3", 11)


async def test_react_stops_before_an_invented_observation_and_writes_the_step_back_properly(services, server):
    server.script = [
        says("I add.\n**Action:** `add`\nAction input: 1, 2\nobservation : 99\nFinal Answer: 99"),
        says("Final Answer: 3"),
    ]
    answer = await answered(services, {"system": "Count.", "purpose": "1+2"}, tools=[ADD], agent={"protocol": "react"})
    (_, system), *rest = sent(server)
    assert system.startswith("Count.\n\nYou can use these tools:\nadd(a: number, b: number): Adds.\n")
    step = 'Thought: I add.\nAction: add\nAction Input: {"a": 1, "b": 2}'
    assert rest == [("user", "1+2"), ("assistant", step), ("user", "Observation: 3")]
    assert (answer.text, server.requests[0].body["stop"], "tools" in server.requests[0].body) == (
        "3",
        ["Observation:"],
        False,
    )


async def test_reacts_wording_is_the_projects(services, server):
    server.script = [says('行动：add\n行动输入：{"a": 1, "b": 2}'), says("最终答案：三")]
    wording = {"language": "zh", "observation": "结果：", "instruction": "用 {names}，看{observation} {other}"}
    answer = await answered(services, tools=[ADD], agent={"protocol": "react", "max_steps": 1, "wording": wording})
    assert (answer.text, sent(server)[0]) == ("三", ("system", "用 add，看结果： {other}"))
    assert sent(server)[-1][1].startswith("结果： 3\n\n不能再使用工具了")


async def test_events_come_in_order_and_the_log_has_no_texts(services, server, caplog):
    server.script, events = [calls(("add", {"a": 4711, "b": 0})), says("Secret.")], []
    with caplog.at_level("INFO", "workbench.agent"):
        await played(services, ["Go"], listen=events.append, **WITH_ADD)
    names = [type(event).__name__ for event in events if type(event).__name__ != "Streamed"]
    assert names == [
        "CallStarted",
        "ToolCreated",
        "ToolStarted",
        "ToolFinished",
        "CallStarted",
        "FinalAnswer",
        "RoundFinished",
    ]
    assert "ToolFinished 'add'" in caplog.text and "4711" not in caplog.text and "Secret" not in caplog.text


async def test_a_variable_takes_the_answer_of_another_prompt(services, server, tmp_path):
    write_project(tmp_path / "gist.json", {"purpose": "Shorten {{ input }}"}, variables={"input": "its own"})
    server.script = [says("{{ input }}"), says("Done.")]
    sources = {"gist": {"prompt": "gist.json"}, "unread": {"prompt": "gist.json"}}
    desk = await played(
        services, ["a tale"], None, {"purpose": "Title for {{ gist }}"}, folder=tmp_path, sources=sources
    )
    assert [sent(server, 0), sent(server, 1)] == [[("user", "Shorten a tale")], [("user", "Title for {{ input }}")]]
    assert (desk.rounds[0].links[0].prompt, desk.rounds[0].answer.usage.input_tokens) == ("gist.json", 22)


async def test_a_link_that_is_cut_off_fails_the_chain(services, server, tmp_path):
    write_project(tmp_path / "b.json", {"purpose": "Hi"})
    server.script = [says("Half", finish="length")]
    answer = await answered(services, {"purpose": "{{ b }}"}, folder=tmp_path, sources={"b": {"prompt": "b.json"}})
    assert "b.json failed" in answer.error.message and len(server.requests) == 1


@pytest.mark.parametrize(
    ("target", "said"),
    [("a.json", "b.json → a.json → b.json"), ("../c.json", "outside"), ("none.json", "does not exist")],
)
async def test_a_bad_chain_is_refused_before_any_call(services, server, tmp_path, target, said):
    fields = {"layers": {"purpose": "{{ b }}"}, "sources": {"b": {"prompt": "b.json"}}}
    (tmp_path / "a.json").write_text(json.dumps({"format": 1, **fields}))
    write_project(tmp_path / "b.json", {"purpose": "{{ c }}"}, sources={"c": {"prompt": target}})
    with pytest.raises(InputError, match=said):
        await answered(services, folder=tmp_path, **fields)
    assert server.requests == []


@pytest.mark.parametrize("bad", [{"layers": {"purpose": "{{ unset }}"}}, {"models": ["nowhere/x"]}])
async def test_no_link_is_paid_for_while_another_is_bad_input(services, server, tmp_path, bad):
    write_project(tmp_path / "b.json", {"purpose": "Hi"})
    write_project(tmp_path / "c.json", **{"layers": {"purpose": "Hi"}, **bad})
    sources = {name: {"prompt": f"{name}.json"} for name in "bc"}
    with pytest.raises(InputError, match=r"c\.json.*(unset|nowhere)"):
        await answered(services, {"purpose": "{{ b }}{{ c }}"}, folder=tmp_path, sources=sources)
    assert server.requests == []


def test_consent_is_asked_for_the_variant_that_a_link_runs(services, tmp_path):
    variants, column = {"v": {"tools": [{"builtin": "terminal"}]}}, {"model": "test/tiny", "variant": "v"}
    write_project(tmp_path / "b.json", agent={}, variants=variants, models=[column])
    [code] = code_to_allow(brief_of(sources={"b": {"prompt": "b.json"}}).project, tmp_path, services.scripts)
    assert "terminal" in code.summary


async def test_a_round_that_is_stopped_keeps_the_usage_of_its_first_call(services, server):
    class Away:
        async def result_of(self, name, arguments):
            playing.cancel()
            await asyncio.Event().wait()

    server.script = [calls(("ask", {}))]
    brief = brief_of({"purpose": "Hi"}, tools=[{"name": "ask", "ask": True}], agent={})
    turn = Turn(services.stage(None, Away(), lambda _: None), brief)
    await asyncio.wait([playing := asyncio.create_task(turn.complete())])
    answer = turn.so_far().answer
    assert (answer.finish, answer.usage.input_tokens) == ("cancelled", 11)
