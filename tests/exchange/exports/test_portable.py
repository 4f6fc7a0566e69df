"""What the exports for other prompt tools have in common."""

import json
import subprocess
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exchange.exports import samples
from tests.exchange.exports.samples import exported, notes_with, sample
from tests.support.projects import KEY, write_project
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.exchange.exports.portable.yaml_text import yaml_text

FORMATS = ("langchain", "promptfoo", "prompty", "dotprompt", "langfuse")
READ_WITH_BOTH = """
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
const parsers = [require("yaml").parse, require("js-yaml").load];
console.log(JSON.stringify(parsers.map((parse) => texts.map((text) => parse(text)))));
"""
TRAPS = ["null", "~", "Yes", "1e3", "0x1F", "007", "1:30", "2024-01-31", ".inf", "<<", "=", "a: b", "a #b", "a:", "²"]
TEXT = st.text(" \t\n\r-+:#'\"\\|>&*!%@`,[]{}a1é好👍\x85\xa0\u2028\ufeff\x7f", max_size=8) | st.sampled_from(TRAPS)
DATA = st.recursive(
    TEXT | st.sampled_from([None, True, 0, -3, 0.5, 1e-05, 1e22]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT.filter("<<".__ne__), inner, max_size=3),
)


def test_yaml_is_read_alike_by_three_parsers(node, npm_folder):
    written = []

    @settings(max_examples=400)
    @given(DATA, st.booleans())
    def python_reads(data, hides_fences):
        text = yaml_text({"a": data}, hides_fences=hides_fences)
        assert yaml.safe_load(text) == {"a": data}
        assert not hides_fences or ("---" not in text and "+++" not in text)
        written.append((text, {"a": data}))

    python_reads()
    texts, values = map(list, zip(*written, strict=True))
    command = [node, "--eval", READ_WITH_BOTH]
    done = subprocess.run(command, cwd=npm_folder, input=json.dumps(texts).encode(), capture_output=True, check=True)
    assert json.loads(done.stdout) == [values, values]


def test_yaml_keeps_lines_and_chinese_readable():
    assert (
        yaml_text({"a": [{"b": "表结构：\n  users", "c": "你好"}]})
        == "a:\n  - b: |-\n      表结构：\n        users\n    c: 你好\n"
    )


@pytest.mark.parametrize("name", FORMATS)
def test_the_bytes_are_the_same_with_and_without_a_key(bench, monkeypatch, name):
    first = exported(bench, name, samples.CONVERSATION)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert exported(bench, name, samples.CONVERSATION) == first


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("blocks", "is_noted"),
    [
        ([{"history": "turns"}, {"text": "Two"}], True),
        ([{"text": "{{ a }}", "role": "user"}, {"text": "Two"}], True),
        ([{"text": "{{ a }}", "role": "system"}, {"text": "Two"}], True),
        ([{"history": "turns"}, {"text": "Two", "role": "system"}], False),
        ([{"examples": [{"input": "In", "output": "Out"}]}, {"text": "Two"}], False),
    ],
)
def test_texts_that_only_the_workbench_would_join_are_noted(bench, name, blocks, is_noted):
    result = exported(bench, name, sample("joined", {"system": "One", "instruction": blocks, "purpose": []}))
    assert bool(notes_with("is not joined to the text before it", result)) == is_noted


@pytest.mark.parametrize("name", FORMATS)
def test_raw_completion_is_noted(bench, name):
    bench.connections.save(Connection("plain", "custom", base_url="http://127.0.0.1:1"))
    assert notes_with("chat messages", exported(bench, name, samples.NAMES, model="plain/tiny", mode="raw"))


@pytest.mark.parametrize(
    ("name", "template", "values", "note"),
    [
        ("langchain", "<{{ a.b }}>", [{"b": None}], "“a.b” is null"),
        ("dotprompt", "<{{ a.b }}>", [{"b": None}], "“a.b” is null"),
        ("dotprompt", "<{% for b in a %}{{ b }}{% endfor %}>", [["x", None]], "“b” is null"),
        ("promptfoo", "<{{ a.b }}>", [{"b": "x"}, {"b": None}], "“a.b” is null"),
        ("promptfoo", "<{{ a.b | upper }}>", [{"b": None}], "“a.b” is null"),
        ("dotprompt", "<{{ a }}>", ["maybe", True], "True becomes true"),
        ("langchain", "<{{ a }}{% if input %}!{% endif %}>", [["x"]], "“a” is an empty list"),
        ("langchain", "<{{ a.b }}>", [{"b": {}}], "“a.b” is an empty list"),
        ("langchain", "<{% if a %}!{% endif %}>", [], "“a” has no sample"),
    ],
)
def test_a_value_that_the_loader_prints_otherwise_is_noted(bench, name, template, values, note):
    cases = [{"input": "Hi", "a": value} for value in values]
    assert notes_with(note, exported(bench, name, sample("kinds", {"system": template}, cases=cases)))


def test_the_placeholder_of_a_chained_answer_is_never_frozen(bench, tmp_path):
    write_project(tmp_path / "gist.json", {"purpose": "Sum up"})
    each = sample("chain", {"system": "{{ gist | upper }}"}, sources={"gist": {"prompt": "gist.json"}})
    with pytest.raises(InputError, match="To freeze it, give “gist” a value"):
        exported(bench, "langfuse", replace(each, folder=tmp_path), freeze=True)


def test_what_a_fragment_works_with_is_frozen_and_named(bench, tmp_path):
    (tmp_path / "a.txt").write_text("{% set n = name | length %}{{ n }}{% if vip %}!{% endif %}")
    each = sample("fragment", {"system": "{{ name }} {% include 'a.txt' %}"}, variables={"name": "Ann"})
    result = exported(bench, "langfuse", replace(each, folder=tmp_path), freeze=True)
    assert '"Ann 3"' in result.text
    assert notes_with("Frozen at today's values of “name”, “vip”.", result)


@pytest.mark.parametrize("name", ["prompty", "dotprompt"])
def test_half_a_character_is_refused_where_it_would_turn_into_six(bench, name):
    with pytest.raises(InputError, match=r"half of a character \(\\ud83d\)"):
        exported(bench, name, sample("half", {"purpose": "Hi \ud83d"}))
