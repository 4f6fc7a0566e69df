import pytest

from workbench.cases.paste import pasted_cases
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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "a" * (32 * 2**20 + 1), "limit of 32 MB"),
        (lambda: "a\t" * 1001, "limit of 1,000 columns"),
        (lambda: "\n" * 2_000_001 + "a", "limit of 2,000,000 lines"),
        (lambda: "a\n" * 5001 + "\t" * 999 + "a", "limit of 5,000,000 cells"),
    ],
)
def test_a_paste_has_the_limits_of_a_file(text, cause):
    with pytest.raises(InputError, match=f"The clipboard.*{cause}"):
        pasted_cases(text(), ["input"])
