"""Native tool calls: odd streams, edited and damaged history, and what each vendor needs."""

import json
import re
from dataclasses import replace

import pytest

from tests.providers.tool_turns import CITY, WEATHER, ask, said, step, with_tools
from tests.providers.wires import BY_NAME, TOKEN, grant
from tests.support.projects import KEY, corpus
from tests.support.server import Reply, delta, event, fails, says
from workbench.core.errors import InputError, ProviderError
from workbench.core.tools import ToolSpec

PROTOCOLS = ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama", "ernie-token"]
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
USE = {"type": "tool_use", "id": "c1", "name": "weather", "input": {}}


def history(arguments="{}", call_id="c1", **fields):
    return said("assistant", "So.", (call_id, "weather", arguments), **fields), said("tool", "ok", tool_call_id=call_id)


def fragment(name=None, arguments=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def claude(*blocks):
    return Reply([event({"type": "message", "content": blocks, "stop_reason": "tool_use"})])


@pytest.mark.parametrize(
    ("fragments", "ids"),
    [
        ([("f", '{"a":', 0, "x"), ("f", "{", 1, "y"), (None, "{}}", 0, None), ("", '"a":2}', 1, "")], "xy"),
        ([("f", "", 0, "x"), (None, '{"a":{}}', 0, None), ("f", "", 0, "y"), (None, '{"a":2}', 0, None)], "xy"),
        ([("f", "", None, "x"), ("f", "", None, "y"), (None, '{"a":{}}', None, "x"), ("", '{"a":2}', None, "y")], "xy"),
        ([("f", '{"a":', 0, ""), ("f", "{}}", 0, ""), ("f", "", 0, ""), ("f", '{"a":2}', 0, "")], ["", ""]),
        ([("f", '{"a":', 0, "x"), (None, "{}}", 0, "z"), ("f", '{"a":2}', 1, "x")], "xx"),
    ],
    ids=["interleaved", "index 0", "no index", "no ids and a repeated name", "unreliable ids"],
)
async def test_parallel_calls_are_told_apart(services, server, connect, fragments, ids):
    connect()
    server.script = [says(*(fragment(name, text, index=index, id=key) for name, text, index, key in fragments))]
    answer = await ask(services)
    assert [(call.name, call.arguments) for call in answer.tool_calls] == [("f", {"a": {}}), ("f", {"a": 2})]
    assert ([call.id for call in answer.tool_calls], answer.carried) == (list(ids), "")


async def test_responses_takes_reasoning_from_the_finished_item(services, server, connect):
    connect(protocol="openai-responses")
    thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "whole"}
    calls = [{"type": "function_call", "id": f"f{n}", "call_id": f"c{n}", "name": "weather"} for n in (1, 2)]
    events = [
        {"type": "response.output_item.added", "item": thought | {"encrypted_content": "wh"}},
        *({"type": "response.output_item.added", "output_index": 0, "item": call} for call in calls),
        *(
            {"type": "response.function_call_arguments.delta", "item_id": f"f{n}", "delta": f'{{"n": {n}}}'}
            for n in (1, 2)
        ),
        *({"type": "response.output_item.done", "item": item} for item in (thought, *calls, thought)),
    ]
    server.script = [BY_NAME["openai-responses"].says(*map(event, events))]
    items = with_tools(services, *step(await ask(services))).request.body["input"]
    assert items[1:-2] == [thought, calls[0] | {"arguments": '{"n": 1}'}, calls[1] | {"arguments": '{"n": 2}'}]


async def test_openrouters_details_are_joined_and_nothing_is_carried_without_a_call(services, server, connect):
    connect("openrouter")
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "index": 0}
    pieces = [text | {"text": "A", "signature": ""}, text | {"text": "B"}, text | {"signature": "s"}]
    pieces += [sealed | {"data": "1"}, sealed | {"data": "2"}]
    thinking = [delta(reasoning=piece.get("text"), reasoning_details=[piece]) for piece in pieces]
    server.script = [says(*thinking, fragment("weather", "{}", id="c1")), says(*thinking, "Done.")]
    last = await ask(services, *step(await ask(services)))
    turn = server.requests[1].body["messages"][1]
    assert turn["reasoning_details"] == [text | {"text": "AB", "signature": "s"}, *pieces[3:]]
    assert ("reasoning" in turn, last.reasoning, last.carried) == (False, "AB", "")


async def test_a_key_is_masked_in_what_is_carried(services, server, connect):
    connect(key=KEY)
    server.script = [says(delta(reasoning_content=KEY[:9]), delta(reasoning_content=KEY[9:]), fragment("f", id=KEY))]
    answer = await ask(services)
    assert KEY not in answer.model_dump_json()
    assert with_tools(services, *step(answer)).request.body["messages"][1]["reasoning_content"] == "••••••••"


async def test_ernie_gets_functions_and_its_thoughts(services, server, connect, monkeypatch):
    ernie, call = BY_NAME["ernie-token"], {"name": "weather", "arguments": "{}"}
    ernie.connect(connect, monkeypatch)
    server.script = [grant(), ernie.says(event({"function_call": call | {"thoughts": f"想 {TOKEN}"}}))]
    sent = with_tools(services, *step(await ask(services), "雨")).request.body
    assert sent["functions"] == [{"name": "weather", "description": WEATHER.description, "parameters": CITY}]
    assert sent["messages"][1:] == [
        {"role": "assistant", "content": "", "function_call": call | {"thoughts": "想 ••••••••"}},
        {"role": "function", "name": "weather", "content": '{"result": "雨"}'},
    ]


@pytest.mark.parametrize("blocks", [[THOUGHT, USE], [THOUGHT, {"type": "text", "text": "Old."}, USE, USE]])
async def test_an_edited_step_is_sent_as_edited(services, server, connect, blocks):
    connect("anthropic")
    server.script = [claude(*blocks)]
    edited = history('{"city": "Rome"}', carried=(await ask(services)).carried)
    content = with_tools(services, *edited).request.body["messages"][1]["content"]
    assert content == [THOUGHT, {"type": "text", "text": "So."}, USE | {"input": {"city": "Rome"}}]


async def test_reasoning_that_claude_refuses_is_left_out_once(services, server, connect):
    connect("anthropic")
    refusal = fails(400, "messages.1.content.0: Invalid `signature` in `thinking` block.")
    server.script = [claude(THOUGHT, USE), refusal, BY_NAME["anthropic"].says("Rain."), refusal]
    turns = step(await ask(services))
    answer = await ask(services, *turns)
    assert (answer.text, "repeated without it" in answer.notes[-1]) == ("Rain.", True)
    assert [each.body["messages"][1]["content"] for each in server.requests[1:]] == [[THOUGHT, USE], [USE]]
    assert ((await ask(services, *turns)).error.kind, len(server.requests)) == ("bad_request", 5)
    assert ((await ask(services, *history())).error.kind, len(server.requests)) == ("bad_request", 6)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_damage_in_the_history_is_left_out(services, connect, protocol):
    connect(protocol=protocol)
    sound = with_tools(services, *history()).request.body
    names = ("type", "text", "id", "thinking", "thoughtSignature", "reasoning", "extra_content", "phase", "thoughts")
    wrong = [[kind, dict.fromkeys(names, 1)] for kind in ("own", "text", "call", "call", "other", None)]
    shapes = [None, 1, "ab", [1], [[]], [["call", 1]], {"ab": 1}, wrong]
    foreign = {"other": [["own", THOUGHT | {"reasoning": "Hm."}]]}
    for carried in ["{", "[]", "null", "[" * 5000, json.dumps(foreign), *(json.dumps({protocol: s}) for s in shapes)]:
        assert with_tools(services, *history(carried=carried)).request.body == sound
    for arguments in ("", '{"city": ', "[1]", '{"a": NaN}'):
        assert with_tools(services, *history(arguments)).request.body == sound


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_last_call_offers_no_tools(services, connect, protocol):
    connect(protocol=protocol)
    assert with_tools(services, may_call=False).request.body == with_tools(services, tools=()).request.body
    offering, bare = (with_tools(services, *history(), tools=tools).request.body for tools in ((WEATHER,), ()))
    expected = offering | {"tool_choice": {"type": "none"}} if protocol == "anthropic" else bare
    assert offering != bare
    assert with_tools(services, *history(), may_call=False).request.body == expected


def test_a_bare_tool_is_completed(services, connect):
    connect("anthropic")
    [tool] = with_tools(services, tools=(ToolSpec("now", "", {}),)).request.body["tools"]
    assert tool == {"name": "now", "description": "now", "input_schema": {"type": "object", "properties": {}}}


@pytest.mark.parametrize(
    ("protocol", "model", "cause"),
    [
        ("", "local/smollm2-135m", "The embedded model"),
        ("ollama", {"model": "test/tiny", "mode": "raw"}, "Raw completion"),
        ("openai-completions", "test/tiny", "Raw completion"),
        ("", "test/toolless", "toolless"),
    ],
)
def test_where_tools_cannot_be_sent_react_is_advised(services, connect, protocol, model, cause):
    connect(protocol=protocol)
    rules = {"format": 1, "rules": [{"models": ["toolless"], "refuses": ["tools"]}]}
    (services.folders.config / "catalogue.json").write_text(json.dumps(rules))
    with pytest.raises(InputError, match=f'^{cause} has no native tool calls.*"agent": {{"protocol": "react"}}'):
        with_tools(services, model=model)


async def test_a_server_that_refuses_tools_gets_the_same_advice(services, server, connect):
    connect("ollama")
    server.script = [fails(400, "tiny does not support tools")]
    assert "ReAct" in (await ask(services)).error.message


@pytest.mark.parametrize(
    ("protocol", "effort", "warned"),
    [("openai-chat", "low", True), ("openai-chat", "none", False), ("openai-responses", "low", False)],
)
def test_chat_is_known_to_refuse_tools_while_reasoning(services, connect, protocol, effort, warned):
    connect("openai", protocol=protocol)
    call = with_tools(services, model="test/gpt-5.4", reasoning=effort)
    assert (any("refuses tools" in note for note in call.prompt.notes), "tools" in call.request.body) == (warned, True)


def test_a_vendor_that_is_strict_about_ids_gets_none_twice(services, connect):
    connect("anthropic")
    turns = with_tools(services, *history(), said("user", "Again"), *history()).request.body["messages"]
    parts = [part for turn in turns if isinstance(turn["content"], list) for part in turn["content"]]
    asked = [part["id"] for part in parts if part["type"] == "tool_use"]
    assert len(set(asked)) == 2 and asked == [part["tool_use_id"] for part in parts if part["type"] == "tool_result"]


def test_another_models_calls_are_fitted_to_the_vendor(services, connect):
    connect("mistral")
    call = with_tools(services, *history(call_id="functions.weather:0"), said("user", "Answer now."))
    _, asked, result = call.request.body["messages"]
    assert re.fullmatch(r"\w{9}", result["tool_call_id"]) and asked["tool_calls"][0]["id"] == result["tool_call_id"]
    assert (result["content"], len(call.prompt.notes)) == ("ok\n\nAnswer now.", 2)
    connect("deepseek")
    assert with_tools(services, *history()).request.body["messages"][1]["reasoning_content"] == " "


def _recorded_calls():
    cases = sorted(corpus("recordings").glob("*/*/")) if corpus() else []
    return [case for case in cases if json.loads((case / "expected.json").read_bytes()).get("tool_calls")]


@pytest.mark.parametrize("case", _recorded_calls(), ids=lambda case: f"{case.parent.name}/{case.name}")
async def test_a_recorded_answer_goes_back_with_its_ids_and_reasoning(services, server, connect, case):
    recorded = (case / "response.body").read_text(encoding="utf-8")
    connect(protocol=case.parent.name)
    server.script = [Reply([recorded.encode()])]
    answer = await ask(services, stream=not case.name.endswith("-unstreamed"))
    ids = [call.id for call in answer.tool_calls if call.id or case.name != "tool-call-signature"]
    assert len(set(ids)) == len(ids) and all(key and f'"{key}"' in recorded for key in ids)
    asked, *results = step(answer)
    sent = json.dumps(with_tools(services, asked, *results).request.body)
    signatures = re.findall(r'"(?:signature|thoughtSignature|encrypted_content)": ?"([^"]+)"', recorded)
    for kept in filter(None, [*signatures, answer.reasoning]):
        assert json.dumps(kept) in sent
        assert json.dumps(kept) not in json.dumps(with_tools(services, replace(asked, carried="")).request.body)


async def test_an_emoji_in_two_fragments_is_rejoined_and_half_of_one_can_be_stored(services, server, connect):
    connect()
    server.script = [says(fragment("f\ud83d", '{"a": "\ud83d', id="\ude42"), fragment(None, '\ude42", "\\ud83d": 1}'))]
    stored = json.loads((await ask(services)).model_dump_json())["tool_calls"]
    assert stored == [{"name": "f\ufffd", "arguments": {"a": "🙂", "\ufffd": 1}, "id": "\ufffd", "result": None}]


@pytest.mark.parametrize(("depth", "kind"), [(90, dict), (91, str), (100_000, str)])
async def test_arguments_that_are_nested_too_deeply_stay_text(services, server, connect, depth, kind):
    connect()
    server.script = [says(fragment("f", '{"a":' * depth + "1" + "}" * depth))]
    assert type((await ask(services)).tool_calls[0].arguments) is kind


@pytest.mark.parametrize("protocol", ["gemini", "openai-chat"])
async def test_no_nesting_of_an_event_gets_past_the_reader(services, connect, protocol):
    """Around Python's own limit, what could be parsed may not be written again."""
    connect(protocol=protocol)
    call, outcomes = with_tools(services), set()
    gemini = '{"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "id": %s}}]}}]}'
    chat = '{"choices": [{"delta": {"tool_calls": [{"function": {"name": "f"}}], "extra_content": %s}}]}'
    for depth in [*range(800, 1000), 100_000]:
        reader = call.provider.reader(call.request, services.connections.access(call.connection))
        try:
            reader.read((gemini if protocol == "gemini" else chat) % ("[" * depth + "]" * depth))
            reader.read("[DONE]")
            outcomes.add(list(reader.ending())[-1].reason)
        except ProviderError as error:
            outcomes.add(error.kind)
    assert outcomes == {"tool_calls", "stream_error"}


async def test_braces_and_escapes_in_a_string_do_not_end_a_call(services, server, connect):
    connect()
    server.script = [says(*(fragment("f", text) for text in ('{"a": "}\\', '"}', "{", '\\\\"}', '{"a": 2}')))]
    assert [call.arguments for call in (await ask(services)).tool_calls] == [{"a": '}"}{\\'}, {"a": 2}]
