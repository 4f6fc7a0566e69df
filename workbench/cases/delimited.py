"""CSV and TSV, with whichever separator they have."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from workbench.cases.table import (
    SAMPLE_ROWS,
    GridRow,
    Table,
    fill_from_grid,
    filled,
    find_header,
    known_count,
    used_width,
)
from workbench.core.files import MAX_FILE_BYTES
from workbench.core.i18n import tr
from workbench.project.cases import MOST_CASE_COLUMNS, NO_SEPARATOR

SEPARATORS = (",", ";", "\t", "|")
_NEVER_IN_TEXT = "\udfff"  # half a character, which no decoder gives
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t]*(?=\n|$)', re.IGNORECASE)


class _BadQuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class _Fit(NamedTuple):
    known: int  # header cells that name a variable
    even: float  # the share of rows that are as wide as the header


def separator_name(separator: str) -> str:
    names = {",": tr("comma"), ";": tr("semicolon"), "\t": tr("tab"), "|": tr("vertical bar"), " ": tr("space")}
    return tr("none (one column)") if separator == NO_SEPARATOR else names.get(separator, separator)


def read_delimited(table: Table, text: str, known: Collection[str]) -> None:
    """`text` has "\\n" for every line end."""
    table.check_lines(text)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
        table.settle(separator=table.reading.separator or declared[1])
    separator = table.reading.separator or _guess_separator(table, text, known)
    table.settle(separator=separator)
    spaced = _is_spaced(table, text, separator, known)
    if spaced:
        table.notes.append(tr("The space after each separator was left out."))
    try:
        grid = _kept(table, _rows(text, separator, spaced=spaced, strict=True))
    except _BadQuoteError as error:
        if separator not in ("\t", NO_SEPARATOR):
            cause = tr(
                "A double quote in this row is not closed, or text follows the closing one. "
                'Inside a quoted text, write each double quote twice ("").'
            )
            raise table.error(error.line, cause) from None
        # Many programs write these two kinds without quoting, and a quote is then just a character.
        grid = _kept(table, _rows(text, separator, quoted=False))
        note = tr("The double quotes in line {line} of {name} enclose no whole cell, so all of them are read as text.")
        table.notes.append(note.format(line=error.line, name=table.name))
    table.refuse_conflict((row.line, row.cells[0]) for row in grid)  # one inside a quoted cell is data
    fill_from_grid(table, grid, known)


def tabbed_rows(table: Table, text: str) -> list[GridRow]:
    """Those that are not empty."""
    table.check_lines(text)
    try:
        return _kept(table, _rows(text, "\t", strict=True))
    except _BadQuoteError:
        return _kept(table, _rows(text, "\t", quoted=False))


def _kept(table: Table, rows: Iterable[GridRow]) -> list[GridRow]:
    """The rows that are not empty. The limits apply while they are gathered, before they fill the memory."""
    kept, cells = [], 0
    for row in filled(rows):
        width = len(row.cells) if row.cells[-1] else used_width(row.cells)
        if len(row.cells) > MOST_CASE_COLUMNS:
            table.check_columns(row.line, used_width(row.cells))
            row = GridRow(row.line, row.cells[:MOST_CASE_COLUMNS])
        kept.append(row)
        table.check_cells(cells := cells + width)
        table.check_cases(len(kept) - SAMPLE_ROWS)  # less a title and a header
    return kept


def _rows(
    text: str, separator: str, *, spaced: bool = False, strict: bool = False, quoted: bool = True
) -> Iterator[GridRow]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(
        (found[0] for found in re.finditer(r"[^\n]*\n|[^\n]+", text)),
        delimiter=_NEVER_IN_TEXT if separator == NO_SEPARATOR else separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=spaced,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            yield GridRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise _BadQuoteError(line) from None


def _sample(table: Table, text: str, separator: str, known: Collection[str]) -> tuple[list[GridRow], int]:
    """The first rows from the header on, and how many stand above it."""
    start = table.reading.header_row
    rows = (row for row in filled(_rows(text, separator, spaced=separator != " ")) if row.line >= (start or 0))
    sample = [GridRow(line, cells[: MOST_CASE_COLUMNS + 1]) for line, cells in islice(rows, SAMPLE_ROWS)]
    at = find_header(sample, known) if sample and start is None else 0
    return sample[at:], at


def _guess_separator(table: Table, text: str, known: Collection[str]) -> str:
    fits = {}
    for separator in filter(text.__contains__, SEPARATORS):
        rows, above = _sample(table, text, separator, known)
        if not rows:  # nothing but this separator
            return separator
        if len(rows[0].cells) < 2:
            continue
        even = sum(len(row.cells) == len(rows[0].cells) for row in rows) / len(rows)
        fit = _Fit(known_count(rows[0], known), even)
        # Below a line without the separator, it may as well be the punctuation of a single column.
        if fit.known or not above or (even > 0.9 and len(rows) > 1 and not _has_spaces(text, separator, rows[0])):
            fits[separator] = fit
    if not fits:
        if "," in text or ";" in text:
            table.notes.append(tr("{name} has one column, so its commas and semicolons are text.", name=table.name))
        return NO_SEPARATOR
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and "\t" not in best:
        cause = tr("Its rows split evenly both at each {one} and at each {other}. Choose the separator.")
        raise table.error(None, cause.format(one=separator_name(best[0]), other=separator_name(best[1])))
    separator = "\t" if "\t" in best else best[0]
    if separator != ("\t" if table.name.lower().endswith((".tsv", ".tab")) else ","):
        note = tr("The separator of {name} was taken to be the {separator}.")
        table.notes.append(note.format(name=table.name, separator=separator_name(separator)))
    return separator


def _has_spaces(text: str, separator: str, row: GridRow) -> bool:
    line = text.split("\n", row.line)[row.line - 1]
    return 0 < line.count(separator) == line.count(separator + " ")


def _is_spaced(table: Table, text: str, separator: str, known: Collection[str]) -> bool:
    """Whether it was typed as `a, b`, in the header and in the rows alike."""
    if separator not in SEPARATORS:
        return False
    rows, _ = _sample(table, text, separator, known)
    if not rows or not _has_spaces(text, separator, rows[0]):
        return False
    return len(rows) == 1 or separator + " " in text.split("\n", rows[1].line)[rows[1].line - 1]
