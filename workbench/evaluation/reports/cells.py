"""Every finished cell with its whole answer, read from the cache a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.evaluation.results import Cell, Results, Status, answer_digest

_AT_A_TIME = 200


class FullCell(NamedTuple):
    case: int
    column: int
    repeat: int
    cell: Cell
    status: Status
    answer: Answer | None

    @property
    def text(self) -> str:
        return self.answer.text if self.answer else self.cell.excerpt

    @property
    def shown_text(self) -> str:
        """With its tool calls, and a word on what is missing."""
        if self.answer is None:
            return self.text + ("" if self.cell.error else " " + tr("(the cache no longer has the whole answer)"))
        calls = (f"{call.name}({format_json(call.arguments, None)})" for call in self.answer.tool_calls)
        return "\n".join(filter(None, [self.text, *calls]))


def full_cells(results: Results, cells: Iterable[tuple[int, int, int, Cell]] | None = None) -> Iterator[FullCell]:
    waiting = iter(results.finished() if cells is None else cells)
    while some := list(islice(waiting, _AT_A_TIME)):
        answers = results.read_answers([cell.key for *_, cell in some if not cell.error])
        for case, column, repeat, cell in some:
            answer = None if cell.error else answers.get(cell.key)
            is_same = answer is not None and answer_digest(answer) == cell.digest  # a fresh run may have replaced it
            yield FullCell(case, column, repeat, cell, results.status(case, cell), answer if is_same else None)


def cell_json(results: Results, full: FullCell) -> dict[str, Any]:
    column, cell = results.columns[full.column], full.cell
    return {
        "case": full.case,
        "id": results.cases.cases[full.case].id,
        "column": full.column,
        "variant": column.variant,
        "model": column.model,
        "repeat": full.repeat,
        "text": full.text,
        "tool_calls": [call.model_dump(mode="json", include={"name", "arguments"}) for call in full.answer.tool_calls]
        if full.answer
        else [],
        "status": full.status,
        "overruled": results.ruling(full.case, cell) is not None,
        "checks": [{"name": mark.check, "status": mark.status, "reason": mark.reason} for mark in cell.marks],
        "finish": cell.finish,
        "error": cell.error and cell.error.model_dump(mode="json"),
        "usage": {"input_tokens": cell.input_tokens, "output_tokens": cell.output_tokens},
        "seconds": cell.seconds,
        "cost": cell.cost,
    }
