"""Excel workbooks. A number or a date becomes the plain text that a person would type for it."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workbench.cases.table import SAMPLE_ROWS, GridRow, Table, fill_from_grid, filled, known_count
from workbench.core.i18n import tr
from workbench.core.suggest import nearest_or_all

MOST_UNPACKED_BYTES = 128 * 2**20
MOST_CELLS = 10_000_000  # of the rectangle around a sheet's values, which calamine allocates whole

# Only cells with content; the many that have just a style close themselves.
_CELL = re.compile(rb"<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*[\"']([A-Za-z]+)(\d{1,10})[\"'][^<>]*(?<!/)>")
_UNPLACED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr\s*=)")  # follows the one before it
_ROW = re.compile(rb"<(?:\w+:)?row\b(?:[^<>]*?\sr\s*=\s*[\"'](\d{1,10}))?")
_ERROR_CELL = re.compile(rb"<c r=\"([A-Z]+\d+)\"[^<>]* t=\"e\"")
_FORMULA_WITHOUT_RESULT = re.compile(
    rb"<c r=\"([A-Z]+\d+)\"(?![^<>]* t=\"str\")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>"
)
_FORMAT = re.compile(rb"<xf [^<>]*?numFmtId=\"(\d+)\"")
_PLAIN_FORMATS = (b"0", b"49")  # General and Text


def read_workbook(table: Table, data: bytes, known: Collection[str]) -> None:
    try:
        has_formats = _inspect(table, data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheet = _choose_sheet(table, book, known)
            kinds: set[type] = set()
            fill_from_grid(table, _rows(sheet, kinds), known)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise table.error(None, tr("It is not a readable workbook ({cause}).", cause=error)) from None
    if kinds & {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}:
        table.notes.append(tr("Dates and times are read as 2024-01-31 and 14:30:00, however the sheet shows them."))
    if has_formats and kinds & {int, float}:
        table.notes.append(
            tr("Numbers are read without their format: 50% is 0.5, and 007 is 7. To keep one, store it as text.")
        )
    if sheet.merged_cell_ranges:
        table.notes.append(tr("Of merged cells only the first has the value; the others are empty."))


def _inspect(table: Table, data: bytes) -> bool:
    """Refuse what would fill the memory, note the cells without a value, and say if any number has a format."""
    has_formats = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            cause = tr("Unpacked it is larger than the limit of {mb} MB. Save the sheet as CSV.")
            raise table.error(None, cause.format(mb=MOST_UNPACKED_BYTES >> 20))
        for part in archive.infolist():
            with archive.open(part) as file:
                xml = file.read(part.file_size + 1)  # a part that lies about its size fails its checksum here
            if part.filename.endswith("styles.xml"):
                used = xml.partition(b"<cellXfs")[2]
                has_formats = any(number not in _PLAIN_FORMATS for number in _FORMAT.findall(used))
            elif b"sheetData" in xml:
                _inspect_sheet(table, xml)
    return has_formats


def _inspect_sheet(table: Table, xml: bytes) -> None:
    last_row, letters = 0, {b"A"}
    for found in _CELL.finditer(xml):
        letters.add(found[1])
        last_row = max(last_row, int(found[2]))
    width = max(map(_column_number, letters))
    if _UNPLACED_CELL.search(xml):
        parts = _ROW.split(xml)
        numbers, rows = parts[1::2], parts[::2]
        last_row = max([last_row, *map(int, filter(None, numbers))]) + numbers.count(None)
        width += max(len(_UNPLACED_CELL.findall(row)) for row in rows)
    if last_row * width > MOST_CELLS:
        raise table.error(None, tr("A sheet spans more than {most:,} cells. Save the cases as CSV.", most=MOST_CELLS))
    if b't="e"' in xml and (broken := _ERROR_CELL.search(xml)):
        note = tr("Cells that show an error, such as {cell}, are read as empty.")
        table.notes.append(note.format(cell=broken[1].decode()))
    if b"</f>" in xml and (formula := _FORMULA_WITHOUT_RESULT.search(xml)):
        note = tr("Formulas without a saved result, such as in {cell}, are read as empty. Open and save the workbook.")
        table.notes.append(note.format(cell=formula[1].decode()))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))


def _choose_sheet(table: Table, book: CalamineWorkbook, known: Collection[str]) -> CalamineSheet:
    """The first visible one, unless another has more of the wanted columns."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    table.sheets = [sheet.name for sheet in sheets]
    if (name := table.reading.sheet) is not None:
        if name not in table.sheets:
            raise table.error(None, tr("It has no sheet “{name}”.", name=name) + nearest_or_all(name, table.sheets))
        return book.get_sheet_by_name(name)
    scores, best = {}, None
    for name in (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(name)
        if top := list(islice(filled(_rows(sheet, set())), SAMPLE_ROWS)):
            scores[name] = (max(known_count(row, known) for row in top), len(top) > 1, sheet.width > 1)
            best = sheet if best is None or scores[name] > scores[best.name] else best
    if best is None:
        raise table.error(None, tr("It is empty."))
    table.settle(sheet=best.name)
    if others := [name for name in scores if name != best.name]:
        note = tr("The sheet “{sheet}” was read, not: {others}.")
        table.notes.append(note.format(sheet=best.name, others=", ".join(others)))
    return best


def _rows(sheet: CalamineSheet, kinds: set[type]) -> Iterator[GridRow]:
    """`kinds` collects the types of the cells."""
    if sheet.start is None:
        return
    for line, cells in enumerate(sheet.iter_rows(), 1):
        kinds.update(map(type, cells))
        yield GridRow(line, [_text(cell) for cell in cells])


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
