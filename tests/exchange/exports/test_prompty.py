import prompty
import pytest
from hypothesis import example, given, settings
from prompty.providers.openai import executor

from tests.exchange.exports import samples
from tests.exchange.exports.samples import LOGIC, TEXTS, VALUES, by_name, exported, notes_with, our_messages, sample
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import LogicRefusedError

CHANGED = ("edge lines", "crlf")
KEPT = [name for name in TEXTS if name not in (*CHANGED, "role lines")]
SAME = [
    samples.with_values(*KEPT, "empty"),
    *map(samples.with_literal, KEPT),
    *map(samples.with_default, [*KEPT, "edge lines"]),
    *(each for name, each in LOGIC.items() if name != "tojson"),
    samples.VANISHING.with_rows(*samples.VANISHING.rows, {"persona": " "}, {"first": "", "second": " ", "input": ""}),
    samples.CONVERSATION,
    samples.NAMES,
    sample("choice", {"system": "{% if (a if b else c) %}Yes{% endif %}"}, {"input": "Hi"}, variables={"a": 1, "b": 1}),
    sample("scopes", {"system": "{% set input = 1 %}{{ input }}"}, {"input": "Hi"}),
    sample("format", {"purpose": [{"text": "{{{price:.2f}}}", "engine": "fstring"}]}, variables={"price": 2}),
]


@pytest.fixture
def load(tmp_path):
    def loaded(result):
        (tmp_path / "a.prompty").write_bytes(result.text.encode())
        return prompty.load(tmp_path / "a.prompty")

    return loaded


def messages(agent, values):
    return [executor._message_to_wire(message) for message in prompty.prepare(agent, values)]


def evened(message):
    """What the export's note says that Prompty does."""
    text = message["content"]
    return message | {"content": "\n".join(text.splitlines()).strip("\n")} if isinstance(text, str) else message


@pytest.mark.parametrize(**by_name([*samples.gallery(), *SAME]))
def test_gives_our_messages(bench, load, each):
    agent = load(exported(bench, "prompty", each))
    for values in map(each.values, each.rows):
        assert messages(agent, values) == our_messages(bench, each, values)


@pytest.mark.parametrize(**by_name([samples.with_values(*CHANGED), *map(samples.with_literal, CHANGED)]))
def test_line_ends_change_as_noted(bench, load, each):
    result = exported(bench, "prompty", each)
    for values in map(each.values, each.rows):
        ours = our_messages(bench, each, values)
        assert messages(load(result), values) == list(map(evened, ours)) != ours
    assert notes_with("every line end into LF", result)


def test_a_prompt_that_prompty_leaves_alone_has_no_notes(bench):
    assert exported(bench, "prompty", sample("plain", {"purpose": "Hello.\nBye."})).dropped == ()


def test_a_role_line_in_a_value_is_refused_as_noted(bench, load):
    result = exported(bench, "prompty", samples.with_values())
    with pytest.raises(ValueError, match="Nonce mismatch"):
        messages(load(result), {"input": VALUES["role lines"]})
    assert notes_with("refuses a value", result)


@pytest.mark.parametrize("line", ["assistant:", " # User : ", 'system[name="a"]:', "{% if a %}user:{% endif %}"])
def test_a_role_line_in_the_text_is_refused_with_its_line(bench, line):
    with pytest.raises(InputError, match=r"line 2.*no escape"):
        exported(bench, "prompty", sample("role", {"system": f"Before\n{line}\nafter"}))


@pytest.mark.parametrize("text", ["{{ turns | tojson }}", "{% for turn in turns %}{{ turn.role }}{% endfor %}"])
def test_what_prompty_would_render_otherwise_is_refused_or_frozen(bench, load, text):
    layers = {"system": text, "instruction": [{"history": "turns"}]}
    each = sample("turns", layers, variables={"turns": samples.HISTORY[:1], "input": "Hi"})
    with pytest.raises(LogicRefusedError, match="line 1"):
        exported(bench, "prompty", each)
    assert messages(load(exported(bench, "prompty", each, freeze=True)), {"input": "Hi"}) == our_messages(
        bench, each, {}
    )


def test_settings_reach_its_request(bench, load, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key-0000")
    result = exported(bench, "prompty", samples.CONVERSATION)
    agent = load(result)
    options = executor._build_options(agent)
    assert options == {name.replace("max_", "max_completion_"): value for name, value in samples.PARAMS.items()}
    tool = {name: samples.TOOL[name] for name in ("name", "description", "parameters")}
    assert executor._tools_to_wire(agent) == [{"type": "function", "function": tool}]
    assert (agent.model.id, agent.model.connection.api_key) == ("gpt-4.1", "test-key-0000")
    assert "test-key-0000" not in result.text
    structured = load(exported(bench, "prompty", samples.STRUCTURED))
    assert executor._output_schema_to_wire(structured)["json_schema"]["schema"] == samples.SCHEMA


def test_what_a_schema_loses_is_noted(bench, load):
    age = {"type": ["integer", "null"], "minimum": 0}
    schema = {"type": "object", "properties": {"age": {"$ref": "#/$defs/age"}}, "$defs": {"age": age}}
    result = exported(bench, "prompty", sample("schema", {}, output_schema=schema, params={"logprobs": 2}))
    written = executor._output_schema_to_wire(load(result))["json_schema"]["schema"]
    assert written["properties"] == {"age": {"type": ["integer", "null"]}}
    assert all(notes_with(text, result) for text in ("“minimum”", "every field", "“logprobs”"))


def test_the_text_after_a_picture_moves_as_noted(bench, load):
    each = sample("photo", {"purpose": [{"text": "Before"}, {"image": "profile.png"}, {"text": "After"}]})
    result = exported(bench, "prompty", each)
    *first, _ = our_messages(bench, each, {})[0]["content"]
    assert [message["content"] for message in messages(load(result), {})] == [first, "After"]
    assert notes_with("after a picture", result)


@settings(max_examples=60)
@given(samples.SYNTAX_TEXTS)
@example(["", "", "\r", "\r\\"])
@example(["a\r", "\r\r\n", "\r", "\r\na\r\nb"])
def test_any_text_around_tags_arrives(bench, load, texts):
    each = samples.around_tags(texts)
    ours = our_messages(bench, each, {})
    assert messages(load(exported(bench, "prompty", each)), {"input": "x"}) == list(map(evened, ours))


def test_null_content_in_a_history_changes_as_noted(bench, load):
    call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    turns = [{"role": "assistant", "content": None, "tool_calls": [call]}]
    result = exported(bench, "prompty", sample("calls", {"instruction": [{"history": "h"}]}, variables={"h": turns}))
    assert messages(load(result), {"input": "Hi"})[0] == turns[0] | {"content": "None"}
    assert notes_with("“None”", result)


@pytest.mark.parametrize("template", ["{{ a | fromjson }}", "{{ [a] | map('fromjson') | list }}"])
def test_our_own_filters_are_refused(bench, template):
    with pytest.raises(LogicRefusedError, match="line 1"):
        exported(bench, "prompty", sample("filter", {"system": template}, variables={"a": "[1]"}))
