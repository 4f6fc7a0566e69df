"""Cells that were copied from a spreadsheet."""

from collections.abc import Collection, Sequence
from itertools import count

from workbench.cases.columns import LEFT_OUT, likely_expected, matching, target_of
from workbench.cases.delimited import tabbed_rows
from workbench.cases.files import plain_line_ends
from workbench.cases.names import USUAL_NAMES
from workbench.cases.table import Table, used_width
from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.core.i18n import tr
from workbench.project.cases import RESERVED, CaseFile, StoredCase, checked_case, fold


def pasted_cases(text: str, known_names: Sequence[str]) -> list[StoredCase]:
    """Without a header row, the cells fill `known_names` in order, and then new columns."""
    table = Table(CaseFile(file=tr("The clipboard")))
    if len(text) > MAX_FILE_BYTES:
        raise table.error(None, tr("It holds more than the limit of {mb} MB.", mb=MAX_FILE_BYTES >> 20))
    rows = [row.cells for row in tabbed_rows(table, plain_line_ends(text))]
    header = rows.pop(0) if rows and _is_header(rows[0], known_names) else []
    header = header[: used_width(header)]
    width = max(map(used_width, rows), default=0)
    table.check_cases(len(rows))
    names = [target_of(cell, known_names, tidy=True) if fold(cell) else None for cell in header] or [*known_names]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(tr("Two of the pasted columns are called “{name}”.", name=twice))
    width = max(width, *(at for at, cell in enumerate(header, 1) if fold(cell)), 0)
    table.check_cells(width * len(rows))  # a short row is filled up
    spare = (f"column_{number}" for number in count(len(names) + 1) if f"column_{number}" not in names)
    columns = [next(spare) if name is None else name for name in [*names, *[None] * width][:width]]
    return [_case(columns, [*row, *[""] * width]) for row in rows]


def _is_header(cells: Sequence[str], known: Collection[str]) -> bool:
    """One cell that reads "label" may be data, so the others must look like names too."""
    named = any(matching(cell, [*known, *RESERVED]) for cell in cells if fold(cell))
    is_usual = fold(likely_expected(cells) or "").startswith("expected") or set(map(fold, cells)) <= USUAL_NAMES
    is_plausible = named or (len(cells) > 1 and is_usual)
    return is_plausible and all(
        len(cell) <= 40 and "\n" not in cell and cell[-1:] not in (*".?!。？",) for cell in cells
    )


def _case(columns: Sequence[str], cells: Sequence[str]) -> StoredCase:
    pairs = zip(columns, cells, strict=False)
    return checked_case({name: cell for name, cell in pairs if name != LEFT_OUT and (cell or name[:2] != "__")})
