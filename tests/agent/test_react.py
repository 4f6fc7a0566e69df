import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.agent.react import read_react
from workbench.core.react import LANGUAGES
from workbench.core.tools import ToolSpec


def tool(name, optional=(), /, **types):
    properties = {key: {"type": kind} for key, kind in types.items()}
    return ToolSpec(name, "", {"properties": properties, "required": [key for key in types if key not in optional]})


TOOLS = [
    tool("add", a="number", b="number"),
    tool("web_search", ["most", "safe"], query="string", most="integer", safe="boolean"),
    tool("save", name="string", text="string"),
    tool("total", numbers="array"),
    tool("now"),
]


def read(text, words=LANGUAGES["en"]):
    return read_react(text, words, TOOLS)


@pytest.mark.parametrize("invented", ["", "\nObservation: 4\nFinal Answer: 4", "\nFinal Answer: 4", " Observation: 4"])
@pytest.mark.parametrize(
    "text",
    [
        'Thought: Sum.\nAction: add\nAction Input: {"a": 1, "b": 2}',
        'Sum.\naction: `ADD`\naction_input: {"a": "1", "b": "2"}',
        "思考：Sum.\n行动: add\n行动输入：1，2",
        "**Thought:** Sum.\n**Action**: **add**\n**Action Input:** {'a': 1, 'b': 2,}",
        "1. Thought: Sum.\n2. Action: [add]\n3. Action Input: a: 1, b: 2",
        "Thought 1: Sum.\nAction 1: add[1, 2]",
        "Thought: Sum. Action: add Action Input: (1, 2)",
        "thought: Sum. action: add(1, 2)",
        "Thought: Sum.\nAction: add(b=2, a=1)",
        "Thought: Sum.\nAction: `add(1, b=2)`",
        'Thought: Sum.\nAction: add {"a": 1, "b": 2}',
        "Thought: Sum.\nAction: Use the add tool.\nAction Input: {a: 1, b: 2}",
        "Thought: Sum.\nAction: add(a, b)\nAction Input:\n- a: 1\n- b: 2",
        "Thought: Sum.\nAction: add\nAction Input: 1, 2\nI will wait.",
        'Thought: Sum.\nAction: add\nAction Input: "1, 2"',
        'Thought: Sum.\nAction: add\nAction Input: ```json\n{"a": 1, "b": 2}\n```',
        'Thought: Sum.\nAction:\n```json\n{"action": "add", "action_input": {"a": 1, "b": 2}}\n```',
        'Sum.\n```json\n{"action": "Add", "action_input": [1, 2]}\n```',
        '{"thought": "Sum.", "name": "add", "arguments": "{\\"a\\": 1, \\"b\\": 2}"}',
        "```\nThought: Sum.\nAction: add\nAction Input: 1, 2",
    ],
)
def test_forms_of_an_action(text, invented):
    if text.endswith("```"):
        invented = invented.replace(" Observation", "\nObservation")
    assert read(text + invented) == (text, "Sum.", "add", {"a": 1, "b": 2}, None)


@pytest.mark.parametrize(
    ("action", "name", "arguments"),
    [
        ("Web Search\nAction Input: what's new, today", "web_search", {"query": "what's new, today"}),
        ("web_search[1.50]", "web_search", {"query": "1.50"}),
        ("web_search[1,000 cats]", "web_search", {"query": "1,000 cats"}),
        ('web_search("a, b", 3.0, safe=Yes)', "web_search", {"query": "a, b", "most": 3, "safe": True}),
        ("web_search\nAction Input: {'query': 7, 'safe': true}", "web_search", {"query": "7", "safe": True}),
        ("save\nAction Input: name: 007, text: a, b", "save", {"name": "007", "text": "a, b"}),
        ('save("a", "Observation: x)")', "save", {"name": "a", "text": "Observation: x)"}),
        ('save\nAction Input: {"text": "a\nAction: b"}', "save", {"text": "a\nAction: b"}),
        ("total(1, 2, 3)", "total", {"numbers": [1, 2, 3]}),
        ("now\nAction Input: None", "now", {}),
        ("now()\nAction: add(1, 2)", "now", {}),
        ("add(a=1)", "add", {"a": 1}),
        ('add\nAction Input: {"a": "x", "c": 1}', "add", {"a": "x", "c": 1}),
        ("add\nAction Input: these, those", "add", "these, those"),
        ("add(1, 2, 3)", "add", "1, 2, 3"),
        ('add\nAction Input: {"a": 1, "b\nObservation: 3', "add", '{"a": 1, "b'),
        ('add\nAction Input: {"a": NaN}', "add", '{"a": NaN}'),
        ('`Divide`\nAction Input: {"a": 1}', "Divide", {"a": 1}),
        ("divide(1, 2)", "divide", "1, 2"),
    ],
)
def test_tools_and_arguments(action, name, arguments):
    said = read(f"Action: {action}")
    assert (said.tool, json.dumps(said.arguments), said.final) == (name, json.dumps(arguments), None)


CODE = "```yaml\naction: add\nThought: x\nObservation: y\n```"


@pytest.mark.parametrize(
    ("text", "final"),
    [
        ("Thought: Known.\nFinal Answer: **3**", "**3**"),
        ("**最终答案：** 3", "3"),
        ("Thought: Known. final answer: 3", "3"),
        ("Action: None\nAction Input: None\nFinal Answer: 3", "3"),
        ("Thought: It is 3.\nAction: N/A", "It is 3."),
        ("Action: Final Answer\nAction Input: 3", "3"),
        ("Action: Final Answer: 3", "3"),
        ('{"action": "Final Answer", "action_input": "3"}', "3"),
        ("Observation: 3\nFinal Answer: 3", "3"),
        ("Final Answer: 3\nAction: add(1, 2)", "3"),
        ("Final Answer: 3\nObservation: right", "3"),
        ("```\nThought: Known.\nFinal Answer: 3\n```", "3"),
        ("Final Answer: Refund.\nAction: write to them", "Refund.\nAction: write to them"),
        (f"Final Answer:\n\n    a\n{CODE}\n", f"    a\n{CODE}"),
        (f"Final Answer: {CODE}", CODE),
        ("Thought: Hm.", None),
        ("Thought: Hm.\nObservation: 3\nFinal Answer: 3", None),
        *[(text, text) for text in (CODE, "  3", "The best action: add salt.", '{"name": "add", "age": 3}')],
    ],
)
def test_final_answers(text, final):
    assert read(text)[2:] == (None, None, final)


def test_a_projects_own_labels():
    words = LANGUAGES["en"]._replace(action="Tool (one):", action_input="With:", final_answer="=>")
    assert read("tool (one)：add\nWith: 1, 2", words)[2:4] == ("add", {"a": 1, "b": 2})
    assert read("Thought: Known.\n=> 3", words).final == "3"


PARTS = ["Action:", "Action Input:", "Thought:", "Observation:", "Final Answer:", "add", "```", *"\n {}[]()\"'\\,1"]
TEXTS = st.lists(st.sampled_from(PARTS)).map("".join)


@given(TEXTS)
def test_any_json_arguments_survive(text):
    arguments = {"name": "a", "text": text}
    assert read(f"Action: save\nAction Input: {json.dumps(arguments)}\nObservation: x").arguments == arguments


@given(TEXTS)
def test_any_text_is_read_as_at_most_one_thing(text):
    said = read(text)
    assert text.startswith(said.text)
    assert said.tool is None or (said.final is None and isinstance(said.arguments, dict | str))


def test_half_an_emoji_and_a_sum_out_of_range_are_read_without_harm():
    assert read('Action: web_search\nAction Input: {"query": "a\\ud83d"}').arguments == {"query": "a\ufffd"}
    assert read('{"action": "Final Answer", "action_input": "\\ud83d"}').final == "\ufffd"
    sum_out_of_range = "{'a': " + "9" * 400 + "+1j}"
    assert read(f"Action: add\nAction Input: {sum_out_of_range}").arguments == sum_out_of_range
