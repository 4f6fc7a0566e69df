import json
import os
import zipfile
from pathlib import Path

import pytest

from tests.cases.samples import HEADER_ROW, raw_workbook, zipped
from tests.limits.inputs import MB, listed, nested, project, row, write
from tests.support.capped import capped, needs_caps, refusal

pytestmark = needs_caps

LAUGHS = "- a0: &a0 x\n" + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
MERGES = "- &a0 {input: x}\n" + "".join(f"- &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
STACKED = "- a0: &a0 x\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(500))
SHARED_CELL = '<row><c t="s"><v>0</v></c></row>'
ODS = {
    "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
    "META-INF/manifest.xml": "<manifest:manifest/>",
    "content.xml": '<table:table table:name="A"><table:table-row table:number-rows-repeated="1000000">'
    '<table:table-cell table:number-columns-repeated="16000" office:value="1"/></table:table-row></table:table>',
}


def names(count, form="c{}"):
    return ",".join(form.format(number) for number in range(count))


def cell_at(place):
    return raw_workbook(f'{HEADER_ROW}<row><c r="{place}"><v>1</v></c></row>')


def understated():
    """Its directory says that each part unpacks to one byte."""
    data = bytearray(raw_workbook(" " * 140 * MB))
    at = 0
    while (at := data.find(b"PK\x01\x02", at + 1)) > 0:
        data[at + 24 : at + 28] = (1).to_bytes(4, "little")
    return bytes(data)


def evaluate(run, name, *more):
    return run("eval", write("p.json", project()), "--cases", name, "--dry-run", *more)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        row("bytes", "c.csv", lambda: "a" * (32 * MB + 1), "limit of 32 MB", slow=True),
        row("rows", "c.csv", lambda: "input\n" + "a\n" * 16_000_000, "limit of 2,000,000 lines"),
        row("empty rows", "c.csv", lambda: "\r" * 32 * MB, "limit of 2,000,000 lines", slow=True),
        row("cases", "c.csv", lambda: "input\n" + "a\n" * 500_001, "limit of 500,000 cases", slow=True),
        row("columns", "c.tsv", lambda: "a\t" * 16_000_000, "limit of 1,000 columns", slow=True),
        row("cells", "c.csv", lambda: f"{names(1000)}\n" + ("a," * 999 + "a\n") * 16_000, "5,000,000 cells"),
        row("name", "c.csv", lambda: f"input,{'n' * MB}\n" + "a,b\n" * 50_000, "1,000 characters", slow=True),
        row(
            "checks",
            "c.csv",
            lambda: f"input,{names(100, '__expected{}')}\n" + ("a," * 100 + "a\n") * 5001,
            "limit of 500,000 checks",
            slow=True,
        ),
        row("no text", "c.csv", lambda: bytes(range(129, 256)) * 250_000, "not text in any usual", slow=True),
        row("JSON values", "c.json", lambda: listed("[]", 11_000_000), "limit of 2,000,000 values", slow=True),
        row("JSON depth", "c.json", lambda: nested(1_000_000), "more than 90 levels", slow=True),
        row("JSON digits", "c.json", lambda: '{"input": ' + "9" * 30 * MB + "}", "4,300 digits", slow=True),
        row("JSON cases", "c.json", lambda: listed('{"input": 1}', 500_001), "500,000 cases", slow=True),
        row("JSONL lines", "c.jsonl", lambda: "{}\n" * 11_000_000, "limit of 2,000,000 lines", slow=True),
        row("JSONL columns", "c.jsonl", lambda: names(5000, '{{"{}": 1}}\n').replace(",", ""), "1,000 col", slow=True),
        row("YAML aliases", "c.yaml", lambda: LAUGHS, "aliases repeat more than the limit of 32 MB", slow=True),
        row("YAML merges", "c.yaml", lambda: MERGES, "aliases repeat more than the limit of 32 MB"),
        row("YAML recursion", "c.yaml", lambda: "- &a {<<: *a}", "No anchor “a” is complete", slow=True),
        row("YAML depth", "c.yaml", lambda: "- " * 16_000_000, "more than 90 levels", slow=True),
        row("YAML depth by aliases", "c.yaml", lambda: STACKED, "more than 90 levels", slow=True),
        row("YAML values", "c.yaml", lambda: listed("[]", 11_000_000), "limit of 2,000,000 values", slow=True),
        row("YAML directives", "c.yaml", lambda: names(10**6, "%TAG !a{}! b\n").replace(",", ""), "%TAG", slow=True),
        row("zip bomb", "c.xlsx", lambda: raw_workbook(" " * 129 * MB), "limit of 128 MB"),
        row("zip that lies", "c.xlsx", understated, "not a readable workbook (Bad CRC", slow=True),
        row("bzip2", "c.xlsx", lambda: raw_workbook(HEADER_ROW, method=zipfile.ZIP_BZIP2), "compression", slow=True),
        row("far cell", "c.xlsx", lambda: cell_at("XFD1048576"), "limit of 10,000,000 cells"),
        row(
            "far cell without an address",
            "c.xlsx",
            lambda: raw_workbook(HEADER_ROW + '<row r="1000000">' + "<c><v>1</v></c>" * 1000 + "</row>"),
            "limit of 10,000,000 cells",
            slow=True,
        ),
        row("hidden far cell", "c.xlsx", lambda: cell_at("CZ00000000000900000"), "limit of 1 GB of memory"),
        row(
            "shared text",
            "c.xlsx",
            lambda: raw_workbook(HEADER_ROW + SHARED_CELL * 20_000, f"<si><t>{'a' * MB}</t></si>"),
            "limit of 128 MB",
        ),
        row("ODS", "c.ods", lambda: zipped(ODS), "other kind of workbook", slow=True),
        row("renamed ODS", "c.xlsx", lambda: zipped(ODS), "another kind of workbook"),
    ],
)
def test_a_case_file_past_a_limit_is_refused(name, content, cause):
    said = evaluate(refusal, write(name, content()))
    assert said.startswith(f"Error: {name}") and cause in said


@pytest.mark.parametrize(
    "make",
    [
        row("pipe", lambda name: os.mkfifo(name)),
        row("link", lambda name: Path(name).symlink_to("/dev/zero"), slow=True),
    ],
)
def test_a_file_without_an_end_is_not_opened(make):
    make("c.csv")
    assert "c.csv is not a file" in evaluate(refusal, "c.csv")


def each_case(form, count=100_000):
    return "".join(form.replace("N", str(number)) for number in range(count))


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        row("CSV", "c.csv", lambda: "input,__expected\n" + each_case("Question N,yes\n"), 100_000),
        row("JSON", "c.json", lambda: "[" + each_case('{"input": "Question N"},')[:-1] + "]", 100_000, slow=True),
        row("JSONL", "c.jsonl", lambda: each_case('{"input": "Question N", "n": [N]}\n'), 100_000, slow=True),
        row(
            "YAML",
            "c.yaml",
            lambda: each_case("- vars: {input: Question N}\n  assert: [{type: contains, value: N}]\n"),
            100_000,
            slow=True,
        ),
        row(
            "XLSX",
            "c.xlsx",
            lambda: raw_workbook(
                HEADER_ROW + each_case('<row><c t="s"><v>N</v></c></row>'), each_case("<si><t>Question N</t></si>")
            ),
            100_000,
            slow=True,
        ),
        row("most cases", "c.csv", lambda: "input\n" + each_case("N\n", 500_000), 500_000, slow=True),
        row(
            "most cells",
            "c.csv",
            lambda: f"input,{names(999)}\n" + each_case("N," * 999 + "N\n", 4999),
            4999,
            slow=True,
        ),
        row("one long cell", "c.csv", lambda: "input,__expected\na,b" + " " * MB + "!", 1, slow=True),
        row("commas in a text", "c.json", lambda: json.dumps([{"input": '",[{' * MB}]), 1, slow=True),
        row("columns of one name", "c.csv", lambda: "input" + f",{'n' * 990}" * 999 + "\na", 1, slow=True),
        row(
            "empty columns",
            "c.csv",
            lambda: each_case("input" + "," * 16_383 + "\n", 1) + each_case("N" + "," * 16_383 + "\n", 500),
            500,
            slow=True,
        ),
        row(
            "claimed texts",
            "c.xlsx",
            lambda: raw_workbook(HEADER_ROW + SHARED_CELL, "<si><t>a</t></si>", claim='uniqueCount="99999999999"'),
            1,
            slow=True,
        ),
        row(
            "claimed dimensions",
            "c.xlsx",
            lambda: raw_workbook(HEADER_ROW + "<row><c><v>1</v></c></row>", before='<dimension ref="A1:XFD1048576"/>'),
            1,
            slow=True,
        ),
    ],
)
def test_a_case_file_within_the_limits_is_read(name, content, count):
    result = evaluate(capped, write(name, content()), "--case", count, "--json")
    assert (result.returncode, json.loads(result.stdout)["calls"]) == (0, 1)
