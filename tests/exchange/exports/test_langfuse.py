import json

import pytest
from langfuse.api import Prompt_Chat
from langfuse.model import ChatPromptClient

from tests.exchange.exports import samples
from tests.exchange.exports.samples import LOGIC, TEXTS, VALUES, by_name, exported, notes_with, our_messages, sample
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import LogicRefusedError

CLASHING = ("template", "unclosed", "backslashes")
SAME = [
    samples.with_values(*TEXTS),
    *(samples.with_literal(name) for name in TEXTS if name not in CLASHING),
    *(sample(name, {"purpose": [{"text": TEXTS[name], "engine": "static"}]}) for name in CLASHING),
    *map(samples.with_default, TEXTS),
    LOGIC["yes or no"],
    samples.CONVERSATION,
    samples.NAMES,
]


def loaded(result):
    (prompt,) = json.loads(result.text)
    return ChatPromptClient(Prompt_Chat(**prompt))


def messages(result, values):
    prompt = loaded(result)
    return prompt.compile(**prompt.config.get("defaults", {}) | values)


def without_pictures(message):
    parts = message["content"]
    return message if isinstance(parts, str) else message | {"content": "".join(part.get("text", "") for part in parts)}


@pytest.mark.parametrize(**by_name([*samples.gallery(), *SAME]))
def test_gives_our_messages(bench, each):
    result = exported(bench, "langfuse", each, freeze=each not in SAME)
    for values in map(each.values, each.rows):
        ours = our_messages(bench, each, values)
        assert messages(result, values) == list(map(without_pictures, ours))
        assert bool(notes_with("no place for a picture", result)) == (ours != messages(result, values))


@pytest.mark.parametrize("name", [name for name in LOGIC if name not in ("yes or no", "if with braces")])
def test_logic_is_refused_with_its_line_or_frozen(bench, name):
    each = LOGIC[name]
    with pytest.raises(LogicRefusedError, match="line 2"):
        exported(bench, "langfuse", each)
    assert messages(exported(bench, "langfuse", each, freeze=True), {"input": "Hi"}) == our_messages(bench, each, {})


@pytest.mark.parametrize(
    "text", ['{{ "{" }}{{ input }}}', '{{ "{{" }} open {{ input }}', "{% raw %}{{ input }}{% endraw %} {{ input }}"]
)
def test_braces_that_would_be_misread_are_refused(bench, text):
    with pytest.raises(InputError, match=r"line 2.*no escape"):
        exported(bench, "langfuse", sample("braces", {"purpose": f"First\n{text}"}), freeze=True)


def test_harmless_braces_are_noted(bench):
    assert notes_with("double braces", exported(bench, "langfuse", samples.with_literal("environment template")))
    assert not notes_with("double braces", exported(bench, "langfuse", samples.with_literal("json")))


@pytest.mark.parametrize("name", ["empty", "blank"])
def test_what_is_blank_stays_as_noted(bench, name):
    blank = VALUES[name]
    result = exported(bench, "langfuse", sample("blank", {"system": [{"text": "{{ persona }}"}, {"text": "Go."}]}))
    texts = [message["content"] for message in messages(result, {"persona": blank, "input": blank})]
    assert texts == [f"{blank}\n\nGo.", blank]
    assert notes_with("the blank line beside it stays", result)
    assert notes_with("its message is sent all the same", result)


def test_variables_in_a_history_are_filled_as_noted(bench):
    result = exported(bench, "langfuse", samples.CONVERSATION)
    turns = [{"role": "user", "content": "I am {{name}}"}]
    assert {"role": "user", "content": "I am Ann"} in messages(result, {"input": "Hi", "turns": turns})
    assert notes_with("within a history", result)


def test_settings_travel(bench):
    result = exported(bench, "langfuse", samples.CONVERSATION)
    config = loaded(result).config
    assert config.items() >= (samples.PARAMS | {"model": "gpt-4.1", "defaults": {"name": "Ann"}}).items()
    assert config["tools"][0]["function"]["parameters"] == samples.TOOL["parameters"]
    assert notes_with("pass “name”", result)
