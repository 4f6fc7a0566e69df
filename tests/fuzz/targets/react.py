"""A step of ReAct: one meaning, in the model's own words, with arguments that a project can hold."""

import json

from workbench.agent.react import read_react
from workbench.core.jsontext import VALUE_DEPTH, format_json, parse_json
from workbench.core.react import LANGUAGES
from workbench.core.tools import ToolSpec

WORDS = LANGUAGES["en"]
_NUMBERS = {"type": "array", "items": {"type": "integer"}}
_EITHER = {"anyOf": [{"type": "boolean"}, {"type": "null"}]}
TOOLS = [
    ToolSpec("add", "", {"properties": {"a": {"type": "number"}, "b": {"type": "integer"}}, "required": ["a", "b"]}),
    ToolSpec("search", "", {"properties": {"query": {"type": "string"}, "safe": _EITHER}, "required": ["query"]}),
    ToolSpec("total", "", {"properties": {"numbers": _NUMBERS}}),
    ToolSpec("now", "", {}),
]

SEEDS = [
    text.encode()
    for text in (
        'Thought: Sum.\nAction: add\nAction Input: {"a": 1.5e3, "b": "2"}\nObservation: 4\nFinal Answer: 4',
        "**Thought 1:** Look.\r\n**Action**: `search`\r\naction_input: query='tea', safe: yes",
        "思考：加。\n行动：total\n行动输入：1，2\n最终答案：3",
        '```json\n{"thought": "So", "action": "add", "action_input": {a: 1, \'b\': 2,}}\n```',
        '{"name": "final_answer", "action": "Final Answer", "action_input": [1, "\\ud83d"]}',
        "```text\nThought: a Action: total([1, (2)])\n```\nAction: None\nDone.",
        "Action: now()\nAction Input: ```json\n“x”\n```",
        "Final Answer: use\n```yaml\naction: add\n```\nThought: done",
    )
]


def check(data):
    text = data.decode(errors="replace")
    said = read_react(text, WORDS, TOOLS)
    json.dumps(said, ensure_ascii=False).encode()
    assert said.tool is None or said.final is None
    assert (said.tool is None) == (said.arguments is None)
    assert text.replace("\r\n", "\n").startswith(said.text)
    if said.tool is not None and not isinstance(said.arguments, str):
        assert isinstance(said.arguments, dict)
        assert parse_json(format_json(said.arguments), deepest=VALUE_DEPTH) == said.arguments

    # As a value in a well-formed step, any text arrives unchanged.
    step = f"Thought: So.\nAction: search\nAction Input: {json.dumps({'query': text}, ensure_ascii=False)}"
    said = read_react(step + "\nObservation: invented", WORDS, TOOLS)
    assert (said.text, said.tool, said.arguments) == (step, "search", {"query": text})
