"""Tries versions of one prompt on one model, through the evaluation's cache and within one budget."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from workbench.agent.links import involved
from workbench.calls.budget import BudgetSpentError
from workbench.calls.bulk import Limits
from workbench.core.errors import FailureKind, InputError, ProviderError
from workbench.core.i18n import tr, trn
from workbench.core.money import money
from workbench.core.phrases import sentences
from workbench.evaluation.checks.checker import compares_columns
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.forecast import Forecast
from workbench.evaluation.job import Bench, Job
from workbench.evaluation.matrix import Matrix, Place, cases_of, needs_of
from workbench.evaluation.results import Cell
from workbench.evaluation.run import Run
from workbench.evaluation.summary import Comparison, compare
from workbench.evaluation.wording import reason_of
from workbench.project.consent import Code
from workbench.project.schema import MAIN_VARIANT, Project
from workbench.project.variants import apply_variant


class Lab:
    """Making it blocks, and raises `InputError`. It takes the job's first model, and its first variant or else that
    model's own. Close it afterwards.
    """

    def __init__(self, bench: Bench, job: Job, limits: Limits) -> None:
        entry = (job.models or job.project.columns())[0]
        self.bench, self.project, self.limits = bench, job.project, limits
        self.variant = job.variants[0] if job.variants else entry.variant_name
        self.entry = entry.model_copy(update={"variant": None})
        self.prompt = apply_variant(job.project, self.variant).model_copy(update={"variants": {}})
        self.job = replace(job, project=self.prompt, models=(self.entry,), variants=(MAIN_VARIANT,))
        self.needs = needs_of(bench, self.job)
        self.cases = cases_of(self.job, self.needs)
        self.caller = bench.caller(job, limits)
        self.varies = cache(self._varies)
        self.start = Trial(self, self.prompt)
        self.scored = [case for case in range(len(self.cases.cases)) if self.start.matrix.can_score([case])]
        if not self.scored:
            raise InputError(tr("There are no checks that pass or fail, so no prompt can be told from another."))

    def _varies(self, name: str) -> bool:
        first, *others = self.cases.cases
        return any(case.values.get(name) != first.values.get(name) for case in others)

    def unallowed_code(self) -> list[Code]:
        """Blocks."""
        return self.start.evaluation.unallowed_code()

    def begin_anew(self, limits: Limits) -> None:
        """Another run with the same trials. What was spent so far does not count towards these limits."""
        self.caller.close()
        self.limits, self.caller = limits, self.bench.caller(self.job, limits)

    def require_cases(self, count: int, least: int) -> None:
        if count < least:
            raise InputError(
                trn(
                    "There is {n} case with a check. It takes at least {least} to tell an effect from chance.",
                    "There are {n} cases with a check. It takes at least {least} to tell an effect from chance.",
                    count,
                    least=least,
                )
            )

    def most_calls(self, case: int) -> int:
        """Blocks. For one answer to the case, its judges included."""
        prompt, own = self.prompt, self.cases.cases[case]
        chain = (each for each, _ in involved(prompt, self.job.folder))
        steps = sum(each.agent.max_steps + 1 if each.agent and each.tools else 1 for each in chain)
        memory = len(own.turns) * (prompt.memory.kind in ("summary", "facts"))
        checks = self.start.matrix.task(Place(case, 0, 0)).checks
        judges = sum(each.judge_calls for each in checks if not compares_columns(each.check))
        return (len(own.turns) + 1) * steps + memory + judges

    def most_calls_of(self, cases: Iterable[int]) -> int:
        """Blocks. For the dearest of them. Only turns and checks of its own set a case apart."""
        own = self.cases.cases
        kinds = {(len(own[case].turns), *(check.type for check in own[case].checks)): case for case in cases}
        return max(map(self.most_calls, kinds.values()))

    def account(self) -> str:
        tally = self.caller.tally
        parts = [trn("{n:,} call", "{n:,} calls", tally.calls), *([money(tally.dollars)] if tally.dollars else [])]
        return " · ".join(parts)

    def progress_text(self, phase: str) -> str:
        remark = self.caller.tally.remark
        return " · ".join([phase, self.account(), *([remark.line] if remark else [])])

    def close(self) -> None:
        self.caller.close()


class Trial:
    """One version of the prompt. Making it blocks."""

    def __init__(self, lab: Lab, prompt: Project) -> None:
        self._lab, self.prompt = lab, prompt
        self.matrix = Matrix(lab.bench, replace(lab.job, project=prompt), lab.needs, lab.cases)
        self.evaluation = Evaluation(lab.bench, self.matrix)
        self._surveyed: set[int] = set()

    async def survey(self, cases: Iterable[int]) -> None:
        """Scores what the cache has. Raises `InputError` if the prompt cannot be sent."""
        if new := [case for case in cases if case not in self._surveyed]:
            await self.evaluation.survey(new)
            self._surveyed.update(new)

    def forecast(self, cases: Sequence[int]) -> Forecast:
        return self.evaluation.forecast(cases)

    async def run(self, cases: Sequence[int]) -> None:
        """Raises `BudgetSpentError`, or `ProviderError` if the model was given up or nothing could be scored."""
        await self.survey(cases)
        run = Run(self.evaluation, cases, self._lab.caller.limits, caller=self._lab.caller)
        await run.complete()
        if run.fault:
            raise run.fault
        if run.is_over_budget:
            raise BudgetSpentError

    def key(self, case: int) -> bytes:
        """Of its call, once the case has been surveyed."""
        return self.evaluation.needed.key(self.matrix.index(Place(case, 0, 0)))

    def cell(self, case: int) -> Cell | None:
        return self.evaluation.results.cells(case, 0)[0]

    def cost(self, cases: Iterable[int]) -> float:
        """Of the answers, also those from the cache."""
        return sum(cell.cost or 0 for cell in map(self.cell, cases) if cell)

    def is_done(self, case: int) -> bool:
        return None not in self.evaluation.results.cells(case, 0)

    def rate(self, case: int) -> float | None:
        """None unless it was scored."""
        score = self.evaluation.results.score(case, 0)
        return score and score.rate

    def mean(self, cases: Iterable[int]) -> float | None:
        rates = [rate for rate in map(self.rate, cases) if rate is not None]
        return sum(rates) / len(rates) if rates else None

    def against(self, earlier: "Trial", cases: Collection[int]) -> Comparison:
        """Without a verdict. Cases are known by their place among `cases`."""
        comparison = compare(None, [earlier.rate(case) for case in cases], [self.rate(case) for case in cases])
        return replace(comparison, bias=None)

    def require_scores(self, cases: Sequence[int]) -> None:
        if self.mean(cases) is None:
            cell = next(filter(None, map(self.cell, cases)), None)
            kind = cast("FailureKind", cell.error.kind) if cell and cell.error else "bad_request"
            raise ProviderError(kind, sentences(tr("Nothing could be scored."), reason_of(cell) if cell else ""))


async def trial_of(lab: Lab, prompt: Project) -> Trial:
    return await asyncio.to_thread(Trial, lab, prompt)


@dataclass(frozen=True, slots=True)
class Plan:
    """What is shown before anything is sent."""

    calls: int
    dollars: float | None
    is_most: bool = False  # fewer may do
    is_least: bool = False  # an episode makes as many as it takes

    @classmethod
    def of(cls, forecasts: Sequence[Forecast], *, is_most: bool = False) -> "Plan":
        costs = [each.dollars for each in forecasts if each.dollars is not None]
        dollars = sum(costs) if len(costs) == len(forecasts) else None
        return cls(sum(each.calls for each in forecasts), dollars, is_most, any(each.is_least for each in forecasts))

    def __str__(self) -> str:
        text = str(Forecast(0, self.calls, self.dollars, self.is_least and not self.is_most))
        return tr("up to {calls}", calls=text) if self.is_most and self.calls else text
