"""What `workbench eval` does, once its options are read."""

import asyncio
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.app.services import Services
from workbench.calls.bulk import Limits
from workbench.cases.case import CaseSet
from workbench.cases.coverage import expected_column
from workbench.cli.output import (
    CALL_FAILED,
    CHECK_FAILED,
    INTERRUPTED,
    print_json,
    say,
    say_error,
    say_notes,
    warn,
    write,
)
from workbench.cli.progress import with_progress
from workbench.cli.work.trust import refuse_unallowed
from workbench.core.errors import FileError, InputError
from workbench.core.files import write_atomically
from workbench.core.i18n import tr, trn
from workbench.core.phrases import labelled
from workbench.core.suggest import did_you_mean
from workbench.evaluation import selection
from workbench.evaluation.baseline import Baseline, baseline_of, read_baseline
from workbench.evaluation.batch import take_batch, write_batch
from workbench.evaluation.earlier import EarlierRuns
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.gates import Gates
from workbench.evaluation.job import Job
from workbench.evaluation.matrix import Matrix, Needs, cases_of, needs_of
from workbench.evaluation.reports.data import json_report
from workbench.evaluation.reports.files import check_output_path, check_report_path, write_report
from workbench.evaluation.reports.prose import terminal_report
from workbench.evaluation.run import Run
from workbench.evaluation.summary import Summary, summarise

_LINES_IN_A_LOG = 10


@dataclass(frozen=True, slots=True)
class Choice:
    tags: Sequence[str]
    names: Sequence[str]
    failing: bool
    sample: int | None

    def of(self, cases: CaseSet, earlier: EarlierRuns, owner: str) -> list[int]:
        """Each option narrows what the others leave."""
        chosen = set(selection.tagged(cases, self.tags) if self.tags else range(len(cases.cases)))
        if self.names:
            chosen.intersection_update(selection.named(cases, self.names))
        if not chosen:
            raise InputError(tr("No case fits both --tag and --case."))
        if self.failing:
            if not (entries := earlier.entries(owner)):
                raise InputError(tr("--failing needs an earlier run of this project, and this machine has none."))
            failed = entries[0].read().failing()
            if not (chosen := {index for index in chosen if cases.cases[index].id in failed}):
                raise InputError(tr("None of the cases failed in {run}.", run=entries[0].title))
        return selection.sample(cases, list(chosen), self.sample) if self.sample else sorted(chosen)


@dataclass(frozen=True, slots=True)
class Outputs:
    reports: Sequence[Path]
    baseline: Path | None
    batch: Path | None
    only_forecast: bool
    as_json: bool


@dataclass(frozen=True, slots=True)
class Evaluating:
    job: Job
    choice: Choice
    limits: Limits
    gates: Gates
    outputs: Outputs
    baseline: Path | None
    batches: Sequence[Path]

    async def carry_out(self, services: Services) -> int:
        self._check_paths()
        saved = read_baseline(self.baseline) if self.baseline else None
        needs = needs_of(services.bench, self.job)
        evaluation = Evaluation(services.bench, Matrix(services.bench, self.job, needs, cases_of(self.job, needs)))
        cases = self.choice.of(evaluation.results.cases, services.bench.earlier, self.job.owner)
        self.gates.check_usable(evaluation.matrix, cases, saved)
        if self.outputs.baseline and not evaluation.matrix.can_score(cases):
            raise InputError(tr("There are no checks that pass or fail, so there are no scores for a baseline."))
        self._add_notes(evaluation, needs, cases)
        if not (self.outputs.only_forecast or self.outputs.batch):
            refuse_unallowed(evaluation.unallowed_code())
            evaluation.hold_requests()
        await evaluation.survey(cases, use_cache=not self.limits.fresh)
        if self.batches:
            taken = await take_batch(evaluation, self.batches)
            say(str(taken))
            await evaluation.survey(cases, errors=taken.errors)
        say_notes(*evaluation.results.notes)
        if self.outputs.batch:
            return self._write_batch(evaluation, cases, self.outputs.batch)
        if self.outputs.only_forecast:
            return self._print_forecast(evaluation, cases)
        if not self.batches:
            say(_plan(evaluation, cases, fresh=self.limits.fresh))
        noted = len(evaluation.results.notes)
        run = Run(evaluation, cases, self.limits, only_scoring=bool(self.batches))
        try:
            was_stopped = not await _followed(run)
        except InputError as error:
            if not run.tally.calls:
                raise
            was_stopped = False  # "bad input" would say that nothing was sent, and lose the report
            evaluation.results.notes.append(error.message)
        say_notes(*evaluation.results.notes[noted:])
        return self._conclude(evaluation, cases, run, saved, was_stopped=was_stopped)

    def _check_paths(self) -> None:
        outputs = self.outputs
        for path in outputs.reports:
            check_report_path(path, self.job, [*self.batches, *filter(None, [self.baseline, outputs.baseline])])
        for path in filter(None, (outputs.baseline, outputs.batch)):
            check_output_path(path, self.job, self.batches)

    def _add_notes(self, evaluation: Evaluation, needs: Needs, chosen: list[int]) -> None:
        cases = evaluation.results.cases
        for note in self.gates.notes(len(chosen)):
            evaluation.note(note)
        for name in (name for name in self.job.given if name not in needs.names):
            unused = tr("The prompt does not use the variable “{name}”.", name=name)
            evaluation.note(unused + did_you_mean(name, needs.names))
        if not evaluation.matrix.has_checks and (column := expected_column(cases, needs.prompt)):
            check = f'"checks": [{{"type": "equals", "value": "{{{{ {column} }}}}"}}]'
            evaluation.note(
                tr("“{name}” looks like the right answer. To check it, add {check}", name=column, check=check)
            )
        if self.choice.failing:
            evaluation.note(tr("Only cases that had failed are run, so this says nothing about what may have broken."))

    def _write_batch(self, evaluation: Evaluation, cases: list[int], path: Path) -> int:
        written = write_batch(evaluation, cases, path, fresh=self.limits.fresh)
        if self.outputs.as_json:
            print_json({"files": [{"path": str(name), "calls": calls} for name, calls in written.items()]})
        else:
            for name, calls in written.items():
                write(trn("{name}: {n:,} call\n", "{name}: {n:,} calls\n", calls, name=name))
        return 0

    def _print_forecast(self, evaluation: Evaluation, cases: list[int]) -> int:
        if self.outputs.as_json:
            forecast = evaluation.forecast(cases, fresh=self.limits.fresh)
            print_json({"calls": forecast.calls, "cost": forecast.dollars})
        else:
            write(_plan(evaluation, cases, fresh=self.limits.fresh) + "\n")
        return 0

    def _conclude(
        self, evaluation: Evaluation, cases: list[int], run: Run, saved: Baseline | None, *, was_stopped: bool
    ) -> int:
        results = evaluation.results
        summary = summarise(results, saved, only_failures=self.choice.failing)
        faults = run.faults()
        missing = len(cases) * len(results.columns) * results.repeats - summary.counts.total()
        if missing and not run.is_over_budget:
            faults.append(trn("{n:,} cell has no answer.", "{n:,} cells have no answer.", missing))
        breaches = list(self.gates.breaches(results, summary))
        results.notes += (*faults, *breaches)
        is_whole = not (missing or summary.counts["error"])
        # What can still fail comes before the output, so that --json gives one value.
        is_written = self._save(evaluation, summary, is_whole=is_whole, is_gated=self.gates.are_set and bool(breaches))
        ending = tr("Stopped: {account}") if was_stopped else tr("Finished: {account}")
        say(ending.format(account=run.account()) + "\n")
        if self.outputs.as_json:
            sys.stdout.writelines(json_report(results, summary))
            sys.stdout.flush()
        else:
            write("".join(terminal_report(results, summary)))
        for line in (*faults, *breaches):
            say(line)
        if was_stopped:
            return INTERRUPTED
        return CALL_FAILED if not (is_whole and is_written) else CHECK_FAILED if breaches else 0

    def _save(self, evaluation: Evaluation, summary: Summary, *, is_whole: bool, is_gated: bool) -> bool:
        try:
            evaluation.bench.earlier.keep(evaluation)
        except InputError as error:
            warn(error.message)
        try:
            for path in self.outputs.reports:
                write_report(path, evaluation.results, summary)
            if target := self.outputs.baseline:
                baseline = baseline_of(evaluation.results) if is_whole else None
                if baseline is None:
                    raise FileError(tr("{name} was not saved, as not every cell was scored.", name=target))
                if is_gated and self.baseline and target.resolve() == self.baseline.resolve():
                    # Or trying the job again would turn it green.
                    say(tr("{name} was not replaced, as a gate failed.", name=target))
                else:
                    write_atomically(target, baseline.as_bytes())
        except FileError as error:
            say_error(error.message)
            return False
        return True


def _plan(evaluation: Evaluation, cases: list[int], *, fresh: bool) -> str:
    results = evaluation.results
    sizes = [
        trn("{n:,} case", "{n:,} cases", len(cases)),
        trn("{n:,} column", "{n:,} columns", len(results.columns)),
        *([tr("{n:,} repeats", n=results.repeats)] if results.repeats > 1 else []),
    ]
    return labelled(" × ".join(sizes), str(evaluation.forecast(cases, fresh=fresh)))


async def _followed(run: Run) -> bool:
    """False after Ctrl+C, when what has finished is still reported."""
    has_waited = False

    def status() -> tuple[str, object]:
        nonlocal has_waited
        has_waited = has_waited or bool(run.tally.remark)
        return run.progress_text(), (run.done * _LINES_IN_A_LOG // (run.total or 1), has_waited)

    try:
        await with_progress(run.complete(), status)
    except asyncio.CancelledError:
        return False
    return True
