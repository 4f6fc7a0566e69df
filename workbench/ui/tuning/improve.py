"""The Improve view: a search for a better prompt, and its verdict on held-out cases."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu

from workbench.calls.bulk import Limits
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.tuning.lab import Lab
from workbench.tuning.optimiser import USUAL_MOST_EXAMPLES, VARIANT, Optimiser, Settings
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import PADDING
from workbench.ui.tuning.basis import Basis
from workbench.ui.tuning.fields import Choices, CountField
from workbench.ui.tuning.proposal import Proposal, ProposalPane
from workbench.ui.tuning.search_chart import SearchChart
from workbench.ui.tuning.view import TuningView
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, add_item, label, literal, menu_button, plain_tip, rule
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.splitter import DOWN, splitter

_USUAL_BUDGET = 500


class ImproveView(TuningView):
    is_repeated = False  # its budget is shared out for one answer to each case

    def __init__(self, context: Context, document: Document) -> None:
        purpose = tr("Searches for the best examples. With a model for reflection, it also rewrites unlocked text.")
        super().__init__(context, document, tr("Improve"), purpose)
        self.budget = CountField(tr("Budget in calls"), least=1, usual=_USUAL_BUDGET)
        self.split, self.seed = Choices(tr("Split")), CountField(tr("Seed"), least=0, usual=0)
        self.split.offer([tr("At random")])
        self.reflection = menu_button("", self._fill_reflection_menu, "field", name=tr("Reflection"), elided=True)
        self.most_examples = CountField(tr("Most examples"), least=0, usual=USUAL_MOST_EXAMPLES)
        self.fixed = QCheckBox(tr("The same examples for every input"))
        self.fixed.setToolTip(plain_tip(tr("Otherwise it may choose them for each input, which no export can do.")))
        caps, examples = [self.budget, self.setup.dollars], [self.most_examples, self.fixed]
        self.setup.add_fields([*caps, self.split, self.seed, self.reflection, *examples])
        self.chart = SearchChart()
        hint = tr("Cases that the search never sees judge its best prompt, which becomes a new variant.")
        self.result = ProposalPane(document, hint)
        self._reflection_model: str | None = None
        self._next: tuple[Optimiser, Basis] | None = None  # each serves one run
        self._under_way: Optimiser | None = None
        self._unfinished: tuple[Settings, Basis] | None = None
        search, result = Card(tr("Search")), Card(tr("Result"))
        warning = tr("Not the result: these cases choose the prompt, so they flatter it.")
        _fill_card(search, tr("Pass rate on the validation cases"), warning, self.chart)
        _fill_card(result, tr("Result on the held-out cases"), "", self.result)
        self._lay_out(splitter(context.preferences, "improve", DOWN, {search: 240, result: 380}), self.chart)
        self.result.author_wanted.connect(lambda: self.view_wanted.emit("author"))

    def run(self) -> None:
        if self._next:
            optimiser, basis = self._next
            self._begin(partial(self._improve, optimiser, basis), lambda: optimiser.lab.limits)

    def _choices(self) -> object:
        fields = self.budget, self.setup.dollars, self.seed, self.most_examples
        texts = [field.text() for field in fields]
        return texts, self.split.currentIndex(), self._reflection_model, self.fixed.isChecked()

    async def _prepare(self, lab: Lab, basis: Basis) -> None:
        by_column = {tr("By the column “{name}”", name=name): name for name in lab.cases.names}
        self.split.offer([self.split.itemText(0), *by_column])
        settings = Settings(
            self.budget.value() or _USUAL_BUDGET,
            self.seed.value() or 0,
            by_column.get(self.split.currentText()),
            self._reflection_model,
            self.most_examples.value() or 0,
            self.fixed.isChecked(),
        )
        lab.begin_anew(Limits(dollars=self.setup.dollars.value(), calls=settings.budget))
        optimiser = Optimiser(lab, settings)
        plan = await optimiser.prepare()
        self._next = optimiser, basis
        self.setup.show_plan("\n".join([str(optimiser.split), *optimiser.notes]), str(plan))

    async def _improve(self, optimiser: Optimiser, basis: Basis) -> str:
        self._asked = None  # the next run needs a new optimiser
        self._under_way, self._unfinished = optimiser, (optimiser.settings, basis)
        self.result.clear()
        found = await optimiser.run()
        self._unfinished = None
        words = found.headline, found.detail, found.comparison.verdict, tuple(optimiser.notes)
        await self.result.show_proposal(Proposal(basis, optimiser.lab.prompt, found.prompt, VARIANT, *words))
        self.result.add_variant()
        if name := self.result.variant:
            return sentences(found.headline, tr("It is the variant “{name}”.", name=name))
        return found.headline

    async def _show_findings(self) -> tuple[str, tuple[int, int]]:
        assert self._under_way
        optimiser, search = self._under_way, self._under_way.search
        self.chart.show_steps(search.steps, optimiser.calls_for_search)
        return optimiser.phase, optimiser.progress

    def _show_controls(self) -> None:
        super()._show_controls()
        self.reflection.setText(literal(f"{self._reflection_model or tr('No model')} ▾"))
        resumes = False
        if self._unfinished and self._next:
            resumes = self._unfinished[0] == self._next[0].settings and self._unfinished[1].is_like(self._next[1])
        self._name_run(tr("Resume") if resumes else tr("Improve"))

    def _fill_reflection_menu(self, menu: QMenu) -> None:
        add_item(menu, tr("No model: search only examples"), partial(self._reflect_with, None))
        add_item(menu, tr("Choose a model that rewrites…"), lambda: self._tasks.start(self._choose_reflection_model()))

    async def _choose_reflection_model(self) -> None:
        if model := await pick_model(self._context, self, self._reflection_model or self.setup.entry.model):
            self._reflect_with(model)

    def _reflect_with(self, model: str | None) -> None:
        self._reflection_model = model
        self.refresh()


def _fill_card(card: Card, title: str, aside: str, content: SearchChart | ProposalPane) -> None:
    heading = row(label(title, "title"), ElidedLabel(aside, "hint"), margins=(PADDING, 8, PADDING, 8), spacing=10)
    layout = column(heading, rule(), content, margins=(1, 0, 1, 1), spacing=0)
    layout.setStretchFactor(content, 1)
    card.setLayout(layout)
