"""Reads a case file of any format into a table."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from workbench.cases.case import is_workbook
from workbench.cases.delimited import read_delimited
from workbench.cases.structured import read_json
from workbench.cases.table import Table
from workbench.core.encodings import decode
from workbench.core.i18n import tr
from workbench.project.cases import fold

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".xlsx", ".xlsm")
ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5", "cp932", "cp949"),
    *("cp1251", "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp850", "mac-roman"),
)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FENCED = re.compile(r"(\n*)```\w* *(\n.*\n)```\s*", re.DOTALL)


def read_table(table: Table, data: bytes, wanted: Collection[str]) -> None:
    """Fill `table` as its `reading` says. The names in `wanted` help to find the header."""
    known = {fold(name) for name in (*wanted, *table.reading.map)} - {""}
    suffix = Path(table.name).suffix.lower()
    if data.startswith(_OLD_OFFICE) or (data.startswith(_ZIP) and not is_workbook(table.name)):
        cause = tr("This is an older or other kind of workbook, or it has a password. Save it as .xlsx or .csv.")
        raise table.error(None, cause)
    if is_workbook(table.name):
        from workbench.cases.workbook import read_workbook

        read_workbook(table, data, known)
    elif suffix in (".yaml", ".yml"):
        from workbench.cases.yaml_file import read_yaml

        read_yaml(table, _structured_text(table, data), known)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        read_json(table, _structured_text(table, data), known)
    else:
        read_delimited(table, _text(table, data), known)


def plain_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\r\n").replace("\r\n", "\n").replace("\r", "\n")


def _structured_text(table: Table, data: bytes) -> str:
    text = _text(table, data)
    if "<<<<<<< " in text:
        table.check_lines(text)
        table.refuse_conflict(enumerate(text.split("\n"), 1))
    return text


def _text(table: Table, data: bytes) -> str:
    if encoding := table.reading.encoding:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise table.error(None, tr("“{name}” is not an encoding.", name=encoding)) from None
        except ValueError:
            raise table.error(None, tr("It is not text in {name}. Choose another encoding.", name=encoding)) from None
    else:
        text, warning = decode(data, table.name)
        table.notes += filter(None, [warning])
        table.settle(encoding=_encoding_of(data, text))
    text = plain_line_ends(text.lstrip("\ufeff").removesuffix("\x1a"))
    fenced = _FENCED.fullmatch(text)  # as copied from a chat; the lines keep their numbers
    return fenced[1] + fenced[2] if fenced else text


def _encoding_of(data: bytes, text: str) -> str | None:
    for encoding in ENCODINGS:
        with suppress(UnicodeError):
            if data.decode(encoding).removeprefix("\ufeff") == text:
                return encoding
    return None
