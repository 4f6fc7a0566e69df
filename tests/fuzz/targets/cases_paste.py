"""Cells from the clipboard. What is pasted must be a project that can be saved and opened."""

from workbench.cases.paste import pasted_cases
from workbench.core.errors import InputError
from workbench.project.case_edits import add_cases
from workbench.project.cases import typed_cases
from workbench.project.files import parse_project, project_text
from workbench.project.schema import Project

SEEDS = [
    b'Input\tExpected Answer\t\t__tags\r\n"a\n""b"""\tc\td\te,f\r\n',
    b'input\t__checks\t__must_pass\t__turns\t__description\na\t{"type": "is-json"}\tyes\t["a"]\tb\n',
    b'"a\tb\tc\n\n\td\n',
    "问题\t答案\n一\t二".encode(),
]


def check(data):
    try:
        cases = pasted_cases(data.decode(errors="replace"), ["input", "column_3"])
    except InputError:
        return
    project = add_cases(Project.blank(), cases)
    assert typed_cases(parse_project(project_text(project), "p.json")[0].cases) == typed_cases(project.cases)
