"""What the exports for other prompt tools have in common."""

import json
import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exchange.exports import samples
from tests.exchange.exports.samples import exported, notes_with, sample
from tests.support.projects import KEY
from workbench.connections.connection import Connection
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
