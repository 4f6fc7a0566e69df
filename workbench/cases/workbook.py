"""Excel workbooks, which a process of their own unpacks."""

import base64
import time
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any

from workbench.cases.table import SAMPLE_ROWS, GridRow, Table, fill_from_grid, known_count
from workbench.core.child import Child
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.core.suggest import nearest_or_all

_TIME_LIMIT_SECONDS = 120
_MEMORY_LIMIT_BYTES = 2**30
_CELLS_AT_ONCE = 50_000


class _Worker:
    def __init__(self, table: Table) -> None:
        self._table, self._started = table, time.monotonic()
        self._child = Child("workbench.cases.workbook_worker", str(_TIME_LIMIT_SECONDS), str(_MEMORY_LIMIT_BYTES))

    def ask(self, job: str, *arguments: Any) -> Any:
        self._child.send([job, *arguments])
        reply = self._child.receive() or {"error": self._why_it_ended()}
        if "error" in reply:
            raise self._table.error(None, reply["error"])
        return reply["value"]

    def close(self) -> None:
        self._child.kill()

    def _why_it_ended(self) -> str:
        if time.monotonic() - self._started >= _TIME_LIMIT_SECONDS:
            return tr("Reading it takes longer than the limit of {n} seconds. Save it as CSV.", n=_TIME_LIMIT_SECONDS)
        cause = tr("It is damaged, or reading it takes more than the limit of {gb} GB of memory. Save it as CSV.")
        return cause.format(gb=_MEMORY_LIMIT_BYTES >> 30)


def read_workbook(table: Table, data: bytes, known: Collection[str]) -> None:
    with closing(_Worker(table)) as worker:
        book = worker.ask("open", base64.b64encode(data).decode())
        table.sheets = book["sheets"]
        table.notes += book["notes"]
        name = table.reading.sheet
        if name is None:
            name = _likeliest_sheet(table, worker, book["visible"], known)
        elif name not in table.sheets:
            raise table.error(None, tr("It has no sheet “{name}”.", name=name) + nearest_or_all(name, table.sheets))
        fill_from_grid(table, _rows(worker, name), known)
        table.notes += worker.ask("notes")


def _likeliest_sheet(table: Table, worker: _Worker, visible: list[str], known: Collection[str]) -> str:
    """The first one, unless another has more of the wanted columns."""
    scores = {}
    for name in visible:
        width = worker.ask("turn_to", name)
        if top := [GridRow(*row) for row in worker.ask("rows", SAMPLE_ROWS)]:
            scores[name] = (max(known_count(row, known) for row in top), len(top) > 1, width > 1)
    if not scores:
        raise table.error(None, tr("It is empty."))
    best = max(scores, key=scores.__getitem__)
    table.settle(sheet=best)
    if others := [name for name in scores if name != best]:
        note = tr("The sheet “{sheet}” was read, not: {others}.")
        table.notes.append(note.format(sheet=best, others=listed(others)))
    return best


def _rows(worker: _Worker, sheet: str) -> Iterator[GridRow]:
    count = _CELLS_AT_ONCE // (worker.ask("turn_to", sheet) or 1) + 1
    while rows := worker.ask("rows", count):
        yield from (GridRow(*row) for row in rows)
