"""Refuses a workbook that would fill the memory, before it is loaded."""

import re
import zipfile
from collections.abc import Iterator

from workbench.core.errors import InputError
from workbench.core.i18n import tr

MOST_UNPACKED_BYTES = 128 * 2**20
_LARGEST_RECTANGLE = 10_000_000  # of cells around a sheet's values, which calamine allocates whole

# Only cells with content; the many that have just a style close themselves.
_CELL = re.compile(rb"<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*[\"']([A-Za-z]+)(\d{1,10})[\"'][^<>]*(?<!/)>")
_UNPLACED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr\s*=)")  # follows the one before it
_ROW = re.compile(rb"<(?:\w+:)?row\b(?:[^<>]*?\sr\s*=\s*[\"'](\d{1,10}))?")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_USE = re.compile(rb"t=[\"']s[\"'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})<")
_MARKUP = len("<si><t></t></si>")


def checked_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    """The names and contents of its parts."""
    # calamine goes by the content, and a few bytes of either kind can stand for any number of cells.
    if {"content.xml", "xl/workbook.bin"} & {name.lower().replace("\\", "/") for name in archive.namelist()}:
        raise InputError(tr("This is another kind of workbook than its name says. Save it as .xlsx or .csv."))
    size = sum(part.file_size for part in archive.infolist())
    _check_size(size)
    lengths: list[int] = []
    for part in sorted(archive.infolist(), key=lambda part: not _holds_shared_texts(part)):
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise zipfile.BadZipFile(tr("its compression is not Excel's"))
        with archive.open(part) as file:
            xml = file.read(part.file_size + 1)  # a part that lies about its size fails its checksum here
        if _holds_shared_texts(part):
            lengths = _text_lengths(xml)
        elif b"sheetData" in xml:
            _check_rectangle(xml)
            uses = (int(found[1]) for found in _SHARED_USE.finditer(xml))
            # Each cell gets a copy of its text.
            _check_size(sum(lengths[index] for index in uses if index < len(lengths)))
        yield part.filename, xml


def _check_size(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        cause = tr("Unpacked it is larger than the limit of {mb} MB. Keep only the cells that hold cases.")
        raise InputError(cause.format(mb=MOST_UNPACKED_BYTES >> 20))


def _holds_shared_texts(part: zipfile.ZipInfo) -> bool:
    return part.filename.lower().endswith("sharedstrings.xml")


def _text_lengths(xml: bytes) -> list[int]:
    lengths, start = [], None
    for found in _SHARED_TEXT.finditer(xml):
        if start is not None:
            lengths.append(max(found.start() - start - _MARKUP, 0))
        start = found.start()
    return lengths if start is None else [*lengths, len(xml) - start]


def _check_rectangle(xml: bytes) -> None:
    last_row, letters = 0, {b"A"}
    for found in _CELL.finditer(xml):
        letters.add(found[1])
        last_row = max(last_row, int(found[2]))
    width = max(map(_column_number, letters))
    if _UNPLACED_CELL.search(xml):
        parts = _ROW.split(xml)
        numbers, rows = parts[1::2], parts[::2]
        last_row = max([last_row, *map(int, filter(None, numbers))]) + numbers.count(None)
        width += max(sum(1 for _ in _UNPLACED_CELL.finditer(row)) for row in rows)
    if last_row * width > _LARGEST_RECTANGLE:
        cause = tr("A sheet spans more than the limit of {most:,} cells. Remove what stands far from the cases.")
        raise InputError(cause.format(most=_LARGEST_RECTANGLE))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
