import datetime
import json

import pytest
import yaml

from tests.cases.samples import OBJECTS, ROWS, delimited, values, workbook
from tests.support.projects import corpus
from workbench.core.errors import InputError

LINES = [json.dumps(each) for each in OBJECTS]
FILES = {
    "c.tsv": (delimited(separator="\t"), [2, 3, 5]),
    "c.json": (json.dumps(OBJECTS, indent=1), [2, 6, 10]),
    "wrapped.JSON": (json.dumps({"version": 1, "cases": OBJECTS}).encode("utf-16"), [1, 1, 1]),
    "fenced.json": ("```json\n" + json.dumps(OBJECTS) + "\n```", [2, 2, 2]),
    "c.jsonl": ("\r\n\r\n".join(LINES), [1, 3, 5]),
    "joined.json": ("".join(f"\ufeff{line}\n" for line in LINES), [1, 2, 3]),
    "c.yaml": (yaml.safe_dump(OBJECTS) + "-\n", [1, 3, 7]),
    "documents.yml": (yaml.safe_dump_all(OBJECTS), [1, 4, 9]),
    "c.xlsx": (workbook(Cases=ROWS), [2, 3, 4]),
    "untidy.xlsx": (workbook(Notes=[["Read me"]], Cases=[["Title"], [], *([None, *row] for row in ROWS)]), [4, 5, 6]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cases(load, name):
    content, lines = FILES[name]
    cases = load(content, name)
    assert values(cases) == OBJECTS
    assert [case.id for case in cases.cases] == [case.id for case in load(delimited()).cases]
    assert [case.line for case in cases.cases] == lines


@pytest.mark.parametrize("text", ["no", "007", "1.10", "12", "true", "12:30", "2024-01-31", "~", "9" * 5000], ids=len)
def test_yaml_values_stay_as_typed(load, text):
    assert values(load(f"- input: {text}", "c.yaml")) == [{"input": text}]


def test_yaml_merges_anchors(load):
    cases = load("- &a {input: a, x: b}\n- {<<: *a, input: c}", "c.yaml")
    assert values(cases)[1] == {"input": "c", "x": "b"}


def test_one_case_may_hold_a_list(load):
    case = {"input": "a", "items": [{"n": 1}]}
    assert values(load(json.dumps(case), "c.jsonl")) == [case]


def test_promptfoo_tests_bring_their_checks(load):
    text = """
    prompts: [x]
    tests:
    - vars: {input: a}
      assert: [{type: similar, value: 1.10, threshold: 0.80}]
    - input: b
      __checks: [{type: contains, value: x, ignore_case: True}]
    """
    cases = load(text, "c.yaml")
    assert values(cases) == [{"input": "a"}, {"input": "b"}]
    assert [case.checks[0].given() for case in cases.cases] == [
        {"type": "similar", "value": "1.10", "threshold": 0.8},
        {"type": "contains", "value": "x", "ignore_case": True},
    ]
    assert "not: prompts" in cases.notes[0]


def test_a_list_to_expect_may_have_any_line_end_and_length(load):
    long = "c" * 200_000
    cases = load(json.dumps([{"input": "a", "__expected": f"contains-any: a\rb\r\n{long}"}]), "c.json")
    assert cases.cases[0].checks[0].value == ["a", "b", long]


def test_a_workbooks_cells_become_text(load):
    cells = [7, 0.1 + 0.2, True, datetime.date(2024, 1, 31), "007"]
    cases = load(workbook(A=[["input"], *([cell] for cell in cells)]), "c.xlsx")
    assert [case["input"] for case in values(cases)] == ["7", "0.3", "true", "2024-01-31", "007"]
    assert "Dates and times" in cases.notes[0]


def test_a_formula_without_a_result_is_noted(load):
    assert "such as in B2" in load(workbook(A=[["input", "x"], ["a", "=1+1"]]), "c.xlsx").notes[0]


def test_a_sheet_can_be_chosen(load):
    book = workbook(First=[["input"], ["a"]], Second=[["input"], ["b"]])
    assert "not: Second" in load(book, "c.xlsx").notes[0]
    assert values(load(book, "c.xlsx", sheet="Second")) == [{"input": "b"}]
    with pytest.raises(InputError, match="Did you mean “Second”"):
        load(book, "c.xlsx", sheet="Secnd")


ALIASES = "- a0: &a0 x\n" + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.json", '[\n{"input": "a"},\n"b"]', "line 3: A case must be an object"),
        ("c.json", '{"input": {"0": "a", "1": "b"}, "x": {"0": 1, "1": 2}}', "seems to hold columns"),
        ("c.json", '[{"input": "a", "input": "b"}]', "occurs twice"),
        ("c.json", "[" * 500 + "]" * 500, "nested more than"),
        ("c.jsonl", '{"input": "a"}\n\n{"input": "b",}', "line 3, .* no comma"),
        ("c.yaml", "input: [a, b]\nx: [1, 2]", "seems to hold columns"),
        ("c.yaml", "- input: a\n  input: b", "line 2: The key “input” occurs twice"),
        ("c.yaml", "- input: {{ a }}", "Put quotes"),
        ("c.yaml", "- input: a\n\tx: b", "line 2: Not valid YAML"),
        ("c.yaml", "- input: !!python/name:math.pi ''", "tag .* is not supported"),
        ("c.yaml", ALIASES, "aliases repeat more than"),
        ("c.yaml", "- &a {input: *a}", "No anchor “a”"),
        ("c.yaml", "[" * 500 + "]" * 500, "nested more than"),
        ("c.yaml", "prompts: [x]\ntests: file://t.csv", "Its tests are in t.csv"),
        ("c.yaml", "- vars: {input: 'file://a.txt'}", "names a file"),
        ("c.yaml", "- {vars: {input: a}, options: {}}", "“options” is not supported"),
        ("c.yaml", "- !%ed%a0%80 a", "Not valid YAML"),
        ("c.json", '[{"__checks": {"type": "\\ud800"}}]', "line 1: __checks.0.: .* half of a character"),
        ("c.json", '[{"assert": [{"type": "latency", "threshold": ' + "9" * 400 + "}]}]", "needs a threshold"),
        ("c.json", "```\n[]``` ", "no Markdown code fence"),
        ("c.xlsx", "input\na\n", "not a readable workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_says_why(load, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content, name)


@pytest.mark.skipif(corpus() is None, reason="WORKBENCH_CORPUS is not set")
@pytest.mark.parametrize(
    ("name", "variable", "cases", "checks"),
    [
        ("datasets/clinc150_6intents.csv", "text", 300, 0),
        ("datasets/banking77_6intents.csv", "text", 240, 0),
        ("datasets/gsm8k_200.csv", "question", 200, 0),
        ("prompts/promptfoo/simple-csv/tests.csv", "body", 4, 1),
        ("prompts/promptfoo/getting-started/promptfooconfig.yaml", "input", 2, 1),
    ],
)
def test_public_files(load, name, variable, cases, checks):
    read = load(corpus(name).read_bytes(), corpus(name).name, wanted=[variable]).cases
    assert len({case.id for case in read if case.values[variable]}) == cases
    assert len(read[0].checks) == checks
