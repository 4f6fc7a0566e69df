"""What the views Ablate and Improve share: a plan that follows the settings and the project, and a run of it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.calls.budget import BudgetSpentError
from workbench.calls.bulk import Limits
from workbench.core.errors import InputError, PromptError, ProviderError
from workbench.core.files import file_stamp
from workbench.core.i18n import tr
from workbench.evaluation.job import Job
from workbench.project.schema import split_model
from workbench.project.variants import apply_variant
from workbench.tuning.lab import Lab
from workbench.ui.connections.dialog import edit_connections
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import GAP
from workbench.ui.tuning.basis import Basis, job_of, state_of
from workbench.ui.tuning.fields import FieldError
from workbench.ui.tuning.setup import SetupCard
from workbench.ui.widgets.controls import literal
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.notice import Link, Notice, Tone
from workbench.ui.widgets.zoom import Zoom
from workbench.ui.wording import without_options

_LEAST_PAUSE_SECONDS = 0.25  # between two reports of progress


class TuningView(QWidget):
    """A run works on the project that it began with, so the user is free to go and edit meanwhile."""

    status_changed = Signal()
    view_wanted = Signal(str)
    ended = Signal(str)  # in words, for a user who is looking elsewhere
    is_repeated = True  # whether it takes the repeats of the Test view

    def __init__(self, context: Context, document: Document, title: str, purpose: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self._context, self._document = context, document
        self._planning, self._running, self._reporting, self._tasks = (Tasks(self) for _ in range(4))
        self.setup = SetupCard(title, purpose, context.preferences.text("test/cap"))
        self.problem, self.notice, self.zoom = Notice(), Notice(), Zoom(self)
        self.is_busy = self._is_closed = False
        self._planned: tuple[Lab, Basis] | None = None  # None unless its plan is on show
        self._asked: object = None  # what the latest plan began from
        self._outside: object = None  # the connection and the prices then
        self._editors_variant: str | None = None  # when it was last taken over
        self.show_editors_variant()
        self.setFocusProxy(self.setup.variant)

    @property
    def is_working(self) -> bool:
        return self.is_busy or not (self._planning.is_idle and self._tasks.is_idle)

    def run(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self._running.cancel()

    def show_editors_variant(self) -> None:
        if not self.is_busy:
            self._editors_variant = self._document.variant
            self.setup.show_project(self._document.stored)
            self.setup.variant.setCurrentText(self._editors_variant)

    def refresh(self, *, again: bool = False) -> None:
        """It plans only while it is looked at. `again` is for a change that it cannot see, as of the cache."""
        self._asked = None if again else self._asked
        if self.is_busy or not self.isVisible():
            return
        self.setup.show_project(self._document.stored)
        job = job_of(self._document, self.setup.variant.currentText(), self.setup.entry, is_repeated=self.is_repeated)
        blocks = [(b.key, b.name, b.locked) for _, b in apply_variant(job.project, job.variants[0]).all_blocks()]
        asked = self._choices(), job.variants, job.folder, job.path, blocks, state_of(job)
        if asked != self._asked:
            self._asked, self._planned = asked, None
            self.setup.show_plan(tr("Building the requests and looking them up in the cache…"))
            self._planning.restart(self._plan(job))
        self._show_controls()

    async def shut_down(self) -> None:
        self._is_closed = True
        self.hide()
        for tasks in (self._running, self._planning, self._tasks):
            await tasks.stop()

    def showEvent(self, event: QShowEvent) -> None:
        if self._document.variant != self._editors_variant:
            self.show_editors_variant()
        self.refresh(again=not self._is_complete())
        self._look_outside()

    def _choices(self) -> object:
        """Those settings of its own that call for a new plan."""
        raise NotImplementedError

    async def _prepare(self, lab: Lab, basis: Basis) -> None:
        """Shows the plan. Raises `InputError`."""
        raise NotImplementedError

    async def _show_findings(self) -> tuple[str, tuple[int, int]]:
        """Called during a run and after it. Gives its progress, in words and as a part of a whole."""
        raise NotImplementedError

    def _show_no_figures(self) -> None:
        """For when there can be no plan."""

    def _is_complete(self) -> bool:
        """Whether the cache could add nothing."""
        return False

    def _show_controls(self) -> None:
        self.setup.fields.setEnabled(not self.is_busy)
        self.setup.run.setEnabled(self.is_busy or self._planned is not None)

    def _name_run(self, text: str) -> None:
        self.setup.run.setText(literal(f"■  {tr('Stop')}" if self.is_busy else f"▶  {text}"))
        self.setup.run.setAccessibleName(tr("Stop") if self.is_busy else text)

    def _lay_out(self, findings: QWidget, chart: QWidget) -> None:
        self._chart = chart
        panes = row(self.setup, findings, spacing=GAP)
        layout = column(self.problem, self.notice, panes, spacing=GAP)
        layout.setStretchFactor(panes, 1)
        self.setLayout(layout)
        self.setup.run.clicked.connect(lambda: self.stop() if self.is_busy else self.run())
        for signal in (self.setup.edited, self._document.changed, self._document.session_changed):
            signal.connect(self._follow_change)
        self._context.connections_changed.connect(self._look_outside)

    def _say(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        self.notice.announce(without_options(text), tone, links)

    def _follow_change(self) -> None:
        self.refresh()

    async def _plan(self, job: Job) -> None:
        self._outside = await asyncio.to_thread(self._outside_state, job.models[0].model)
        try:
            lab = await asyncio.to_thread(lambda: Lab(self._context.services.bench, job, Limits()))
            basis = await asyncio.to_thread(Basis, job, lab, is_repeated=self.is_repeated)
            await self._prepare(lab, basis)
        except InputError as error:
            self.problem.say(without_options(error.message), "warning", self._remedies(error))
            self.setup.show_plan("")
            self._show_no_figures()
        else:
            self._planned = lab, basis
            self.problem.say("")
        self._show_controls()

    def _remedies(self, error: InputError) -> list[Link]:
        if isinstance(error, FieldError):
            return []
        prompt = (tr("Edit the prompt"), self._edit_prompt)
        cases = (tr("Cases and checks"), lambda: self.view_wanted.emit("test"))
        connections = [self._connections_link()] if self._outside is None else []
        return [*connections, *([prompt] if isinstance(error, PromptError) else []), cases]

    def _connections_link(self) -> Link:
        return tr("Connections…"), lambda: self._tasks.start(edit_connections(self._context, self))

    def _edit_prompt(self) -> None:
        self._document.choose_variant(self.setup.variant.currentText())
        self.view_wanted.emit("author")

    def _outside_state(self, model: str) -> object:
        """Blocks. None if its connection is missing."""
        services = self._context.services
        with suppress(InputError):
            return services.connections.get(split_model(model)[0]), file_stamp(services.prices.path)
        return None

    async def _has_changed_outside(self, lab: Lab, basis: Basis) -> bool:
        await asyncio.to_thread(basis.look_at_files, self._document.folder)
        outside = await asyncio.to_thread(self._outside_state, lab.entry.model)
        return outside != self._outside or not basis.holds_for(self._document)

    def _look_outside(self) -> None:
        async def look() -> None:
            if not self._planned or await self._has_changed_outside(*self._planned):
                self.refresh(again=True)

        if self.isVisible() and not self.is_busy and (self._planned or self.problem.text()):
            self._tasks.start(look())

    def _begin(self, work: Callable[[], Awaitable[str]], limits: Callable[[], Limits]) -> None:
        """Only what has been planned, as nothing is sent before its cost was on show. `work` says how it ended."""
        if self.setup.isHidden():  # another pane fills the window
            self.zoom.restore()
        elif self._planned and not self.is_busy:
            self._chart.setFocus()  # the fields are about to be disabled
            self._set_busy(True)
            task = self._running.start(self._attempt(*self._planned, work, limits))
            task.add_done_callback(lambda _: self._set_busy(False))

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        if not self._is_closed:
            self.setFocusProxy(self._chart if is_busy else self.setup.variant)
            self._show_controls()
            self.refresh()
            self.status_changed.emit()

    async def _attempt(
        self, lab: Lab, basis: Basis, work: Callable[[], Awaitable[str]], limits: Callable[[], Limits]
    ) -> None:
        self._say("")
        try:
            caps = limits()
            if await self._has_changed_outside(lab, basis):
                self._asked = None
                raise InputError(tr("A file or a connection has just changed, so nothing was sent. Run again."))
            if await ask_consent(self, self._context.services.consents, await asyncio.to_thread(lab.unallowed_code)):
                lab.begin_anew(caps)
                self.ended.emit(await self._followed(lab, work))
            return
        except BudgetSpentError:
            self._say(tr("The cap was reached before the end. The next run goes on from the cache."), "warning")
        except InputError as error:
            self._say(error.message, "danger")
        except ProviderError as error:
            self._say(error.message, "danger", [self._connections_link()])
        self.ended.emit(self.notice.text())

    async def _followed(self, lab: Lab, work: Callable[[], Awaitable[str]]) -> str:
        ending = tr("Stopped: {account}")
        self._reporting.start(self._report_progress(lab))
        try:
            words = await work()
            ending = tr("Finished: {account}")
            return words
        finally:
            lab.close()
            await self._reporting.stop()
            if not self._is_closed:
                await self._show_findings()
                self.setup.show_progress(ending.format(account=lab.account()))

    async def _report_progress(self, lab: Lab) -> None:
        while True:
            began = time.monotonic()
            text, progress = await self._show_findings()
            self.setup.show_progress(lab.progress_text(text), progress)
            await asyncio.sleep(max(_LEAST_PAUSE_SECONDS, 5 * (time.monotonic() - began)))
