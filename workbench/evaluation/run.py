"""Fills an evaluation's open cells."""

import asyncio
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from workbench.agent.fitting import is_too_large
from workbench.calls.budget import BudgetSpentError, highest_cost
from workbench.calls.bulk import BulkCaller, Limits
from workbench.calls.health import Health
from workbench.core.answer import Answer, Failure
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr, trn
from workbench.core.money import money
from workbench.core.phrases import clauses, listed
from workbench.evaluation.checks.marks import NotYetError
from workbench.evaluation.episodes import Player
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.judges import Judges
from workbench.evaluation.matrix import Task
from workbench.evaluation.scoring import Scorer, failed_call
from workbench.project.schema import split_model

_MOST_BEING_SCORED = 64  # for each connection, beyond its calls


class Run:
    """Cancel `complete` to stop it. What has finished stays, in the results and in the cache."""

    def __init__(
        self,
        evaluation: Evaluation,
        cases: Sequence[int] | None,
        limits: Limits,
        *,
        only_scoring: bool = False,
        caller: BulkCaller | None = None,
    ) -> None:
        """With `only_scoring`, cells that have no answer are left as they are. Several runs may share a `caller`."""
        self._only_scoring = only_scoring
        self._evaluation, self._matrix, self._cases, self._limits = evaluation, evaluation.matrix, cases, limits
        bench, job = evaluation.bench, evaluation.matrix.job
        self._caller, self._owns_caller = caller or bench.caller(job, limits), caller is None
        self._judges = Judges(bench, self._caller)
        self._player = Player(bench, self._caller)
        self._scorer = Scorer(self._matrix.checker, self._judges, offline=False)
        self._health: defaultdict[int, Health] = defaultdict(Health)
        self._first_done_at = 0.0  # what comes before, such as a download, says nothing about the pace
        self._filled = self._skipped = self._reused = 0
        self.tally = self._caller.tally
        self.total = 0
        self.is_over_budget = False

    @property
    def done(self) -> int:
        return self._filled + self._skipped

    @property
    def seconds_left(self) -> float | None:
        elapsed, timed = time.monotonic() - self._first_done_at, self._filled - 1
        return elapsed / timed * (self.total - self.done) if timed > 1 and elapsed > 1 else None

    @property
    def fault(self) -> ProviderError | None:
        """Why a column was given up."""
        return next((health.fault for health in self._health.values() if health.fault), None)

    def progress_text(self) -> str:
        seconds, remark = self.seconds_left, self.tally.remark
        parts = [tr("{done:,} of {total:,}", done=self.done, total=self.total)]
        if seconds is not None:
            minutes = tr("about {n:,.0f} min left", n=seconds / 60)
            parts.append(minutes if seconds > 90 else tr("about {n:.0f} s left", n=max(1, seconds)))
        parts += [money(self.tally.dollars)] if self.tally.dollars else []
        if remark:
            parts.append(remark.line)
        return " · ".join(parts)

    def faults(self) -> list[str]:
        """Why it did not do all that it was asked to."""
        titles: defaultdict[str, list[str]] = defaultdict(list)
        for column, health in sorted(self._health.items()):
            if health.fault:
                titles[health.fault.message].append(self._matrix.columns[column].title)
        stopped = (
            trn(
                "{column} was stopped: {cause}",
                "{column} were stopped: {cause}",
                len(names),
                column=listed(names),
                cause=cause,
            )
            for cause, names in titles.items()
        )
        left = trn(
            "{n:,} cell was not run, as its call could have passed the cap of {cap}.",
            "{n:,} cells were not run, as their calls could have passed the cap of {cap}.",
            self.total - self.done,
            cap=f"${self._limits.dollars or 0:g}",
        )
        return [*stopped, *([left] if self.is_over_budget else [])]

    def account(self) -> str:
        """What it has used so far."""
        tally, results = self.tally, self._evaluation.results
        statuses = Counter(cell.checked for *_, cell in results.finished())
        cost = tr("cost unknown") if tally.unpriced and not tally.dollars else money(tally.dollars)
        cost = tr("over {cost}", cost=cost) if tally.unpriced and tally.dollars else cost
        return clauses(
            trn("{n:,} call", "{n:,} calls", tally.calls),
            tr("{n:,} from the cache", n=max(0, statuses.total() - self.done) + self._reused),
            trn("{n:,} error", "{n:,} errors", statuses["error"]),
            cost if tally.calls else "",
        )

    async def complete(self) -> None:
        """Raises `InputError` if the cap cannot be kept, or a file that the prompt reads has gone bad."""
        try:
            lanes = await asyncio.to_thread(self._lanes)
            async with asyncio.TaskGroup() as group:
                for cells in lanes:
                    group.create_task(self._feed(cells, group))
        except* InputError as errors:
            raise errors.exceptions[0] from None
        finally:
            if self._owns_caller:
                self._caller.close()
            self._evaluation.note(self._evaluation.bench.cache.trouble)

    def _lanes(self) -> list[Sequence[int]]:
        """The open cells of each connection, so that a slow one holds up no other."""
        matrix, evaluation = self._matrix, self._evaluation
        cells = evaluation.open_cells(self._cases, fresh=self._limits.fresh)
        cells = list(filter(evaluation.needed.is_answered, cells)) if self._only_scoring else cells
        if self._limits.dollars is not None:
            first = {matrix.place(index).column: index for index in reversed(cells)}
            calls = [matrix.call(matrix.place(index)) for index in first.values()]
            for call in (*calls, *(self._judges.call(model, "", "?") for model in evaluation.needed.judges)):
                highest_cost(call, evaluation.prices[call.model])
        names = [split_model(column.model)[0] for column in matrix.columns]
        lanes: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for index in cells:
            lanes[names[matrix.place(index).column]].append(index)
        self.total = len(cells)
        return list(lanes.values())

    async def _feed(self, cells: Sequence[int], group: asyncio.TaskGroup) -> None:
        connection = self._matrix.connection(self._matrix.columns[self._matrix.place(cells[0]).column].model)
        room = asyncio.Semaphore(self._caller.most_at_once(connection) + _MOST_BEING_SCORED)
        async for task, known in self._evaluation.tasks(self._worth_asking(cells), use_cache=not self._limits.fresh):
            await room.acquire()
            group.create_task(self._fill(task, known)).add_done_callback(lambda _: room.release())

    def _worth_asking(self, cells: Sequence[int]) -> Iterator[int]:
        """A column that is given up gets its error in every cell that lacks an answer, without more work."""
        errors: dict[int, Failure] = {}
        evaluation = self._evaluation
        for index in cells:
            place = self._matrix.place(index)
            health = self._health.get(place.column)
            if self.is_over_budget:
                return
            if health and health.fault and not evaluation.needed.is_answered(index):
                error = errors.get(place.column) or errors.setdefault(place.column, Failure(**health.fault.as_json()))
                evaluation.results.put(*place, failed_call(evaluation.needed.key(index), error))
                self._skipped += 1
            else:
                yield index

    async def _fill(self, task: Task, known: Mapping[bytes, Answer]) -> None:
        try:
            self._reused += task.key in known
            answer = await self._answer(task, known)
            rival = None
            if task.rival and not answer.error and (task.rival.key in known or not self._only_scoring):
                rival = await self._answer(task.rival, known)
            with suppress(NotYetError):  # its code has changed since it was allowed
                cell = await self._scorer.cell(task, answer, None if rival is None or rival.error else rival)
                self._evaluation.results.put(*task.place, cell)
        except BudgetSpentError:
            self.is_over_budget = True
            return
        self._filled += 1
        self._first_done_at = self._first_done_at or time.monotonic()

    async def _answer(self, task: Task, known: Mapping[bytes, Answer]) -> Answer:
        if task.key in known:
            return self._evaluation.priced(task, known[task.key])
        health, answer = self._health[task.place.column], None
        if not (task.episode or is_too_large(task.call)):
            is_shared = task.key in self._evaluation.needed.shared_keys or any(each.needs_rival for each in task.checks)
            answer = await (self._caller.shared_answer if is_shared else self._caller.answer)(
                task.call, task.key, health
            )
        if answer is None or (answer.error and answer.error.kind == "context_too_large"):
            episode = task.episode or self._matrix.episode(task.place)
            answer = await self._player.answer(episode, task.call, task.key, task.place.repeat, health)
        if not answer.error:
            self._evaluation.needed.note_answer(task, answer)
        return answer
