"""The server repeats each case's input, so a case is an answer and the one check to try on it."""

import pytest
import yaml

from tests.exchange.exports.promptfoo_runs import connect
from tests.exchange.exports.promptfoo_server import CALL_PREFIX
from tests.exchange.exports.samples import EXAMPLES, TEXTS, TOOL, exported, notes_with, sample
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.evaluation.checks.checker import Checker
from workbench.evaluation.checks.marks import Subject
from workbench.project.checks import Check

NUMBERS = ["0.3", " $1,200.50. ", "0.31", "−0.2", "about 0.2", "none"]
OBJECTS = ['{"a": [1, {"b": " Yes"}]}', '{"a": ["1", {"b": null}]}', '{"a": "x@y", "c": true}', "[]", "{broken"]
SCHEMA = {
    "type": "object",
    "properties": {"a": {"$ref": "#/$defs/a"}},
    "required": ["a"],
    "$defs": {"a": {"type": "string", "format": "date"}},
}
TRIALS = [
    ({"type": "equals", "value": "{{ expected }}"}, [" Paris\n", "paris", "Paris."]),
    ({"type": "equals", "value": "Straße\ncafé", "ignore_case": True}, ["STRASSE\r\nCAFE\u0301", "Strasse cafe"]),
    ({"type": "equals", "value": True}, ["TRUE", "false"]),
    ({"type": "equals", "value": {"a": ["1", {"b": "yes"}]}, "ignore_case": True}, OBJECTS),
    *(
        ({"type": "equals", "value": TEXTS[name], "engine": "static"}, [TEXTS[name], "x"])
        for name in ("template", "file", "environment template")
    ),
    ({"type": "contains", "value": 12}, ["a 123", "1 2"]),
    ({"type": "icontains", "value": "SORRY"}, ["So sorry", "No"]),
    ({"type": "contains-any", "value": "red, green"}, ["green tea", "Red"]),
    ({"type": "icontains-all", "value": ["a, b", "{{ expected }}"]}, ["A, B in PARIS", "a b Paris"]),
    ({"type": "starts-with", "value": "Dear", "ignore_case": True}, ["\n dear Ann", "My dear"]),
    ({"type": "one-of", "value": ["yes", "{{ '{{' }} no"], "ignore_case": True}, [" Yes ", "{{ no", "yes no"]),
    ({"type": "regex", "value": "^[a-c-]{2,3}.$"}, ["a-\r\n", "abcde", "x\nabc"]),
    ({"type": "regex", "value": r"\A(?P<word>\w+)\b \d{,2}/[^\s\-]\Z"}, ["你好 12/👍", "a 1/b\n", "a 123/b"]),
    (
        {"type": "regex", "value": r"(?ms)^a.b$|\{#}", "ignore_case": True, "engine": "static"},
        ["x\nA\nb\ny", "{#}", "ab"],
    ),
    ({"type": "number", "value": 0.2, "tolerance": 0.1}, NUMBERS),
    ({"type": "number", "value": "1200.5", "extract": "number"}, ["From 3 to $1,200.50.", "1200.5 or 2", "none"]),
    ({"type": "equals", "value": "B", "extract": {"regex": r"Answer: (\w+)|(\w)!"}}, ["Answer: B.", "B!", "A!", "B"]),
    ({"type": "length", "min": 2, "max": 3}, [" 👍👍👍 ", "a", "abcd"]),
    ({"type": "length", "max": 2, "unit": "words"}, [" a \n b ", "a b c"]),
    ({"type": "length", "min": 2, "unit": "lines"}, ["a\r\nb", "a\n"]),
    ({"type": "edit-distance", "value": "kitten", "threshold": 1, "ignore_case": True}, [" Mitten ", "sitting"]),
    ({"type": "is-json"}, OBJECTS[-2:]),
    ({"type": "json-schema", "value": SCHEMA}, OBJECTS[1:]),
    ({"type": "json-path", "path": "$.a[1].b"}, OBJECTS),
    ({"type": "json-path", "path": "$.c", "value": "true"}, OBJECTS[1:]),
]
CASES = [(check | {"not": negated}, text) for check, texts in TRIALS for negated in (False, True) for text in texts]
UNEQUAL = [
    {"type": "is-python"},
    {"type": "sql", "value": "SELECT 1"},
    {"type": "regex", "value": r"(a)\1"},
    {"type": "regex", "value": "a++"},
    {"type": "contains", "value": "a", "extract": "code"},
    {"type": "json-path", "path": "$..a"},
    {"type": "json-schema", "value": {"prefixItems": [{"type": "string"}]}},
    {"type": "tool-called", "value": "find_pen"},
]


def project_with(cases, layers=None, **fields):
    cases = [{"input": text, "__checks": [check]} for check, text in cases]
    return sample("checks", layers or {}, cases=cases, variables={"expected": "Paris"}, **fields)


def passes(results):
    assert [each["error"] for each in results if not each.get("gradingResult")] == []
    return [each["success"] for each in results]


@pytest.fixture(scope="module", autouse=True)
def connection(bench):
    connect(bench, "test", "custom")


async def test_assertions_give_our_verdicts(bench, promptfoo):
    result = exported(bench, "promptfoo", project_with(CASES), model="test/tiny")
    assert not notes_with("no equal", result)
    checker, ours = Checker(bench.checks, EXAMPLES, bench.templates, "test/judge"), []
    for check, text in CASES:
        (bound,) = checker.bind([Check.model_validate(check)], {"expected": "Paris"})
        mark = await checker.mark(
            bound, Subject(Answer(id="1", model="test/tiny", text=text, finish="stop"), {}, ""), None, offline=True
        )
        ours.append((check, text, mark.status))
    theirs = passes(promptfoo.run(result.text).results)
    assert [(*case, "passed" if passed else "failed") for case, passed in zip(CASES, theirs, strict=True)] == ours


def test_checks_see_the_prefix_the_calls_the_time_and_a_judge(bench, promptfoo):
    called = {"type": "tool-called", "value": "find_pen"}
    polite = {"type": "rubric", "value": "Is polite", "model": "test/judge"}
    trials = [
        ({"type": "equals", "value": "{{ '{{' }} SELECT 1"}, "1", True),
        ({"type": "starts-with", "value": "1"}, "1", False),
        (called, f"{CALL_PREFIX}find_pen", True),
        (called, f"{CALL_PREFIX}other", False),
        (called, "find_pen", False),
        (called | {"not": True}, "find_pen", True),
        ({"type": "not-contains", "value": "pen"}, f"{CALL_PREFIX}find_pen", True),
        ({"type": "latency", "max": 100}, "a", True),
        ({"type": "not-latency", "max": 100}, "a", False),
        (polite, "Tea, please", True),
        (polite, "Tea!", False),
    ]
    layers = {"prefix": [{"text": "{{ SELECT ", "engine": "static"}]}
    always = [{"type": "not-contains", "value": "sorry", "name": "No apology"}]
    each = project_with([trial[:2] for trial in trials], layers, tools=[TOOL], checks=always)
    result = exported(bench, "promptfoo", each, model="test/tiny", prefix="native")
    assert passes(promptfoo.run(result.text).results) == [trial[2] for trial in trials]
    assert [each["metric"] for each in yaml.safe_load(result.text)["defaultTest"]["assert"]] == ["No apology"]
    assert notes_with("may decide otherwise", result)


@pytest.mark.parametrize("check", UNEQUAL, ids=str)
def test_a_check_without_an_equal_is_listed(bench, check):
    result = exported(bench, "promptfoo", project_with([(check | {"name": "Mine"}, "a")]))
    assert "assert" not in result.text
    assert notes_with("“Mine” has no equal", result)


@pytest.mark.parametrize("value", ["(a", "{{ unset }}"])
def test_a_broken_check_is_refused_with_its_case(bench, value):
    with pytest.raises(InputError, match="Case 1: Check “regex”"):
        exported(bench, "promptfoo", project_with([({"type": "regex", "value": value}, "a")]))
