"""Keeps the evaluation current. What it shows follows from the project and the cache alone, so it is never stale."""

import asyncio
import time
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.cases.case import CaseSet
from workbench.cases.load import unread_cases
from workbench.core.errors import InputError
from workbench.core.files import file_stamp
from workbench.core.i18n import tr
from workbench.evaluation.baseline import Baseline
from workbench.evaluation.evaluation import Evaluation, rulings_by_answer
from workbench.evaluation.forecast import Forecast
from workbench.evaluation.job import Job, model_setups
from workbench.evaluation.matrix import Matrix, Needs, cases_of, needs_of
from workbench.evaluation.results import Cell, Results
from workbench.evaluation.run import Run
from workbench.evaluation.summary import Summary, summarise
from workbench.project.named_files import named_files
from workbench.project.schema import MAIN_VARIANT, split_model
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks

_WATCH_MS = 1500
_PATIENCE_SECONDS = 0.3  # a quicker survey replaces the old results at once, without a blank table between
_LEAST_PAUSE_SECONDS = 0.4  # between two summaries


class LiveEvaluation(QObject):
    changed = Signal()

    def __init__(self, context: Context, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._services, self._document = context.services, document
        self.left_out: set[tuple[str, str]] = set()  # "variant" or "model", and its name
        self.against: Baseline | int | None = None
        self.cases, self.needs = unread_cases(document.stored), Needs((), ())
        self.cases_source = document.stored.cases  # what `cases` were read from
        self.evaluation: Evaluation | None = None
        self.summary: Summary | None = None
        self.forecast: Forecast | None = None  # None until the survey has ended
        self.run: Run | None = None
        self.problem = self.baseline_problem = ""
        self.run_on_failures: set[str] = set()  # versions that get no verdict until all their cases have been run
        self.errors: dict[bytes, Cell] = {}
        self._surveys, self._summaries, self._looks = Tasks(self), Tasks(self), Tasks(self)
        self._survey: asyncio.Task[None] | None = None
        self._surveyed: object = None  # what the latest survey began from
        self._outside: object = None  # the state of files and connections then
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(lambda: self._looks.restart(self._look_outside(connections=False)))
        document.changed.connect(self.refresh)
        document.session_changed.connect(self._follow_session)
        context.connections_changed.connect(self._look_at_connections)

    @property
    def results(self) -> Results | None:
        return self.evaluation.results if self.evaluation else None

    @property
    def is_surveying(self) -> bool:
        return self._survey is not None and not self._survey.done()

    @property
    def is_working(self) -> bool:
        return self.is_surveying or not self._summaries.is_idle

    def choices(self, kind: str) -> list[str]:
        stored = self._document.stored
        return [MAIN_VARIANT, *stored.variants] if kind == "variant" else list(model_setups(stored.columns()))

    def chosen(self, kind: str) -> list[str]:
        return [name for name in self.choices(kind) if (kind, name) not in self.left_out] or self.choices(kind)

    def toggle(self, kind: str, name: str) -> None:
        self.left_out ^= {(kind, name)}
        self.refresh()

    def job(self) -> Job:
        document, setups = self._document, model_setups(self._document.stored.columns())
        models = [setups[name] for name in self.chosen("model")]
        return Job(
            document.stored, document.folder, document.path, models, self.chosen("variant"), document.session.repeats
        )

    def set_watched(self, is_watched: bool) -> None:
        """It works only while it is looked at."""
        self._watch.start() if is_watched else self._watch.stop()
        self.refresh()

    def refresh(self, *, again: bool = False) -> None:
        """`again` is for a change that it cannot see, such as one of the cache."""
        self._surveyed = None if again else self._surveyed
        if self._watch.isActive():
            self._begin_survey()

    async def current(self) -> Evaluation | None:
        """Waits until it has caught up. None if there is a problem."""
        await self._look_outside(connections=True)
        self._begin_survey()
        while self._survey and not self._survey.done():
            await asyncio.wait([self._survey])
        return self.evaluation

    def compare_with(self, against: Baseline | int | None) -> None:
        self.against = against
        if not self.run:
            self._summaries.restart(self._summarise())

    async def carry_out(self, evaluation: Evaluation, run: Run) -> None:
        """Edits wait until it is over, as it works on the project that it began with."""
        if evaluation is not await self.current():
            raise InputError(tr("The project or one of its files has just changed, so nothing was sent. Run again."))
        self.run = run
        self.changed.emit()
        self._summaries.restart(self._summarise_while_working())
        try:
            await run.complete()
        finally:
            self.run = None
            self._summaries.restart(self._summarise())
            self.refresh()

    async def stop(self) -> None:
        self._watch.stop()
        for tasks in (self._looks, self._surveys, self._summaries):
            await tasks.stop()

    def _begin_survey(self) -> None:
        job = self.job()
        start = (id(job.project), job.folder, job.path, job.repeats, frozenset(self.left_out))
        if not self.run and start != self._surveyed:
            self._surveyed, self._job = start, job  # holding the project keeps its id from being used again
            self.forecast = None
            self._surveys.cancel()
            self._survey = self._surveys.start(self._make(job))
            if self.evaluation is None and not self.problem:
                self.changed.emit()

    async def _make(self, job: Job) -> None:
        bench, old = await asyncio.to_thread(lambda: self._services.bench), self.evaluation
        needs, cases, showing = self.needs, CaseSet(), None
        try:
            self._outside = await asyncio.to_thread(self._outside_state, job, connections=True)
            needs = await asyncio.to_thread(needs_of, bench, job)
            cases = await asyncio.to_thread(cases_of, job, needs)
            if not cases.cases:
                return self._show_end(needs, cases, "")
            evaluation = Evaluation(bench, await asyncio.to_thread(Matrix, bench, job, needs, cases))
            errors = await asyncio.to_thread(self._errors_to_keep, old, evaluation)
            loop = asyncio.get_running_loop()
            showing = loop.call_later(_PATIENCE_SECONDS, self._show_unfinished, needs, cases, evaluation)
            await evaluation.survey(errors=errors)
            summary, forecast = await self._latest_figures(evaluation)
        except InputError as error:
            return self._show_end(needs, cases if cases.cases else unread_cases(job.project), error.message)
        finally:
            if showing:
                showing.cancel()
        return self._show_end(needs, cases, "", (evaluation, summary, forecast))

    def _show_end(
        self, needs: Needs, cases: CaseSet, problem: str, found: tuple[Evaluation, Summary, Forecast] | None = None
    ) -> None:
        self._show(needs, cases, found[0] if found else None, problem)
        self.summary, self.forecast = found[1:] if found else (None, None)
        self._summaries.cancel()
        self._survey = None
        self.changed.emit()

    def _errors_to_keep(self, old: Evaluation | None, new: Evaluation) -> dict[bytes, Cell]:
        known = self.errors | (old.errors() if old else {})
        is_alike = old is None or old.results.checks_digest == new.results.checks_digest
        self.errors = {key: cell for key, cell in known.items() if cell.error or is_alike}
        return self.errors

    def _show(self, needs: Needs, cases: CaseSet, evaluation: Evaluation | None, problem: str) -> None:
        titles = [[column.title for column in each.results.columns] for each in (self.evaluation, evaluation) if each]
        if isinstance(self.against, int) and titles[:1] != titles[1:]:
            self.against = None
        self.needs, self.cases, self.evaluation, self.problem, self.summary = needs, cases, evaluation, problem, None
        self.cases_source = self._job.project.cases

    def _show_unfinished(self, needs: Needs, cases: CaseSet, evaluation: Evaluation) -> None:
        self._show(needs, cases, evaluation, "")
        self.changed.emit()

    async def _latest_figures(self, evaluation: Evaluation) -> tuple[Summary, Forecast]:
        """A ruling or a new baseline starts no summary of its own while a survey is at work."""
        while True:
            against, session = self.against, self._document.session
            figures = await asyncio.to_thread(self._figures, evaluation)
            if against is self.against and session is self._document.session:
                return figures

    def _figures(self, evaluation: Evaluation) -> tuple[Summary, Forecast]:
        self.baseline_problem, against = "", None
        try:
            against = self._baseline(evaluation)
        except InputError as error:
            self.baseline_problem = error.message
        forecast = evaluation.forecast()
        is_biased = bool(forecast.cells and self.run_on_failures) and evaluation.matrix.version in self.run_on_failures
        summary = self._summary_of(evaluation.results, against, only_failures=is_biased)
        if all(column.cases for column in summary.columns):
            with suppress(InputError):  # only a later comparison would miss it
                evaluation.bench.earlier.keep(evaluation, is_new_run=False)
        return summary, forecast

    def _baseline(self, evaluation: Evaluation) -> Baseline | int | None:
        """A lone column is compared with the version before it, as that tells whether the edit helped."""
        earlier, columns = evaluation.bench.earlier, len(evaluation.results.columns)
        if isinstance(self.against, Baseline) or (self.against is not None and self.against < columns):
            return self.against
        if pinned := self._document.session.pinned:
            return earlier.pinned(pinned)
        return entry.read() if columns == 1 and (entry := earlier.before(evaluation)) else None

    def _summary_of(self, results: Results, against: Baseline | int | None, *, only_failures: bool = False) -> Summary:
        results.rulings = rulings_by_answer(self._document.session.overruled)
        return summarise(results, against, only_failures=only_failures)

    async def _summarise(self) -> None:
        if (evaluation := self.evaluation) and not self.is_surveying:
            self.summary, self.forecast = await asyncio.to_thread(self._figures, evaluation)
        self.changed.emit()

    async def _summarise_while_working(self) -> None:
        while evaluation := self.evaluation:
            began = time.monotonic()
            self.summary = await asyncio.to_thread(self._summary_of, evaluation.results, None)
            self.changed.emit()
            await asyncio.sleep(max(_LEAST_PAUSE_SECONDS, 10 * (time.monotonic() - began)))

    def _follow_session(self) -> None:
        self.refresh()
        session = self._document.session
        if self.results and self.results.rulings != (rulings := rulings_by_answer(session.overruled)):
            self.results.rulings = rulings
            if not self.run:
                self._summaries.restart(self._summarise())

    def _look_at_connections(self) -> None:
        if self._watch.isActive():
            self._looks.restart(self._look_outside(connections=True))

    async def _look_outside(self, *, connections: bool) -> None:
        if not (self.run or self.is_surveying) and isinstance(known := self._outside, tuple):
            files, found = await asyncio.to_thread(self._outside_state, self.job(), connections=connections)
            if known is self._outside and (files != known[0] or (connections and found != known[1])):
                self.refresh(again=True)

    def _outside_state(self, job: Job, *, connections: bool) -> tuple[object, object]:
        """The connections are asked for only when they may have changed, as that reads the keyring."""
        paths = [self._services.prices.path]
        found = []
        with suppress(InputError):
            paths += (job.folder / name for name in sorted(named_files(job.project, job.folder)))
            for entry in job.models if connections else ():
                found.append(self._services.connections.get(split_model(entry.model)[0]))
        return [file_stamp(path) for path in paths], found
