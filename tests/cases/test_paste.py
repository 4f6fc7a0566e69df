import pytest

from workbench.cases.paste import pasted_cases, pasted_cells
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("", []),
        ("a, b\r\n\r\n007\r\n", [{"input": "a, b"}, {"input": "007"}]),
        ('"two\r\nlines"\tb\n', [{"input": "two\nlines", "column_2": "b"}]),
        ('"a" b', [{"input": '"a" b'}]),
        ("Gold Label\t INPUT\t__tags\nb\ta\t\n", [{"gold_label": "b", "input": "a"}]),
        ("text\tlabel\na\tb", [{"text": "a", "label": "b"}]),
        ("Is it a word?\tinput", [{"input": "Is it a word?", "column_2": "input"}]),
    ],
)
def test_pasted_rows_become_cases(text, cases):
    assert pasted_cases(text, ["input"]) == cases


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(InputError, match="Two of the pasted columns"):
        pasted_cases("input\tInput\na\tb", ["input"])


def test_pasted_cells_keep_empty_rows():
    assert pasted_cells("a\t\n\nb\n") == [["a", ""], [""], ["b"]]
