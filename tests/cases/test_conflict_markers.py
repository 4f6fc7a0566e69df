import pytest

from workbench.cases.files import read_table
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.project.cases import CaseFile

CONFLICT = "<<<<<<< HEAD\n{0}\n=======\n{0}\n>>>>>>> main\n"


def read(name, text):
    read_table(table := Table(CaseFile(file=name)), text.encode(), ["input"])
    return [record.fields["input"] for record in table.records]


@pytest.mark.parametrize(
    ("name", "line"),
    [("c.csv", "input"), ("c.tsv", "input\tnote"), ("c.jsonl", '{"input": 1}'), ("c.yaml", "- input: 1")],
)
def test_a_conflict_in_a_file_of_cases_is_named(name, line):
    with pytest.raises(InputError, match=f"{name}, line 2: git left a merge conflict"):
        read(name, f"{line}\n{CONFLICT.format(line)}")


def test_a_case_may_be_about_a_conflict():
    case = CONFLICT.format("x = 1")
    assert read("c.csv", f'input\n"{case}"\n') == [case]
