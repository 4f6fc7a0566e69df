import json

import pytest
from hypothesis import given, settings
from langchain_core.load import loads
from langchain_core.messages import convert_to_openai_messages

from tests.exchange.exports import samples
from tests.exchange.exports.samples import LOGIC, TEXTS, VALUES, by_name, exported, notes_with, our_messages, sample
from workbench.exchange.exports.outline import LogicRefusedError

pytestmark = pytest.mark.filterwarnings("ignore:The function `loads` is in beta")

EXPRESSED = ("fields", "yes or no", "if", "elif", "if with braces")
SAME = [
    samples.with_values(*TEXTS),
    *map(samples.with_literal, TEXTS),
    *map(samples.with_default, TEXTS),
    *(LOGIC[name] for name in EXPRESSED),
    samples.VANISHING,
    samples.CONVERSATION,
    samples.NAMES,
    sample(
        "format",
        {"purpose": [{"text": "{{{price:.2f}}} {input!r}", "engine": "fstring"}]},
        {"input": "a"},
        variables={"price": 2},
    ),
    sample(
        "data",
        {"system": "{{ thing }}"},
        {"input": "a"},
        variables={"thing": {"lc": 1, "type": "secret", "id": ["HOME"]}},
    ),
]


def loaded(result):
    return loads(result.text, allowed_objects="core")


def messages(result, values):
    return convert_to_openai_messages(loaded(result).invoke(values).to_messages())


@pytest.mark.parametrize(**by_name([*samples.gallery(), *SAME]))
def test_gives_our_messages(bench, each):
    result = exported(bench, "langchain", each, freeze=each not in SAME)
    for values in map(each.values, each.rows):
        assert messages(result, values) == our_messages(bench, each, values)


@pytest.mark.parametrize("name", [name for name in LOGIC if name not in EXPRESSED])
def test_other_logic_is_refused_with_its_line_or_frozen(bench, name):
    each = LOGIC[name]
    with pytest.raises(LogicRefusedError, match="line 2"):
        exported(bench, "langchain", each)
    result = exported(bench, "langchain", each, freeze=True)
    assert messages(result, {"input": "Hi"}) == our_messages(bench, each, {})
    assert notes_with("Frozen", result)


@pytest.mark.parametrize("name", ["empty", "blank"])
def test_a_blank_message_stays_as_noted(bench, name):
    each = samples.with_values(name)
    result = exported(bench, "langchain", each)
    ours = our_messages(bench, each, each.rows[0])
    assert messages(result, each.rows[0]) == [*ours, {"role": "user", "content": VALUES[name]}]
    assert len(notes_with("its message is sent all the same", result)) == 1


def test_a_block_of_whitespace_stays_as_noted(bench):
    result = exported(bench, "langchain", samples.VANISHING)
    assert messages(result, {"input": "Hi", "persona": " "})[0]["content"] == " \n\nBe brief.\n\nBe kind."
    assert notes_with("only whitespace", result)


def test_the_input_is_required_and_settings_travel(bench):
    prompt = loaded(exported(bench, "langchain", samples.CONVERSATION))
    assert prompt.input_variables == ["input"]
    tool = {name: samples.TOOL[name] for name in ("name", "description", "parameters")}
    assert prompt.metadata == {"model": "gpt-4.1", **samples.PARAMS, "tools": [{"type": "function", "function": tool}]}
    structured = loaded(exported(bench, "langchain", samples.STRUCTURED))
    assert structured.metadata["response_format"]["json_schema"]["schema"] == samples.SCHEMA


def test_a_picture_with_a_variable_path_takes_a_url(bench):
    layers = {"purpose": [{"image": "{{ photo }}"}, {"text": "What is it?"}]}
    each = sample("photo", layers, variables={"photo": "profile.png"})
    result = exported(bench, "langchain", each)
    assert messages(result, {}) == our_messages(bench, each, {})
    assert "data:,other" in json.dumps(messages(result, {"photo": "data:,other"}))
    assert notes_with("“photo”, as a data: URL", result)


@settings(max_examples=60)
@given(samples.SYNTAX_TEXTS)
def test_any_text_around_tags_arrives(bench, texts):
    each = samples.around_tags(texts)
    assert messages(exported(bench, "langchain", each), {"input": "x"}) == our_messages(bench, each, {})
