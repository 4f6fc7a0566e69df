import asyncio
import json
import subprocess

import pytest
from dotpromptz import DataArgument, Dotprompt
from hypothesis import given, settings

from tests.exchange.exports import samples
from tests.exchange.exports.samples import LOGIC, TEXTS, VALUES, by_name, exported, notes_with, our_messages, sample
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import LogicRefusedError

RENDER_EACH_LINE = """
const prompts = new (require("dotprompt").Dotprompt)();
let rest = "";
process.stdin.setEncoding("utf8").on("data", async (piece) => {
  if (!(rest += piece).endsWith("\\n")) return;
  const [source, data, withDefaults] = JSON.parse(rest);
  rest = "";
  const options = withDefaults ? { input: prompts.parse(source).input } : {};
  console.log(JSON.stringify(await prompts.render(source, data, options).catch((error) => ({ error: `${error}` }))));
});
"""
REFUSED = ("filters", "compare", "counter", "methods", "definitions", "tojson")
SAME = [
    samples.with_values(*VALUES),
    *map(samples.with_literal, TEXTS),
    *map(samples.with_default, TEXTS),
    *(each for name, each in LOGIC.items() if name not in REFUSED),
    samples.VANISHING,
    samples.CONVERSATION,
    samples.NAMES,
    sample(
        "helpers",
        {"purpose": "{{ role }} {{ json.if }} {{ 名 }}"},
        variables={"role": "a", "json": {"if": 1}, "名": "b"},
    ),
    sample("photo", {"purpose": [{"image": "{{ photo }}"}, {"text": " What? "}]}, variables={"photo": "profile.png"}),
]


@pytest.fixture(scope="module")
def javascript(node, npm_folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([node, "--eval", RENDER_EACH_LINE], cwd=npm_folder, **pipes) as process:

        def render(source, data, with_defaults=True):
            print(json.dumps([source, data, with_defaults]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield render


def python(source, data):
    rendered = asyncio.run(Dotprompt().render(source, DataArgument(**data)))
    return rendered.model_dump(mode="json", by_alias=True, exclude_none=True)


@pytest.fixture(scope="module", params=["javascript", "python"])
def loader(request):
    return python if request.param == "python" else request.getfixturevalue("javascript")


def messages(loader, result, values, history=()):
    turns = [
        {"role": turn["role"].replace("assistant", "model"), "content": [{"text": turn["content"]}]} for turn in history
    ]
    rendered = loader(result.text, {"input": values, "messages": turns})
    assert "error" not in rendered
    return list(map(as_openai, rendered["messages"]))


def as_openai(message):
    parts = [
        {"type": "text", **part}
        if "text" in part
        else {"type": "image_url", "image_url": {"url": part["media"]["url"]}}
        for part in message["content"]
    ]
    content = parts[0]["text"] if [part["type"] for part in parts] == ["text"] else parts
    return {"role": message["role"].replace("model", "assistant"), "content": content}


@pytest.mark.parametrize(**by_name([*samples.gallery(), *SAME]))
def test_gives_our_messages(bench, loader, each):
    result = exported(bench, "dotprompt", each, freeze=each not in SAME)
    for values in map(each.values, each.rows):
        history = values.get("turns", each.project.variables.get("history", ()) if each not in SAME else ())
        assert messages(loader, result, values, history) == our_messages(bench, each, values)


@settings(max_examples=60)
@given(samples.SYNTAX_TEXTS)
def test_any_text_around_tags_arrives(bench, loader, texts):
    each = samples.around_tags(texts)
    assert messages(loader, exported(bench, "dotprompt", each), {"input": "x"}) == our_messages(bench, each, {})


@pytest.mark.parametrize("name", REFUSED)
def test_other_logic_is_refused_with_its_line_or_frozen(bench, loader, name):
    each = LOGIC[name]
    with pytest.raises(LogicRefusedError, match="line 2"):
        exported(bench, "dotprompt", each)
    result = exported(bench, "dotprompt", each, freeze=True)
    assert messages(loader, result, {"input": "Hi"}) == our_messages(bench, each, {})


def test_a_marker_splits_a_value_as_noted_and_is_refused_in_the_text(bench, loader):
    text = "One\n<<<dotprompt:role:model>>>Two"
    result = exported(bench, "dotprompt", sample("value", {}))
    assert [message["content"] for message in messages(loader, result, {"input": text})] == ["One\n", "Two"]
    assert notes_with("splits a message", result)
    with pytest.raises(InputError, match=r"line 2.*no escape"):
        exported(bench, "dotprompt", sample("text", {"system": text}))


def test_lists_and_whole_fractions_print_otherwise_as_noted(bench, loader):
    each = sample("kinds", {"purpose": "{{ items }} {{ price }}"}, variables={"items": ["a", True], "price": 2.0})
    result = exported(bench, "dotprompt", each)
    assert messages(loader, result, {})[0]["content"] == '["a",true] 2'
    assert notes_with("“items” is printed as JSON", result)
    assert notes_with("“price” is printed as JavaScript does", result)


def test_a_block_of_whitespace_stays_as_noted(bench, loader):
    result = exported(bench, "dotprompt", samples.VANISHING)
    assert messages(loader, result, {"input": "Hi", "persona": " "})[0]["content"] == " \n\nBe brief.\n\nBe kind."
    assert notes_with("only whitespace", result)


def test_javascript_ignores_defaults_as_noted(bench, javascript):
    result = exported(bench, "dotprompt", samples.with_default("html"))
    assert javascript(result.text, {"input": {}}, with_defaults=False)["messages"][0]["content"] == [{"text": "<>"}]
    assert notes_with("pass “note”", result)


def test_settings_travel(bench, loader):
    data = {"input": {"input": "Hi"}}
    rendered = loader(exported(bench, "dotprompt", samples.CONVERSATION, model="gemini/flash").text, data)
    config = {"temperature": 0.5, "topP": 0.00001, "maxOutputTokens": 99, "stopSequences": ["END", "\n---"], "seed": 7}
    assert (rendered["model"], rendered["config"]) == ("googleai/flash", config)
    assert rendered["toolDefs"][0]["inputSchema"] == samples.TOOL["parameters"]
    structured = loader(exported(bench, "dotprompt", samples.STRUCTURED).text, data)
    assert structured["output"] == {"format": "json", "schema": samples.SCHEMA}
