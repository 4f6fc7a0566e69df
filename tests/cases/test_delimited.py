import csv

import pytest

from tests.cases.samples import OBJECTS, ROWS, delimited, values
from workbench.cases.files import read_table
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.project.cases import CaseFile

CLEAN = delimited()
SAVED = {
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    **{repr(separator): delimited(separator=separator) for separator in ";\t|"},
    **{repr(end): delimited(end=end) for end in ("\r\n", "\r", "\r\r\n")},
    "Excel's Unicode text": delimited(separator="\t", end="\r\n").encode("utf-16"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "declared separator": "sep=:\n" + delimited(separator=":"),
    "no last line end": CLEAN.rstrip(),
    "header case and spacing": delimited([[" INPUT ", "Price\xa0"], *ROWS[1:]]),
    "empty rows": delimited([[], ROWS[0], ["", ""], ROWS[1], [" "], *ROWS[2:], [], ["", ""]]),
    "empty columns": delimited([["", *row, ""] for row in ROWS]),
    "title": "Prices\n" + CLEAN,
    "padded title": "Prices,\n,\n" + CLEAN,
    "title with commas": "Prices, second draft, May\n\n" + CLEAN,
    "title that names a column": "Input\n" + CLEAN,
    "remarks": "Author:,Ann\n# Draft, May\n" + CLEAN,
    "joined files": delimited(ROWS[:2]) + "\ufeff" + delimited([ROWS[0], *ROWS[2:]]),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, form):
    cases = load(SAVED[form])
    assert values(cases) == OBJECTS
    assert [case.id for case in cases.cases] == [case.id for case in load(CLEAN).cases]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in ("it’s", "£5", "créé", "ação não", "AÇÃO", "“ok” – 5€", "20°C")),
        *(("gbk", text) for text in ("你好", "3月", "iPhone坏了", "我的訂單在哪裡", "朱镕基的讲话")),
        ("big5", "我的訂單在哪裡"),
        ("cp932", "注文はどこですか"),
        ("cp932", "アカウントをキャンセル"),
        ("cp949", "주문은 어디에 있나요"),
        ("cp1251", "Где мой заказ"),
    ],
)
def test_a_little_text_in_an_old_encoding_is_guessed_with_a_note(load, encoding, text):
    cases = load(f"input,label\n{text},x\n".encode(encoding))
    assert values(cases) == [{"input": text, "label": "x"}]
    assert "is not UTF-8" in cases.notes[0]


@pytest.mark.parametrize("text", ["007", "1.10", "1e3", "TRUE", "null", "NaN", " a ", "1/2/24", "=A1", "{{ x }}", ""])
def test_values_stay_as_typed(load, text):
    assert values(load(f"input,x\n{text},{text}.\n")) == [{"input": text, "x": text + "."}]


@pytest.mark.parametrize(
    ("text", "read", "note"),
    [
        ("input\na,b\nc,d\n", [{"input": "a,b"}, {"input": "c,d"}], "one column"),
        ("text\na,b\nc,d\n", [{"text": "a,b"}, {"text": "c,d"}], "one column"),
        ("# May\n# Ann\ninput\na\n", [{"input": "a"}], "Row 3"),
        ("Cases, May\ninput,label\na,b\n", [{"input": "a", "label": "b"}], "Row 2"),
        ("Cases, May\ntext,label\na,b\n", [{"text": "a", "label": "b"}], "Row 2"),
        ('input, x\n"a, b", "c, d"\n', [{"input": "a, b", "x": "c, d"}], "space after"),
        ('input\tx\n"a" b\tc\n', [{"input": '"a" b', "x": "c"}], "double quotes in line 2"),
        (",input\n0,a\n", [{"column_1": "0", "input": "a"}], "no header"),
        ("input,x,\na,b,c\n", [{"input": "a", "x": "b", "column_3": "c"}], "no header"),
    ],
)
def test_a_guess_is_noted(load, text, read, note):
    cases = load(text)
    assert values(cases) == read
    assert note in " ".join(cases.notes)


def test_a_value_that_names_a_variable_is_no_header(load):
    assert values(load("tweet,kind\nhi,chat\nhow,input\n"))[0] == {"tweet": "hi", "kind": "chat"}


def test_the_table_says_how_it_was_read():
    table = Table(CaseFile(file="c.csv"))
    read_table(table, 'Title\nitem;price\n"thé; green";3,50\n"two\nlines";007\nx;y\n'.encode("cp1252"), ["item"])
    assert table.reading == CaseFile(file="c.csv", encoding="cp1252", separator=";", header_row=2)
    assert [record.line for record in table.records] == [3, 4, 6]


@pytest.mark.parametrize(
    ("content", "reading", "read"),
    [
        ("a,b;c\n1,2;3\n", {"separator": ";"}, {"a_b": "1,2", "c": "3"}),
        ("a,b\n1,2\n", {"separator": "none"}, {"a_b": "1,2"}),
        ("a,b\nc,d\n1,2\n", {"header_row": 2}, {"c": "1", "d": "2"}),
        ("1,2\n", {"header_row": 0, "map": {"column 2": "input"}}, {"column_1": "1", "input": "2"}),
        ("input\nżółć\n".encode("cp1250"), {"encoding": "cp1250"}, {"input": "żółć"}),
    ],
)
def test_a_guess_can_be_overridden(load, content, reading, read):
    assert values(load(content, **reading)) == [read]


@pytest.mark.parametrize(
    ("content", "reading", "cause"),
    [
        ("a,b;c\n1,2;3\n", {}, "both at each comma and at each semicolon"),
        ("input,x\na,b\nc, d,e\n", {}, "line 3: This row has 3 cells, but the header has 2"),
        ('input,x\na,b\n"c,d\ne,f\n', {}, "line 3: A double quote"),
        ("input,Input\na,b\n", {}, "Two columns are called “input”"),
        ("input,x\nthe first,a\nthe second\0,b\n", {}, "NUL byte in line 3"),
        ("\n,\n", {}, "It is empty"),
        ("input\na\n", {"header_row": 9}, "line 9: The header should be here"),
        ("input\na\n", {"encoding": "utf-9"}, "“utf-9” is not an encoding"),
        (b"input\n\xe9\n", {"encoding": "utf-8"}, "not text in utf-8"),
        (b"\xd0\xcf\x11\xe0....", {}, "Save it as .xlsx or .csv"),
        (",".join(f"c{number}" for number in range(1001)), {}, "limit of 1,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_says_why(load, content, reading, cause):
    with pytest.raises(InputError, match=cause):
        load(content, **reading)
