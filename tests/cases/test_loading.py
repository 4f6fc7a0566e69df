import pytest

from tests.cases.samples import values
from tests.support.projects import project_of
from workbench.cases.coverage import check_coverage, expected_column
from workbench.cases.load import load_cases
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("text", "options", "read"),
    [
        ("User Name,Gold Label\na,b", {"wanted": ["userName"]}, {"userName": "a", "gold_label": "b"}),
        ("Text,x\na,b", {"map": {"text": "input", "x": ""}}, {"input": "a"}),
        ("input,x\na,b", {"renames": {"x": "input"}}, {"input": "b"}),
        ("x,y\na,b", {"map": {"x": "input"}, "renames": {"y": "input"}}, {"x": "a", "input": "b"}),
        ("input,x,y\na,b,c", {"map": {"x": ""}, "renames": {"y": ""}}, {"input": "a"}),
        ("input,input\na,b", {"map": {"input (2)": "input"}}, {"input": "b"}),
        ("input,Price $,Price €\na,1,2", {}, {"input": "a", "price": "1", "price_2": "2"}),
        ("input,__description,__metadata:k\na,b,c", {}, {"input": "a"}),
        (
            "a,b,c,d\nno,7,007,[1]",
            {"variables": {"a": True, "b": 1, "c": 1, "d": []}},
            {"a": False, "b": 7, "c": "007", "d": [1]},
        ),
    ],
)
def test_columns_fill_variables(load, text, options, read):
    assert values(load(text, **options)) == [read]


def test_reserved_columns(load):
    text = 'input,__ID,__tags,__Must Pass,__checks,label\na,k,"x, y",yes,"{""type"": ""is-json""}",b\nc,,,,,\n'
    full, empty = load(text, map={"label": "__expected"}).cases
    assert (full.id, full.values, full.tags, full.must_pass) == ("k", {"input": "a"}, ("x", "y"), True)
    assert [check.type for check in full.checks] == ["is-json", "equals"]
    assert (empty.tags, empty.must_pass, empty.checks) == ((), False, ())


@pytest.mark.parametrize(
    ("cell", "check"),
    [
        ("python", {"type": "equals", "value": "python"}),
        ("Note: {{ x }}", {"type": "equals", "value": "Note: {{ x }}"}),
        ("equals: contains: a", {"type": "equals", "value": "contains: a"}),
        ("not-icontains: a", {"type": "contains", "not": True, "value": "a", "ignore_case": True}),
        ("contains-any: a, b", {"type": "contains-any", "value": ["a", "b"]}),
        ("similar(0.8): a", {"type": "similar", "value": "a", "threshold": 0.8}),
        ("grade: polite", {"type": "rubric", "value": "polite"}),
        ("contains-json", {"type": "is-json", "extract": "json"}),
        ("latency(1500)", {"type": "latency", "max": 1.5}),
    ],
)
def test_expected_cells(load, cell, check):
    [read] = load(f"input\t__expected1\t__expected2\na\t\t{cell}", "c.tsv").cases[0].checks
    assert read.given() == check | ({"engine": "static"} if "value" in check else {})


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("input,__expected\na,contain: b", {}, "line 2: __expected: .*Did you mean “contains”"),
        ("input,__expected\na,python: 1", {}, "is code, which is never run"),
        ("input,__expected\na,file://a.py", {}, "names a file"),
        ("input,__expected\na,bleu: b", {}, "“bleu” is not supported"),
        ("input,__expcted\na,b", {}, "Did you mean “__expected”"),
        ("input,__prefix\na,b", {}, "“__prefix” is not supported"),
        ("input,__must_pass\na,maybe", {}, "line 2: .*true or false"),
        ("input,__id\na,k\nb,k", {}, r"line 3: The id “k” is already taken \(c.csv, line 2\)"),
        ("text\na", {"renames": {"txet": "input"}}, "no column “txet”"),
        ("text\na", {"map": {"txet": "input"}}, "no column “txet”"),
        ("x,y\na,b", {"map": {"x": "input", "y": "input"}}, "Both “x” and “y”"),
        ("input\na", {"variables": {"input": []}}, "write it as JSON"),
    ],
)
def test_a_refusal_says_why(load, text, options, cause):
    with pytest.raises(InputError, match=cause):
        load(text, **options)


def test_an_id_follows_the_values_and_not_the_row(load):
    def ids(cases):
        return {(case.values["input"], case.tags): case.id for case in cases.cases}

    before = load("input,n,__tags\na,7,x\na,7,y\nb,7,x\n")
    assert len(set(ids(before).values())) == 3
    assert "same values as an earlier one" in before.notes[0]
    assert ids(load("__tags,N,input\nx,7,b\ny,7,a\nx,7,a\n")) == ids(before)
    assert load('[{"input": "b", "n": 7}]', "c.json").cases[0].id == before.cases[2].id


def test_typed_cases_follow_the_file_unless_another_file_is_given(load, tmp_path):
    cases = load("input\na\n", more=[{"Input": "b"}])
    assert values(cases) == [{"input": "a"}, {"input": "b"}]
    assert (cases.linked, cases.place(0), cases.place(1)) == (1, "c.csv, line 2", "Case 2")
    project = project_of(cases=[{"input": "b"}])
    assert values(load_cases(project, tmp_path / "other", ["input"], file=tmp_path / "c.csv")) == [{"input": "a"}]


@pytest.mark.parametrize("name", ["../c.csv", "..\\c.csv", "{outside}", "link.csv"])
def test_a_file_outside_the_projects_folder_is_refused(tmp_path, name):
    outside, folder = tmp_path / "c.csv", tmp_path / "project"
    outside.write_text("input\na\n")
    folder.mkdir()
    if name == "link.csv":
        try:
            (folder / name).symlink_to(outside)
        except OSError:
            pytest.skip("This account may not make links")
    with pytest.raises(InputError, match="outside the project's folder"):
        load_cases(project_of(cases=name.format(outside=outside)), folder, ["input"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.csv", "label,text\na,b", "sets none of the prompt's variables.*--map text=input"),
        ("c.csv", "My cases\ninput\na", "If c.csv, line 2 is the header"),
        ("c.csv", "x,input\na,b\nc", "line 3 has no value for “input”"),
        ("c.jsonl", '{"input": "a"}\n{"inptu": "b"}', "line 2 has no value.*--map inptu=input"),
        ("c.jsonl", '{"input": "a", "x": 1}\n{"input": "b"}', "line 2 has no value for “x”"),
    ],
)
def test_a_sample_never_stands_in_for_missing_data(load, name, text, cause):
    cases = load(text, name)
    with pytest.raises(InputError, match=cause):
        check_coverage(cases, project_of(variables={"input": "sample", "x": "sample"}), ["input"], ["x"])


def test_empty_and_unset_variables_are_noted(load):
    empty, kept = check_coverage(load("input,x\n,a"), project_of(variables={"tone": "dry"}), ["input", "tone"], [])
    assert "“input” is empty in 1 case" in empty
    assert "No case sets “tone”" in kept


@pytest.mark.parametrize(("header", "found"), [("Expected Answer", "expected_answer"), ("x", None), ("answer", None)])
def test_the_expected_column_is_one_that_the_prompt_does_not_read(load, header, found):
    assert expected_column(load(f"input,{header}\na,b"), ["input", "answer"]) == found
