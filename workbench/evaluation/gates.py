"""Whether an evaluation is good enough, for CI."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import labelled, listed
from workbench.evaluation.baseline import Baseline
from workbench.evaluation.matrix import Matrix
from workbench.evaluation.results import Results
from workbench.evaluation.statistics import LEVEL, mcnemar
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import percent

_MOST_NAMED = 10
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Gates:
    """Without any, every failed cell counts. Must-pass cases always do."""

    least_rate: float | None = None
    fail_if_worse: bool = False
    most_broken: int | None = None

    @property
    def compare(self) -> bool:
        return self.fail_if_worse or self.most_broken is not None

    @property
    def are_set(self) -> bool:
        return self.compare or self.least_rate is not None

    def check_usable(self, matrix: Matrix, cases: Sequence[int], saved: Baseline | None) -> None:
        """Refuses a gate that has nothing to measure, or would measure it unfairly."""
        chosen = [matrix.cases.cases[index] for index in cases]
        needs_scores = self.least_rate is not None or self.most_broken is not None
        if (needs_scores and not matrix.can_score(cases)) or (self.fail_if_worse and not any(matrix.checks(cases))):
            raise InputError(tr("There are no checks that pass or fail, so there is nothing for a gate to measure."))
        if self.compare and saved is None and len(matrix.columns) == 1:
            raise InputError(tr("There is one column and nothing to compare it with. Give --baseline FILE."))
        if saved and not any(case.id in column.scores for column in saved.columns for case in chosen):
            raise InputError(tr("None of the cases is in {name}. Was it saved for another project?", name=saved.title))
        if saved and self.compare:
            for repeats in {saved.counterpart(column).repeats for column in matrix.columns} - {0, matrix.job.repeats}:
                message = tr("{name} was saved with --repeat {n}. Give the same, or the comparison would be unfair.")
                raise InputError(message.format(name=saved.title, n=repeats))

    def notes(self, cases: int) -> Iterator[str]:
        if self.fail_if_worse and mcnemar(0, cases) > LEVEL:
            yield tr("With so few cases no verdict can be “worse”, so --fail-if-worse cannot fail. --max-broken can.")

    def breaches(self, results: Results, summary: Summary) -> Iterator[str]:
        for index, (column, each) in enumerate(zip(results.columns, summary.columns, strict=True)):
            for breach in (*self._of_figures(summary, index), *_of_must_pass(results, index)):
                yield labelled(column.title, breach)
            if not self.are_set and (failed := each.counts["failed"]):
                yield labelled(column.title, trn("{n:,} cell failed.", "{n:,} cells failed.", failed))

    def _of_figures(self, summary: Summary, index: int) -> Iterator[str]:
        column = summary.columns[index]
        comparison, rate, least = column.comparison, column.rate, self.least_rate
        if least is not None and rate is None:
            yield tr("nothing was scored, so there is no pass rate.")
        elif least is not None and rate is not None and rate < least - _ROUNDING:
            yield tr("the pass rate of {rate} is below {least:g}%.", rate=percent(rate), least=least * 100)
        if not (comparison and self.compare):
            return
        if comparison.bias or not (comparison.pairs or column.preference):
            yield tr("too few cases were scored on both sides to compare it with its baseline.")
        if self.fail_if_worse and "worse" in (comparison.verdict, column.preference and column.preference.verdict):
            yield tr("it is worse than its baseline.")
        if self.most_broken is not None and (broken := len(comparison.broken)) > self.most_broken:
            yield trn(
                "{n:,} case broke; the most is {most}.",
                "{n:,} cases broke; the most is {most}.",
                broken,
                most=self.most_broken,
            )


def unmet_must_pass(results: Results, column: int) -> list[int]:
    """Those that were run, and did not pass every time."""
    return [
        index
        for index, case in enumerate(results.cases.cases)
        if case.must_pass
        and any(cell and results.status(index, cell) != "passed" for cell in results.cells(index, column))
    ]


def _of_must_pass(results: Results, column: int) -> Iterator[str]:
    if unmet := unmet_must_pass(results, column):
        named = listed((f"#{index + 1}" for index in unmet), _MOST_NAMED)
        yield trn(
            "{n:,} must-pass case did not pass: {cases}.",
            "{n:,} must-pass cases did not pass: {cases}.",
            len(unmet),
            cases=named,
        )
