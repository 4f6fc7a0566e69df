import json
from copy import deepcopy

import pytest

from tests.support.projects import project_of
from workbench.cases.load import file_cases, load_cases
from workbench.core.errors import InputError
from workbench.project import case_edits as edits
from workbench.project.cases import CaseFile, linked_file, typed_cases
from workbench.project.files import load_project, save_project

A, B = {"Input": "a", "__id": "k"}, {"input": "b", "__tags": "x"}


@pytest.mark.parametrize("form", [[A, B], {"file": "c.csv", "separator": ";", "more": [A, B]}], ids=["list", "file"])
@pytest.mark.parametrize(
    ("edit", "arguments", "typed"),
    [
        (edits.add_cases, ([{"input": "c"}], 1), [A, {"input": "c"}, B]),
        (edits.set_value, (0, "input", "c"), [A | {"Input": "c"}, B]),
        (edits.change_case, (1, {"__tags": None}), [A, {"input": "b"}]),
        (edits.change_case, (0, {"__must_pass": True}), [A | {"__must_pass": True}, B]),
        (edits.remove_cases, ([0],), [B]),
        (edits.add_column, (" x ",), [A | {"x": ""}, B | {"x": ""}]),
        (edits.rename_column, ("input", "x"), [{"x": "a", "__id": "k"}, {"x": "b", "__tags": "x"}]),
        (edits.remove_column, ("input",), [{"__id": "k"}, {"__tags": "x"}]),
    ],
)
def test_an_edit_changes_only_the_typed_cases_of_a_copy(form, edit, arguments, typed):
    project = project_of(cases=form)
    before = deepcopy(project.cases)
    edited = edit(project, *arguments)
    assert json.dumps(typed_cases(edited.cases)) == json.dumps(typed)
    assert getattr(linked_file(edited.cases), "separator", None) == (";" if "file" in form else None)
    assert project.cases == before


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (edits.set_value, (1, "__id", "k"), "already has the id “k”"),
        (edits.set_value, (1, "__ID", "k"), "already has the id “k”"),
        (edits.add_cases, ([A],), "already has the id “k”"),
        (edits.set_value, (0, "__checks", "[{"), "Not valid JSON"),
        (edits.add_column, ("INPUT",), "already a column"),
        (edits.add_column, (" ",), "needs a name"),
        (edits.rename_column, ("input", "__mine"), "reserved"),
    ],
)
def test_an_edit_that_would_break_the_cases_is_refused(edit, arguments, cause):
    with pytest.raises(InputError, match=cause):
        edit(project_of(cases=[A, B]), *arguments)


def test_copying_a_file_into_the_project_keeps_its_cases(tmp_path):
    def read(project):
        return [(c.id, c.values, c.tags, c.checks) for c in load_cases(project, tmp_path, ["input"]).cases]

    (tmp_path / "c.csv").write_text("Text,Gold Label,__tags,__expected\nc,007,x,contains: y\nd,,,\n")
    linked = edits.link_file(project_of(cases=[B]), CaseFile(file="c.csv", map={"Text": "input"}))
    copied = edits.unlink_file(linked, file_cases(linked, tmp_path, ["input"]))
    assert [case["input"] for case in copied.cases] == ["c", "d", "b"]
    assert read(copied) == read(linked)
    assert edits.unlink_file(linked).cases == [B]


@pytest.mark.parametrize(
    "form",
    [
        "data/c.csv",
        [A, {"n": 7, "list": [1, None], "__checks": [{"type": "icontains", "value": "x"}]}],
        {"file": "c.csv", "encoding": "gbk", "separator": "\t", "header_row": 0, "map": {"x": ""}, "more": [B]},
        {"file": "c.xlsx", "sheet": "May"},
    ],
)
def test_every_form_is_saved_as_it_was_written(tmp_path, form):
    path, project = tmp_path / "p.json", project_of(cases=form)
    save_project(project, path, replacing=None)
    assert json.loads(path.read_bytes())["cases"] == form
    assert load_project(path).project.cases == project.cases
