"""A file's rows under its own column names, and how the header is found in a grid of cells."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from workbench.cases.case import is_workbook, place_of
from workbench.cases.names import USUAL_NAMES
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import labelled
from workbench.project.cases import MOST_CASE_COLUMNS, MOST_CASES, CaseFile, fold

SAMPLE_ROWS = 100
MOST_CELLS = 5_000_000
MOST_LINES = 2_000_000  # twice the rows of an Excel sheet, all of which an export may have
MOST_TITLE_ROWS = 20
_LONGEST_NAME = 1000  # each case repeats it in its identity


class GridRow(NamedTuple):
    line: int
    cells: Sequence[str]


class Record(NamedTuple):
    line: int | None
    fields: dict[str, Any]


@dataclass(slots=True)
class Table:
    """Filled as the reading goes on, so that after an error it still says how far that came."""

    reading: CaseFile  # with the guesses filled in; what does not apply to the format stays None
    headers: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    twins: dict[str, str] = field(default_factory=dict)  # a repeated header's new name, and the first of that name
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.reading.file

    def settle(self, **guesses: Any) -> None:
        self.reading = self.reading.model_copy(update=guesses)

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(labelled(place_of(self.name, line, 0) if line else self.name, cause))

    def add(self, record: Record) -> None:
        self.check_cases(len(self.records) + 1)
        self.records.append(record)

    def check_cases(self, count: int) -> None:
        if count > MOST_CASES:
            raise self.error(None, tr("It has more than the limit of {most:,} cases.", most=MOST_CASES))

    def check_lines(self, text: str) -> None:
        if text.count("\n") > MOST_LINES:
            raise self.error(None, tr("It has more than the limit of {most:,} lines.", most=MOST_LINES))

    def refuse_conflict(self, lines: Iterable[tuple[int, str]]) -> None:
        """git's markers would otherwise become cases, or a puzzling fault of syntax."""
        for number, text in lines:
            if text.startswith("<<<<<<< ") and "\n" not in text:
                raise self.error(number, tr("git left a merge conflict here. Resolve it in the file."))

    def check_columns(self, line: int | None, count: int, names: Iterable[str] = ()) -> None:
        if count > MOST_CASE_COLUMNS:
            raise self.error(line, tr("It has more than the limit of {most:,} columns.", most=MOST_CASE_COLUMNS))
        if any(len(name) > _LONGEST_NAME for name in names):
            cause = tr("A column's name is longer than the limit of {most:,} characters.", most=_LONGEST_NAME)
            raise self.error(line, cause)

    def check_cells(self, count: int) -> None:
        if count > MOST_CELLS:
            raise self.error(None, tr("It has more than the limit of {most:,} cells.", most=MOST_CELLS))


def filled(rows: Iterable[GridRow]) -> Iterable[GridRow]:
    return (row for row in rows if any(map(str.strip, row.cells)))


def used_width(cells: Sequence[str]) -> int:
    """Without the empty cells at its end."""
    return next((len(cells) - at for at, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def known_count(row: GridRow, known: Collection[str]) -> int:
    """How many of its cells name a variable, a mapped column or something reserved. `known` is folded."""
    names = {fold(cell) for cell in row.cells[:MOST_CASE_COLUMNS] if len(cell) < 200}
    return sum(name in known or name.startswith(("__expected", "__id", "__tags", "__checks")) for name in names)


def find_header(sample: Sequence[GridRow], known: Collection[str]) -> int:
    """The index of the header among rows that are not empty. What stands above it is a title."""
    top = sample[:MOST_TITLE_ROWS]
    widths = [sum(bool(cell.strip()) for cell in row.cells[: MOST_CASE_COLUMNS + 1]) for row in top]
    counts = [known_count(row, known) for row in top]
    if not any(counts):
        counts = [known_count(row, USUAL_NAMES) for row in top]
    first = next((at for at, width in enumerate(widths) if width > 1), 0)
    if first and _has_unnamed_index(top[first - 1], top[first]):
        first -= 1
    gap = next((at for at in range(first + 1, len(top)) if _is_gap_before(top, at)), None)
    named = counts.index(max(counts))
    if counts[named]:
        if named + 1 == first and counts[first] == counts[named]:  # a title that is also a column's name
            return first
        # One cell of data may happen to read "input", so a later row needs a second sign.
        is_set_apart = named == gap or widths[named] > max(widths[:named], default=0)
        has_more_names = known_count(top[named], {*known, *USUAL_NAMES}) > 1
        if named <= first or has_more_names or is_set_apart or all(map(_is_remark, top[:named])):
            return named
    return gap if gap and widths[gap] > max(widths[:gap]) else first


def _is_remark(row: GridRow) -> bool:
    """Such as “# Exported today”, or “Author:” and a name."""
    start = row.cells[0].strip()
    return (start.startswith("#") and start != "#") or start.endswith((":", "："))


def _has_unnamed_index(row: GridRow, below: GridRow) -> bool:
    """pandas leaves the header of its row numbers empty."""
    return len(row.cells) == len(below.cells) == 2 and not row.cells[0] and below.cells[0] == "0"


def _is_gap_before(rows: Sequence[GridRow], at: int) -> bool:
    above = rows[at - 1]
    return rows[at].line > above.line + 1 + sum(cell.count("\n") for cell in above.cells)


def fill_from_grid(table: Table, grid: Iterable[GridRow], known: Collection[str]) -> None:
    rows = iter(filled(grid))
    header, rest = _split_header(table, rows, known)
    width = used_width(header)
    table.check_columns(table.reading.header_row, width, header)
    titles = [" ".join(cell.split()) for cell in header[:width]]
    columns = _Columns(table)
    names = columns.add(titles)
    table.headers = [name for name, title in zip(names, titles, strict=True) if title]
    may_grow, repeats, cell_count = not header or is_workbook(table.name), 0, 0
    for line, cells in rest:
        if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
            if not may_grow and len(cells) > len(header):
                raise table.error(line, _too_many_cells(cells, names))
            table.check_columns(line, width := used_width(cells))
            titles += [""] * (width - len(titles))
            names = columns.add(titles[len(names) :])
        # Files that were joined bring their header, and their byte order mark.
        if len(header) > 1 and cells[1:] == header[1:] and cells[0].lstrip("\ufeff") == header[0]:
            repeats += 1
        else:
            fields = dict(zip(names, cells, strict=False))
            table.check_cells(cell_count := cell_count + len(fields))
            table.add(Record(line, fields))
    _drop_unused(table, names, titles)
    if repeats:
        table.notes.append(
            trn("{n} repeat of the header was skipped.", "{n} repeats of the header were skipped.", repeats)
        )


def _split_header(
    table: Table, rows: Iterable[GridRow], known: Collection[str]
) -> tuple[Sequence[str], Iterable[GridRow]]:
    wanted = table.reading.header_row
    if wanted == 0:
        return (), rows
    if wanted is not None:
        header = next((row for row in rows if row.line >= wanted), None)
        if header is None or header.line != wanted:
            raise table.error(wanted, tr("The header should be here, but there is none."))
        return header.cells, rows
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise table.error(None, tr("It is empty."))
    at = find_header(sample, known)
    table.settle(header_row=sample[at].line)
    if at:
        note = tr("Row {line} of {name} was taken as the header, and what stands above it as a title.")
        table.notes.append(note.format(line=sample[at].line, name=table.name))
    return sample[at].cells, chain(sample[at + 1 :], rows)


class _Columns:
    """Gives each column a name of its own."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._names: dict[str, str] = {}  # by their folded form
        self._counts: dict[str, int] = {}

    def add(self, titles: Sequence[str]) -> list[str]:
        """The names of all columns so far."""
        for number, title in enumerate(titles, len(self._names) + 1):
            name = first = title if fold(title) else f"column {number}"
            key = fold(first)
            while fold(name) in self._names:
                self._counts[key] = self._counts.get(key, 1) + 1
                name = f"{first} ({self._counts[key]})"
            if name != first:
                self._table.twins[name] = self._names[key]
            self._names[fold(name)] = name
        return list(self._names.values())


def _drop_unused(table: Table, names: Sequence[str], titles: Sequence[str]) -> None:
    """A column without a header counts only if something stands in it."""
    untitled = [name for name, title in zip(names, titles, strict=True) if not title]
    unused = set(untitled)
    for record in table.records if unused else ():
        unused.difference_update(name for name, cell in record.fields.items() if cell.strip())
    for record in table.records if unused else ():
        for name in [name for name in record.fields if name in unused]:
            del record.fields[name]
    table.headers = [name for name in names if name not in unused]
    if table.reading.header_row:
        note = tr("A column has no header, and is called “{name}”.")
        table.notes += [note.format(name=name) for name in untitled if name not in unused]


def _too_many_cells(cells: Sequence[str], names: Sequence[str]) -> str:
    message = tr(
        "This row has {found} cells, but the header has {wanted}. Put double quotes around a text that holds the "
        "separator, or choose another separator or header row."
    )
    return message.format(found=len(cells), wanted=len(names))
