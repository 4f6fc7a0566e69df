"""Starts runs: all cases or some, here or as a batch."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from workbench.calls.bulk import Limits
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import parse_number
from workbench.core.phrases import sentences
from workbench.evaluation import selection
from workbench.evaluation.batch import take_batch, write_batch
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.forecast import Forecast
from workbench.evaluation.reports.files import check_output_path
from workbench.evaluation.run import Run
from workbench.project.schema import MOST_REPEATS
from workbench.ui.connections.dialog import edit_connections
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import ask, ask_until_valid, choose_files, choose_new_file
from workbench.ui.widgets.notice import Link

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView

Choose = Callable[[Evaluation], list[int] | None]  # blocks; None is all cases
_CAP = "test/cap"
_USUAL_REPEATS = (1, 3, 5, 10)


def _all(_: Evaluation) -> None:
    return None


def _count(text: str, most: int) -> int:
    if not (text.isdecimal() and 0 < int(text[:9]) <= most):
        raise InputError(tr("Give a whole number from 1 to {most:,}.", most=most))
    return int(text)


class RunCommands:
    def __init__(self, context: Context, document: Document, live: LiveEvaluation, view: "TestView") -> None:
        self._context, self._document, self._live, self._view = context, document, live, view
        self.tasks = Tasks(view)
        self.is_busy = False

    @property
    def cap(self) -> float | None:
        with suppress(InputError):
            return parse_number(self._context.preferences.text(_CAP))
        return None

    def fill_menu(self, menu: QMenu) -> None:
        live, start, repeats = self._live, self._view.start, self._document.session.repeats
        can_run = live.evaluation is not None and not self.is_busy
        add_item(
            menu,
            tr("Run the selected cases"),
            self.run_selected,
            enabled=can_run and bool(self._view.cases.table.chosen()),
        )
        add_item(menu, tr("Run the failing cases"), self.run_failing, enabled=can_run)
        tagged = menu.addMenu(tr("Run the cases tagged"))
        for tag in selection.all_tags(live.cases)[:50]:
            add_item(tagged, tag, partial(self._run_tagged, tag))
        tagged.setEnabled(can_run and not tagged.isEmpty())
        add_item(menu, tr("Run a sample…"), lambda: start(self._run_sample()), enabled=can_run)
        add_item(menu, tr("Ask everything again"), partial(self.run, fresh=True), enabled=can_run)
        menu.addSeparator()
        repeating = menu.addMenu(tr("Repeats: {n}", n=repeats))
        for count in sorted({*_USUAL_REPEATS, repeats}):
            add_item(repeating, str(count), partial(self._document.set_view, repeats=count), checked=count == repeats)
        add_item(repeating, tr("Other…"), lambda: start(self._ask_repeats()))
        cap = tr("none") if self.cap is None else f"${self.cap:g}"
        add_item(menu, tr("Cap on spending: {cap}…", cap=cap), lambda: start(self._ask_cap()))
        menu.addSeparator()
        add_item(menu, tr("Write a batch file…"), lambda: start(self._write_batch()), enabled=can_run)
        add_item(menu, tr("Score a batch's output…"), lambda: self._begin(self._read_batch), enabled=can_run)
        add_item(menu, tr("Empty the cache…"), lambda: start(self._empty_cache()), enabled=not self.is_busy)

    def run_all(self) -> None:
        self.run(announced=self._live.forecast if self._view.isVisible() else None)

    def run_failing(self) -> None:
        self.run(selection.failing)

    def run_selected(self) -> None:
        """Without a selection, all."""
        self._view.cases.table.stop_editing()
        chosen = self._view.cases.table.chosen()
        self.run(
            lambda evaluation: [case for case in chosen if case < len(evaluation.results.cases.cases)]
        ) if chosen else self.run_all()

    def run(self, choose: Choose = _all, *, fresh: bool = False, announced: Forecast | None = None) -> None:
        """It asks first, unless the calls are free or the user has just seen what they cost."""
        self._begin(partial(self._run, choose, fresh, announced))

    def stop(self) -> None:
        self.tasks.cancel()

    def _begin(self, work: Callable[[Evaluation], Awaitable[None]]) -> None:
        async def with_evaluation() -> None:
            self._view.say("")
            if evaluation := await self._live.current():
                await work(evaluation)

        if not self.is_busy:
            self._view.cases.table.stop_editing()
            self._set_busy(True)
            task = self.tasks.start(self._view.reporting(with_evaluation))
            task.add_done_callback(lambda _: self._set_busy(False))

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self._view.status_changed.emit()

    def _run_tagged(self, tag: str) -> None:
        self.run(lambda evaluation: selection.tagged(evaluation.results.cases, [tag]))

    async def _run(self, choose: Choose, fresh: bool, announced: Forecast | None, evaluation: Evaluation) -> None:
        cases = await asyncio.to_thread(choose, evaluation)
        forecast = await asyncio.to_thread(evaluation.forecast, cases, fresh=fresh)
        if cases == []:
            return self._view.say(tr("There are no such cases."))
        if not forecast.cells:
            again = (tr("Ask again"), partial(self.run, lambda _: cases, fresh=True))
            return self._view.say(tr("These cases have their answers, and nothing has changed since."), links=[again])
        if (forecast == announced or await self._confirm(forecast)) and await self._may_run_code(evaluation):
            if choose is selection.failing:
                self._live.run_on_failures.add(await asyncio.to_thread(lambda: evaluation.matrix.version))
            await self._carry_out(evaluation, Run(evaluation, cases, Limits(dollars=self.cap, fresh=fresh)))
        return None

    async def _confirm(self, forecast: Forecast) -> bool:
        if forecast.dollars == 0:
            return True
        cap = (
            tr("There is no cap on spending.")
            if self.cap is None
            else tr("Spending is capped at ${cap:g}.", cap=self.cap)
        )
        return await ask(self._view, tr("Make {calls}?", calls=forecast), cap, [tr("Cancel"), tr("Run")]) == 1

    async def _may_run_code(self, evaluation: Evaluation) -> bool:
        codes = await asyncio.to_thread(evaluation.unallowed_code)
        return await ask_consent(self._view, self._context.services.consents, codes)

    async def _carry_out(self, evaluation: Evaluation, run: Run) -> None:
        ending = tr("Stopped: {account}")
        try:
            await self._live.carry_out(evaluation, run)
            ending = ending if run.is_over_budget else tr("Finished: {account}")
        finally:
            self._view.say("")
            self._view.show_account(ending.format(account=run.account()) if run.total else "")
        links: list[Link] = [
            (tr("Connections…"), lambda: self._view.start(edit_connections(self._context, self._view)))
        ]
        if run.is_over_budget:
            links = [(tr("Change the cap…"), lambda: self._view.start(self._ask_cap()))]
        if faults := run.faults():
            self._view.say("\n".join(faults), "warning", links)

    async def _run_sample(self) -> None:
        def run(text: str) -> None:
            size = _count(text, total)
            self.run(lambda each: selection.sample(each.results.cases, range(len(each.results.cases.cases)), size))

        total = len(self._live.cases.cases)
        question = tr("How many cases? The sample is the same each time.")
        await ask_until_valid(self._view, tr("Run a sample"), question, str(min(20, total)), run)

    async def _ask_repeats(self) -> None:
        def take(text: str) -> None:
            self._document.set_view(repeats=_count(text, MOST_REPEATS))

        question, usual = tr("How many times is each case asked?"), self._document.session.repeats
        await ask_until_valid(self._view, tr("Repeats"), question, str(usual), take)

    async def _ask_cap(self) -> None:
        question = tr("The most that one run may spend, in US dollars. Leave it empty for no cap.")
        old = self._context.preferences.text(_CAP)
        await ask_until_valid(self._view, tr("Cap on spending"), question, old, self._set_cap)

    def _set_cap(self, text: str) -> None:
        with suppress(InputError):
            if not text or parse_number(text.removeprefix("$")) >= 0:
                return self._context.preferences.set(_CAP, text.removeprefix("$"))
        raise InputError(tr("Write an amount like 2.50, or nothing."))

    async def _write_batch(self) -> None:
        suggestion = self._document.picking_folder / "batch.jsonl"
        path = await choose_new_file(self._view, tr("Write a batch file"), suggestion, "JSON Lines (*.jsonl)")
        if path and (evaluation := await self._live.current()):
            await asyncio.to_thread(check_output_path, path, evaluation.matrix.job)
            written = await asyncio.to_thread(write_batch, evaluation, None, path, fresh=False)
            lines = (
                trn("{name} holds {n:,} call.", "{name} holds {n:,} calls.", n, name=name)
                for name, n in written.items()
            )
            self._view.say(sentences(*lines))

    async def _read_batch(self, _: Evaluation) -> None:
        folder, live = self._document.picking_folder, self._live
        paths = await choose_files(
            self._view, tr("Score a batch's output"), folder, "JSON Lines (*.jsonl);;(*)", several=True
        )
        if not (paths and (evaluation := await live.current())):
            return
        try:
            taken = await take_batch(evaluation, paths)
            live.errors |= taken.errors
        finally:
            live.refresh(again=True)  # the lines before a bad one are in the cache
        self._view.say(str(taken))

    async def _empty_cache(self) -> None:
        text = tr("The test answers of all projects are removed from this machine, and would have to be asked again.")
        if await ask(self._view, tr("Empty the cache?"), text, [tr("Empty it"), tr("Cancel")]) == 0:
            await asyncio.to_thread(self._context.services.cache.clear)
            self._live.refresh(again=True)
