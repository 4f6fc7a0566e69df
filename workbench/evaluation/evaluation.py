"""One evaluation, as far as the cache has it. `run.py` makes the calls that are missing."""

import asyncio
import json
import time
from array import array
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from workbench.agent.links import code_to_allow
from workbench.calls.prices import Pricer
from workbench.core.answer import Answer
from workbench.core.chunks import Usage
from workbench.core.i18n import tr
from workbench.core.phrases import labelled
from workbench.evaluation.checks.marks import NotYetError
from workbench.evaluation.forecast import Forecast, Needed
from workbench.evaluation.job import Bench
from workbench.evaluation.judges import Judges
from workbench.evaluation.matrix import Matrix, Place, Task
from workbench.evaluation.results import Cell, Results
from workbench.evaluation.scoring import Scorer
from workbench.project.consent import Code
from workbench.project.schema import Ruling, split_model
from workbench.project.variants import apply_variant

# A thread that computes makes the window wait for the interpreter's lock, so it gets work in short slices.
_SLICE_SECONDS = 0.01
_MOST_A_SLICE = 64
_CASES_A_BLOCK = 20  # asked of one column in a row, so that a server can reuse what it read of the prompt
_MOST_NOTES = 20
_MOST_HELD_BYTES = 24 * 2**20
_BYTES_A_TASK, _COPIES_OF_A_PROMPT = 5000, 3  # roughly


class Evaluation:
    def __init__(self, bench: Bench, matrix: Matrix) -> None:
        self.bench, self.matrix, job = bench, matrix, matrix.job
        self.needed = Needed(matrix)
        self.results = Results(
            job.project.name or (job.path.stem if job.path else ""),
            matrix.cases,
            matrix.columns,
            job.repeats,
            matrix.checks_digest,
            bench.cache.get,
            rulings_by_answer(job.project.session.overruled),
            list(matrix.notes),
        )
        self.surveyed = 0
        self.prices: dict[str, Pricer] = {}
        self._held: dict[int, Task] = {}
        self._room = 0

    def hold_requests(self) -> None:
        """For a run that follows its survey at once: as far as memory allows, it need not build them again."""
        self._room = _MOST_HELD_BYTES

    async def survey(
        self, cases: Sequence[int] | None = None, *, use_cache: bool = True, errors: Mapping[bytes, Cell] | None = None
    ) -> None:
        """Makes every request without sending it, which finds any bad input, and scores the cached answers.

        `errors` are those of an earlier evaluation, which the cache does not keep.
        """
        scorer = Scorer(self.matrix.checker, Judges(self.bench), offline=True)
        self.surveyed = 0
        cells = range(self.matrix.size) if cases is None else self.matrix.cells_of(cases)
        async for task, known in self.tasks(cells, use_cache=use_cache, is_survey=True):
            cell = errors.get(task.key) if errors else None
            if answer := known.get(task.key):
                self.needed.note_answer(task, answer)
                cell = None if cell and cell.error else cell
                rival = known.get(task.rival.key) if task.rival else None
                if rival or not task.rival or (errors and task.rival.key in errors):
                    with suppress(NotYetError):
                        cell = await scorer.cell(task, self.priced(task, answer), rival)
            self.results.put(*task.place, cell)
            self.surveyed += 1
        await asyncio.to_thread(self._finish_survey, cells)

    def is_answered(self, case: int, column: int) -> bool:
        """Its cell may still wait for a judge, a download or consent."""
        return self.needed.is_answered(self.matrix.index(Place(case, column, 0)))

    def errors(self) -> dict[bytes, Cell]:
        return {cell.key: cell for *_, cell in self.results.finished() if cell.checked == "error"}

    def unallowed_code(self) -> list[Code]:
        """Blocks."""
        job, scripts = self.matrix.job, self.bench.checks.scripts
        tools = (code_to_allow(apply_variant(job.project, name), job.folder, scripts) for name in job.variant_names)
        return list(dict.fromkeys(chain(self.matrix.checker.unallowed(self.matrix.checks()), *tools)))

    def open_cells(self, cases: Sequence[int] | None, *, fresh: bool = False) -> Sequence[int]:
        """Those that a run of these cases would fill, in its order."""
        chosen, matrix = range(len(self.matrix.cases.cases)) if cases is None else cases, self.matrix
        cells = (
            matrix.index(Place(case, column, repeat))
            for start in range(0, len(chosen), _CASES_A_BLOCK)
            for column in range(len(matrix.columns))
            for case in chosen[start : start + _CASES_A_BLOCK]
            for repeat, cell in enumerate(self.results.cells(case, column))
            if fresh or cell is None or cell.checked == "error"
        )
        return array("I", cells)

    def forecast(self, cases: Sequence[int] | None = None, *, fresh: bool = False) -> Forecast:
        return self.needed.forecast(self.open_cells(cases, fresh=fresh), self.prices, fresh=fresh)

    def note(self, text: str) -> None:
        if text and text not in self.results.notes and len(self.results.notes) < _MOST_NOTES:
            self.results.notes.append(text)

    async def tasks(
        self, cells: Iterable[int], *, use_cache: bool, is_survey: bool = False
    ) -> AsyncIterator[tuple[Task, Mapping[bytes, Answer]]]:
        """Each with the cached answers that it may need."""
        waiting = iter(cells)
        while True:
            tasks, known = await asyncio.to_thread(self._slice, waiting, use_cache, is_survey)
            if not tasks:
                return
            for task in tasks:
                yield task, known

    def _slice(
        self, cells: Iterator[int], use_cache: bool, is_survey: bool
    ) -> tuple[list[Task], Mapping[bytes, Answer]]:
        tasks, ends = [], time.monotonic() + _SLICE_SECONDS
        for index in cells:
            tasks.append(task := self._held.pop(index, None) or self.matrix.task(self.matrix.place(index)))
            if is_survey:
                self._take_stock(task)
                self._hold(index, task)
            if len(tasks) >= _MOST_A_SLICE or time.monotonic() > ends:
                break
        keys = [each.key for task in tasks for each in (task, task.rival) if each]
        return tasks, self.bench.cache.get(keys) if use_cache else {}

    def _hold(self, index: int, task: Task) -> None:
        if self._room > 0 and not (task.rival or task.episode):
            self._room -= _BYTES_A_TASK + _COPIES_OF_A_PROMPT * len(json.dumps(task.call.request.body))
            self._held[index] = task

    def _take_stock(self, task: Task) -> None:
        self.needed.note(task)
        for model in {task.call.model, *self.needed.judges} - self.prices.keys():
            self.prices[model] = self.bench.prices.pricer(self.matrix.connection(model), split_model(model)[1])
        for note in task.call.prompt.notes:
            self.note(labelled(task.call.model, note))
        if task.place.repeat == 1 and task.call.composition.params.seed is not None:
            self.note(tr("Each repeat adds 1 to the seed, so that it is a new sample."))

    def _finish_survey(self, cells: Iterable[int]) -> None:
        self.needed.find_twins(cells)
        self.note(self.bench.cache.trouble)
        self.note(self.bench.prices.trouble())

    def priced(self, task: Task, answer: Answer) -> Answer:
        """A price that was set after the call counts too."""
        if answer.cost is not None:
            return answer
        cost = self.prices[task.call.model](Usage(answer.usage.input_tokens, answer.usage.output_tokens))
        return answer if cost is None else answer.model_copy(update={"cost": cost})


def rulings_by_answer(rulings: Iterable[Ruling]) -> dict[tuple[str, int], bool]:
    return {(ruling.case, int(ruling.answer, 16)): ruling.passed for ruling in rulings}
