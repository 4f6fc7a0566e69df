"""The process that unpacks a workbook. calamine trusts the sizes that a file states, and aborts if it cannot have them.

A number or a date becomes the plain text that a person would type for it.
"""

import base64
import datetime
import faulthandler
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.cases.workbook_bounds import checked_parts
from workbench.core.child import limit_memory, read_message, write_message
from workbench.core.errors import InputError
from workbench.core.i18n import tr

_ERROR_CELL = re.compile(rb"<c r=\"([A-Z]+\d+)\"[^<>]* t=\"e\"")
_FORMULA_WITHOUT_RESULT = re.compile(
    rb"<c r=\"([A-Z]+\d+)\"(?![^<>]* t=\"str\")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>"
)
_FORMAT = re.compile(rb"<xf [^<>]*?numFmtId=\"(\d+)\"")
_PLAIN_FORMATS = (b"0", b"49")  # General and Text


class Book:
    """Each public method is a job."""

    _book: CalamineWorkbook
    _sheet: CalamineSheet | None = None
    _rows: Iterator[tuple[int, list[str]]]

    def __init__(self) -> None:
        self._has_formats = False
        self._kinds: set[type] = set()

    def open(self, encoded: str) -> dict[str, Any]:
        data, notes = base64.b64decode(encoded), list[str]()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name, xml in checked_parts(archive):
                if name.endswith("styles.xml"):
                    used = xml.partition(b"<cellXfs")[2]
                    self._has_formats = any(number not in _PLAIN_FORMATS for number in _FORMAT.findall(used))
                elif b"sheetData" in xml:
                    notes += _cells_without_value(xml)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        return {"sheets": [sheet.name for sheet in sheets], "visible": visible, "notes": notes}

    def turn_to(self, name: str) -> int:
        """Start at the top of that sheet, and give its width."""
        if self._sheet is None or self._sheet.name != name:
            self._sheet, self._rows = None, iter(())  # two might not fit
            self._sheet = self._book.get_sheet_by_name(name)
        self._kinds, self._rows = set(), self._filled_rows(self._sheet)
        return self._sheet.width

    def rows(self, count: int) -> list[tuple[int, list[str]]]:
        """The next that are not empty, each with its number."""
        return list(islice(self._rows, count))

    def notes(self) -> list[str]:
        """On the rows that were read."""
        notes = []
        if self._kinds & {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}:
            notes.append(tr("Dates and times are read as 2024-01-31 and 14:30:00, however the sheet shows them."))
        if self._has_formats and self._kinds & {int, float}:
            notes.append(
                tr("Numbers are read without their format: 50% is 0.5, and 007 is 7. To keep one, store it as text.")
            )
        if self._sheet is not None and self._sheet.merged_cell_ranges:
            notes.append(tr("Of merged cells only the first has the value; the others are empty."))
        return notes

    def _filled_rows(self, sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
        if sheet.start is None:
            return
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if cells.count("") < len(cells) and any(map(str.strip, texts := [_text(cell) for cell in cells])):
                self._kinds.update(map(type, cells))
                yield line, texts


def _cells_without_value(xml: bytes) -> Iterator[str]:
    if b't="e"' in xml and (broken := _ERROR_CELL.search(xml)):
        yield tr("Cells that show an error, such as {cell}, are read as empty.", cell=broken[1].decode())
    if b"</f>" in xml and (formula := _FORMULA_WITHOUT_RESULT.search(xml)):
        note = tr("Formulas without a saved result, such as in {cell}, are read as empty. Open and save the workbook.")
        yield note.format(cell=formula[1].decode())


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell.replace("\r\n", "\n")
        case bool():
            return "true" if cell else "false"
        case float():
            return f"{Decimal(f'{cell:.15g}'):f}"  # Excel's own precision, which hides 0.30000000000000004
        case datetime.datetime() if cell.time() == datetime.time():
            return str(cell.date())
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def reply_to(book: Book, job: str, *arguments: Any) -> dict[str, Any]:
    try:
        return {"value": getattr(book, job)(*arguments)}
    except InputError as error:
        return {"error": error.message}
    except MemoryError:
        raise  # the parent names the limit
    except BaseException as error:  # a panic of calamine's is no `Exception`
        return {"error": tr("It is not a readable workbook ({cause}).", cause=error)}


def main(seconds: float, memory: int) -> None:
    limit_memory(memory)
    # This watchdog needs no interpreter lock, so it also ends one endless operation, and an orphan.
    faulthandler.dump_traceback_later(seconds, exit=True)
    book = Book()
    while (message := read_message(sys.stdin.buffer)) is not None:
        write_message(sys.stdout.buffer, reply_to(book, *message))


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
