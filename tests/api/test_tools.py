import asyncio
import contextvars
import datetime
import enum
import threading
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import pytest

import workbench
from tests.support.rounds import ADD, NUMBERS, WITH_ADD, calls, sent
from tests.support.server import says


def add(a: int, b: int) -> int:
    """The function's own words."""
    return a + b + 100


def with_tools(tools, **fields):
    return workbench.Prompt(model="test/tiny", tools=tools, **fields)


def declared(tools):
    return [each["function"] for each in with_tools(tools).render("Hi", model="test/tiny").request["body"]["tools"]]


def test_the_schema_comes_from_signature_and_docstring_without_any_source():
    notebook = {"Annotated": Annotated, "Literal": Literal, "TOKEN": "secret"}
    cell = '''
from __future__ import annotations
def weather(city: str, days: Annotated[list[int], "From today."], where: list[Unknown], near,
            unit: Literal["c", "f"] = "c", *, token: str = TOKEN, most: int | None = 3):
    """Gives the forecast.

    Args:
        city: Its English
            name.
        near (bool): Or close by.
    """
'''
    exec(cell, notebook)
    properties = {
        "city": {"type": "string", "description": "Its English name."},
        "days": {"type": "array", "items": {"type": "integer"}, "description": "From today."},
        "where": {"type": "array"},
        "near": {"type": "boolean", "description": "Or close by."},
        "unit": {"type": "string", "enum": ["c", "f"], "default": "c"},
        "token": {"type": "string"},
        "most": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 3},
    }
    parameters = {"type": "object", "properties": properties, "required": ["city", "days", "where", "near"]}
    assert declared([notebook["weather"]]) == [
        {"name": "weather", "description": "Gives the forecast.", "parameters": parameters}
    ]


class Shop:
    def stock(self, item: str):
        return {item: 12}

    async def __call__(self, item: "str"):
        """Orders one."""
        await asyncio.sleep(0)
        return f"ordered {item}"


@pytest.mark.parametrize("way", ["blocking", "inside a loop", "async"])
def test_every_kind_of_function_runs_in_this_process(server, way):
    asked = []

    async def price(item: str, currency: str):
        asked.append(item)
        return f"5 {currency}"

    tools = {"stock": Shop().stock, "order": Shop(), "price": partial(price, currency="€"), "shout": lambda item: 1.5}
    assert [list(each["parameters"]["properties"]) for each in declared(tools)] == [["item"]] * 4
    assert declared(tools)[1]["description"] == "Orders one."
    server.script = [calls(*((name, {"item": "lamp"}) for name in tools), text="Let me see."), says("Done.")]

    async def ask():
        return await with_tools(tools).async_complete("Hi") if way == "async" else with_tools(tools).complete("Hi")

    answer = with_tools(tools).complete("Hi") if way == "blocking" else asyncio.run(ask())
    results = ['{"lamp": 12}', "ordered lamp", "5 €", "1.5"]
    assert (answer.text, [call.result for call in answer.tool_calls], asked) == ("Done.", results, ["lamp"])
    assert sent(server)[-4:] == [("tool", result) for result in results]


async def test_functions_run_where_the_caller_is(server):
    user, seen = contextvars.ContextVar("user"), []
    user.set("ada")

    def plain():
        seen.append((user.get(), threading.current_thread() is threading.main_thread()))

    async def awaited():
        seen.append((user.get(), threading.current_thread() is threading.main_thread()))

    server.script = [calls(("plain", {}), ("awaited", {})), says("Done.")] * 2
    with_tools([plain, awaited]).complete("Hi")
    await with_tools([plain, awaited]).async_complete("Hi")
    assert seen == [("ada", True), ("ada", False), ("ada", False), ("ada", True)]


def test_arguments_become_their_types_and_results_become_json(server):
    class Size(enum.Enum):
        BIG = "big"

    @dataclass
    class Box:
        size: Size
        due: datetime.date

    def delay(box: Box):
        return Box(box.size, box.due + datetime.timedelta(1))

    server.script = [calls(("delay", {"box": {"size": "big", "due": "2030-01-31"}})), says("Done.")]
    assert with_tools([delay]).complete("Hi").tool_calls[0].result == '{"size": "big", "due": "2030-02-01"}'


async def test_what_goes_wrong_in_a_function_goes_to_the_model(server):
    def find(name: str, owner: str = "", **_):
        return object() if name == "odd" else next(iter(())) if name == "none" else {}[name]

    wanted = [{"name": "lamp"}, {"name": "odd"}, {"name": "none"}, {"name": 4}, {"name": "x", "owner": "eve"}]
    server.script = [calls(*(("find", each) for each in wanted)), says("Sorry.")]
    answer = await with_tools([partial(find, owner="ada")]).async_complete("Hi")
    causes = ["KeyError: 'lamp'", "not JSON", "StopIteration", "do not fit", 'no argument "owner"']
    for call, cause in zip(answer.tool_calls, causes, strict=True):
        assert call.is_error
        assert cause in call.result


def test_a_function_takes_the_place_of_a_mock_and_the_request_stays_as_tested(saved, server):
    path = saved(**WITH_ADD)
    server.script = [calls(("add", {"a": 1, "b": 2})), says("Done.")] * 2
    mocked, real = workbench.load(path).complete("Hi"), workbench.load(path, tools=[add]).complete("Hi")
    assert server.requests[0].body == server.requests[2].body
    assert mocked.tool_calls == (workbench.ToolCall(name="add", arguments={"a": 1, "b": 2}, result="3"),)
    assert "mock" in mocked.notes[0]
    assert (real.tool_calls[0].result, real.notes) == ("103", ())


def test_a_function_gets_the_defaults_of_the_project_and_serves_a_chained_prompt(saved, server):
    numbers = {"properties": {"a": {"type": "number"}, "b": {"default": 5}}}
    saved(file="first.json", tools=[ADD | {"parameters": numbers}], agent={})
    path = saved({"purpose": "{{ total }}"}, sources={"total": {"prompt": "first.json"}})
    server.script = [calls(("add", {"a": 1})), says("Done.")]
    assert workbench.load(path, tools=[add]).complete("Hi").notes == ()
    assert sent(server, 1)[-1] == ("tool", "106")
    assert "tools" not in server.requests[2].body


def test_without_the_loop_a_tool_call_is_given_back(server):
    server.script = [calls(("add", {"a": 1, "b": 2}))]
    answer = with_tools([{"name": "add", "parameters": NUMBERS}]).complete("Hi")
    assert (answer.finish, answer.tool_calls[0].name, answer.tool_calls[0].result) == ("tool_calls", "add", None)


def test_the_projects_own_code_needs_trust_unless_a_function_replaces_it(saved, server, tmp_path):
    (tmp_path / "tools.py").write_text("def add(a: int, b: int):\n    return a + b\n")
    path = saved(tools=[{"python": "tools.py:add"}], agent={})
    server.script = [calls(("add", {"a": 1, "b": 2})), says("Done.")] * 2
    assert workbench.load(path, trust=True).complete("Hi").tool_calls[0].result == "3"
    with pytest.raises(workbench.InputError, match="trust=True"):
        workbench.load(path).complete("Hi")
    assert workbench.load(path, tools=[add]).complete("Hi").tool_calls[0].result == "103"
    assert server.requests[0].body == server.requests[2].body


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ([lambda: 1], "needs a name"),
        (add, "must be a list"),
        (["add"], "A tool is a function"),
        ([add, add], "Two tools"),
        ({"a b": add}, "letters"),
        ({"f": lambda a, /: a}, "only by position"),
        ({"add": lambda a, b, c: 0}, "needs “c”"),
        ({"add": lambda a: 0}, "has “b”"),
    ],
)
def test_a_tool_that_cannot_work_is_refused_on_loading(saved, tools, words):
    with pytest.raises(workbench.InputError, match=words):
        workbench.load(saved(**WITH_ADD), tools=tools)


async def test_events_tell_the_steps_and_the_stream_has_only_the_final_text(server):
    server.script, events = [says('Action: add\nAction Input: {"a": 1, "b": 2}'), says("Final Answer: 103")], []

    async def hear(event):
        events.append(event)

    prompt = with_tools([add], agent={"protocol": "react"})
    [chunk] = [chunk async for chunk in prompt.stream("Hi", on_event=hear)]
    step = ["tool_requested", "tool_started", "tool_finished"]
    assert [event.kind for event in events] == ["call_started", "text", *step, "call_started", "text", "finished"]
    assert (chunk.text, events[4].tool.result, events[-1].answer) == ("103", "103", chunk.answer)


def test_a_callback_that_raises_keeps_the_function_from_running(server):
    def veto(event):
        if event.kind == "tool_requested":
            raise PermissionError

    server.script, ran = [calls(("erase", {}))], []
    with pytest.raises(PermissionError):
        with_tools({"erase": lambda: ran.append(1)}).complete("Hi", on_event=veto)
    assert (ran, len(server.requests)) == ([], 1)


def test_a_function_may_ask_another_prompt(prompt, server):
    async def consult():
        return prompt.complete("Inner").text

    server.script = [calls(("consult", {})), says("inner"), says("outer")]
    answer = with_tools([consult]).complete("Hi")
    assert (answer.tool_calls[0].result, answer.text) == ("inner", "outer")


def test_a_function_that_exits_ends_the_call(server):
    async def leave():
        raise SystemExit(3)

    server.script = [calls(("leave", {}))]
    with pytest.raises(SystemExit):
        with_tools([leave]).complete("Hi")
