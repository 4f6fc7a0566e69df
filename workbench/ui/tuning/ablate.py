"""The Ablate view: what each piece of the prompt is worth, and the slim prompt that follows from it."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from workbench.calls.bulk import Limits
from workbench.core.errors import InputError, PromptError
from workbench.core.i18n import tr, trn
from workbench.evaluation import selection
from workbench.project.search import Spot
from workbench.tuning import slimming
from workbench.tuning.ablation import Ablation
from workbench.tuning.lab import Lab, Plan
from workbench.tuning.pieces import Piece
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tuning.basis import Basis
from workbench.ui.tuning.fields import CountField, FieldError
from workbench.ui.tuning.findings_pane import FindingsPane
from workbench.ui.tuning.proposal import Proposal
from workbench.ui.tuning.reports import Report, Reports
from workbench.ui.tuning.view import TuningView
from workbench.ui.widgets.controls import button, label

_CASES_TO_WEIGH = 50


class AblateView(TuningView):
    worths_changed = Signal(object)  # by the keys of the editor's blocks
    spot_wanted = Signal(object)

    def __init__(self, context: Context, document: Document) -> None:
        purpose = tr("Runs the cases without each block in turn. The block that carries the input stays in.")
        super().__init__(context, document, tr("Ablate"), purpose)
        self.reports, self.findings = Reports(document, self), FindingsPane(document, context.preferences)
        self.examples = QCheckBox(tr("Also without each example"))
        self.paragraphs = QCheckBox(tr("Also without each paragraph"))
        self.sample = CountField(tr("Sample of cases"), least=1, when_empty=tr("all"))
        self.calls = CountField(tr("Cap in calls"), least=0, when_empty=tr("as planned"))
        self.setup.add_fields([self.examples, self.paragraphs, self.sample, self.calls, self.setup.dollars])
        self.slim, self.slim_plan = button(tr("Slim"), self.run_slimming), label(role="muted", wrap=True)
        self.setup.buttons.addWidget(self.slim_plan)
        self.setup.buttons.addWidget(self.slim)
        self._report: Report | None = None  # of the present plan
        self._plan_left = self._slimming_plan = Plan(0, 0)
        self._slimming: slimming.Slimming | None = None
        self._calls_a_case = 1
        self._slimming_began = False
        self._lay_out(self.findings, self.findings.ranking)
        self.findings.ranking.piece_wanted.connect(self._go_to)
        self.findings.slim.author_wanted.connect(lambda: self.view_wanted.emit("author"))
        self.findings.in_editor.toggled.connect(self._show_reports)
        self.reports.changed.connect(self._show_reports)
        self.reports.files_changed.connect(self._look_outside)

    def run(self) -> None:
        if self._report and self._has_more_to_run():
            self._begin(partial(self._ablate, self._report.ablation), partial(self._limits, self._plan_left))

    def run_slimming(self) -> None:
        if self._report and self._slimming:
            self._begin(partial(self._slim, self._report, self._slimming), partial(self._limits, self._slimming_plan))

    async def shut_down(self) -> None:
        await super().shut_down()
        await self.reports.stop()

    def _choices(self) -> object:
        return self.examples.isChecked(), self.paragraphs.isChecked(), self.sample.text()

    def _is_complete(self) -> bool:
        return self._report is not None and self._report.is_complete

    def _has_more_to_run(self) -> bool:
        return not self._is_complete() or self._plan_left.calls > 0

    def _limits(self, plan: Plan) -> Limits:
        """Without a cap of the user's, the plan is the cap. A plan counts only the first call of an episode."""
        calls, planned = self.calls.value(), plan.calls * self._calls_a_case
        return Limits(dollars=self.setup.dollars.value(), calls=planned if calls is None else calls)

    async def _prepare(self, lab: Lab, basis: Basis) -> None:
        size = self.sample.value()
        cases = await asyncio.to_thread(selection.sample, lab.cases, lab.scored, size) if size else None
        ablation = Ablation(lab, cases, examples=self.examples.isChecked(), paragraphs=self.paragraphs.isChecked())
        try:
            await ablation.prepare()
        except InputError as error:
            if isinstance(error, PromptError) or len(ablation.cases) == len(lab.scored):
                raise
            share = tr("The sample has {n:,} of the {total:,} cases.", n=len(ablation.cases), total=len(lab.scored))
            raise FieldError(f"{share} {error.message}") from None
        self._calls_a_case = await asyncio.to_thread(lambda: max(map(lab.most_calls, ablation.cases[:_CASES_TO_WEIGH])))
        await self._take_stock(basis, ablation)

    async def _ablate(self, ablation: Ablation) -> str:
        self._slimming_began = False
        await ablation.run()
        return tr("The ablation has finished.")

    async def _slim(self, report: Report, search: slimming.Slimming) -> str:
        self._slimming_began = True
        found, whole = await search.run(), report.ablation.lab.prompt
        slim = found.prompt if found.removed else None
        await self.findings.slim.show_proposal(Proposal(report.basis, whole, slim, slimming.VARIANT, str(found)))
        self.findings.show_page("slim")
        return str(found)

    async def _show_findings(self) -> tuple[str, tuple[int, int]]:
        assert self._report
        if self._slimming_began:
            return tr("Slimming"), (self._report.ablation.lab.caller.tally.calls, self._slimming_plan.calls)
        done, total = (await self._take_stock(self._report.basis, self._report.ablation)).progress
        return tr("{done:,} of {total:,}", done=done, total=total), (done, total)

    async def _take_stock(self, basis: Basis, ablation: Ablation) -> Report:
        report = await asyncio.to_thread(Report.of, basis, ablation)
        plan = await asyncio.to_thread(ablation.plan)
        self._slimming, self._slimming_plan, about_slimming = await asyncio.to_thread(_slimming_of, report, plan)
        self._report, self._plan_left = report, plan
        scope = [
            trn("{n:,} case", "{n:,} cases", len(ablation.cases)),
            trn("{n:,} piece", "{n:,} pieces", len(report.ranked)),
            *([tr("{n} repeats", n=repeats)] if (repeats := ablation.lab.job.repeats) > 1 else []),
        ]
        price = tr("Left: {plan}", plan=plan) if report.progress[0] else str(plan)
        self.setup.show_plan(
            " · ".join(scope), price if self._has_more_to_run() else tr("Every answer is in the cache")
        )
        self.slim_plan.setText(about_slimming)
        self.reports.keep(report)
        self._show_reports()
        return report

    def _show_no_figures(self) -> None:
        self._report = self._slimming = None
        self._show_reports()

    def _show_reports(self) -> None:
        """Until an edited prompt has figures, those from before the edit stay on show."""
        report, document = self._report, self._document
        earlier = self.reports.latest(report.basis.variant) if report else None
        if report and earlier and not (report.has_figures or self.is_busy or earlier.basis.holds_for(document)):
            report = earlier
        is_stale = report is not None and report.has_figures and not report.basis.holds_for(document)
        if report is not self.findings.report or is_stale != self.findings.ranking.is_stale:
            self.findings.show_report(report, is_stale=is_stale)
        self.worths_changed.emit(self.reports.worths() if self.findings.in_editor.isChecked() else {})

    def _show_controls(self) -> None:
        super()._show_controls()
        is_ready = self._planned is not None and not self.is_busy
        self.slim.setEnabled(is_ready and self._slimming is not None)
        self.slim_plan.setVisible(is_ready and bool(self.slim_plan.text()))
        if is_ready and not self._has_more_to_run():
            self.setup.run.setEnabled(False)
        self._name_run(
            tr("Resume") if self._report and self._report.has_figures and self._has_more_to_run() else tr("Ablate")
        )

    def _go_to(self, piece: Piece) -> None:
        report, document = self.findings.report, self._document
        assert report
        document.choose_variant(report.basis.variant)
        if document.project.find(piece.key) is None:
            return self._say(tr("That block is no longer in the prompt."))
        if not report.basis.holds_for(document):  # its paragraphs and examples may have moved
            return self.spot_wanted.emit(Spot(piece.key, 0, 0))
        cell = (piece.number, 0) if piece.kind == "example" else None
        return self.spot_wanted.emit(Spot(piece.key, *piece.span, cell))


def _slimming_of(report: Report, left: Plan) -> tuple[slimming.Slimming | None, Plan, str]:
    """Blocks. Also says what it would take, or why it cannot be done."""
    if not report.is_complete:
        return None, Plan(0, 0), ""
    try:
        search = slimming.Slimming(report.ablation)
    except InputError as error:
        return None, Plan(0, 0), error.message
    plan = search.plan()
    if left.calls and not plan.calls:  # the cache keeps no errors, so those cases are asked again
        plan = replace(left, is_most=True)
    return search, plan, tr("Slim tests the shortest prompt that is not measurably worse: {plan}.", plan=plan)
