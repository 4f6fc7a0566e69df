"""Searches for a better prompt, and then judges it on cases that the search never saw."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec

from workbench.calls.budget import BudgetSpentError, highest_cost
from workbench.core.chunks import Usage
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.evaluation.summary import Comparison, with_verdicts
from workbench.evaluation.wording import percent
from workbench.project.blocks import ExamplesBlock, TextBlock
from workbench.project.schema import Project, split_model
from workbench.tuning import drafting
from workbench.tuning.few_shot import FewShot
from workbench.tuning.lab import Lab, Plan
from workbench.tuning.outcome import change_text
from workbench.tuning.search import Search
from workbench.tuning.split import FEWEST, Split, split_cases

VARIANT = "optimized"
USUAL_MOST_EXAMPLES = 32

_FEWEST_PROMPTS = 3  # that the search must be able to try on all validation cases
_USUAL_PROMPTS = 5
_GROWTH = 3  # a guess at how many times dearer a prompt is with examples
_REFLECTION = Usage(2000, 500)
_CALLS_A_REFLECTION = 12


@dataclass(frozen=True, slots=True)
class Settings:
    budget: int  # calls in all, the held-out ones included
    seed: int = 0
    split_by: str | None = None
    reflection_model: str | None = None
    most_examples: int = USUAL_MOST_EXAMPLES
    fixed_examples: bool = False  # they may not be chosen for each input, which no export can do


@dataclass(frozen=True, slots=True)
class Improvement:
    """Every figure is of the held-out cases."""

    prompt: Project | None  # None if the search found nothing better
    before: float
    after: float
    comparison: Comparison

    @property
    def headline(self) -> str:
        rates = {"before": percent(self.before), "after": percent(self.after), "n": self.comparison.pairs}
        if self.prompt is None:
            return tr("Nothing better was found. The prompt passes {before} of {n:,} held-out cases.", **rates)
        return {
            "better": tr("The new prompt is better: {before} → {after} on held-out cases.", **rates),
            "worse": tr(
                "Nothing better was found: on held-out cases the new prompt is worse, {before} → {after}.", **rates
            ),
            "unclear": tr("Nothing clearly better was found: {before} → {after} on held-out cases.", **rates),
        }[self.comparison.verdict]

    @property
    def detail(self) -> str:
        return change_text(self.comparison) if self.prompt else ""


def rewritable(prompt: Project) -> list[TextBlock]:
    """The prefix is the answer's own start, and a block of nothing but variables has no words to improve."""
    blocks = (block for layer, block in prompt.all_blocks() if layer != "prefix" and isinstance(block, TextBlock))
    return [
        block for block in blocks if block.enabled and not block.locked and drafting.has_words(block, prompt.locale)
    ]


class Optimiser:
    """Await `prepare`, then `run`. Cancel that to stop: the same settings go on from the cache."""

    split: Split
    search: Search

    def __init__(self, lab: Lab, settings: Settings) -> None:
        self.lab, self.settings = lab, settings
        self.notes: list[str] = []
        self.phase = ""
        self._for_search, self._is_testing = 0, False

    async def prepare(self) -> Plan:
        """Sends nothing. Raises `InputError`, which says what is missing."""
        lab, settings = self.lab, self.settings
        self.split = split = await asyncio.to_thread(split_cases, lab, settings.seed, settings.split_by)
        self.notes += split.notes
        if not (settings.most_examples or settings.reflection_model):
            raise InputError(tr("Without examples and without a model for reflection, there is nothing to search."))
        sample = [*split.training[:50], *split.validation[:50], *split.held_out[:50]]
        weight = await asyncio.to_thread(lambda: max(map(lab.most_calls, sample)))
        self._share_out(weight)
        self.search = Search(lab, split.training, split.validation, weight)
        await lab.start.survey([*split.validation, *split.held_out])
        self.notes += lab.start.evaluation.results.notes
        usual = lab.start.evaluation.forecast(split.validation, fresh=True)
        reflecting = await asyncio.to_thread(self._cost_of_reflection) if settings.reflection_model else 0
        if usual.dollars is None or reflecting is None:
            return Plan(settings.budget, None, is_most=True)
        return Plan(settings.budget, usual.dollars / usual.calls * settings.budget * _GROWTH + reflecting, is_most=True)

    def _share_out(self, weight: int) -> None:
        split, answers = self.split, self.settings.budget // weight
        if answers < (least := FEWEST * (2 + _FEWEST_PROMPTS)):
            message = tr("A budget of {budget:,} calls is too small to search and to test. Allow at least {least:,}.")
            raise InputError(message.format(budget=self.settings.budget, least=least * weight))
        sizes = len(split.held_out), len(split.validation)
        if (
            answers - 2 * sizes[0] < min(_USUAL_PROMPTS * sizes[1], 0.4 * answers)
            or answers - 2 * sizes[0] < FEWEST * _FEWEST_PROMPTS
        ):
            del split.held_out[max(FEWEST, min(answers // 4, (answers - FEWEST * _FEWEST_PROMPTS) // 2)) :]
        left = answers - 2 * len(split.held_out)
        del split.validation[max(FEWEST, left // _USUAL_PROMPTS) :]
        self._for_search = left * weight
        if sizes != (len(split.held_out), len(split.validation)):
            message = tr("The budget does not reach to all {held:,} held-out and {validation:,} validation cases.")
            self.notes.append(message.format(held=sizes[0], validation=sizes[1]))

    def _cost_of_reflection(self) -> float | None:
        if not find_spec("gepa"):
            raise InputError(tr("Rewriting needs the library gepa, which does not support this version of Python."))
        from workbench.tuning.reflection import asking

        if not rewritable(self.lab.prompt):
            raise InputError(tr("No text block can be rewritten: each is locked, or holds nothing but variables."))
        call = asking(self.lab, self.settings.reflection_model or "", "?")
        price = self.lab.bench.prices.pricer(call.connection, split_model(call.model)[1])
        if self.lab.limits.dollars is not None:
            highest_cost(call, price)
        each = price(_REFLECTION)
        return None if each is None else each * self._for_search / 2 / _CALLS_A_REFLECTION

    async def run(self) -> Improvement:
        """Raises `ProviderError`, or `BudgetSpentError` if even the held-out cases could not be paid for."""
        lab, search, limits = self.lab, self.search, self.lab.limits
        dollars = None if limits.dollars is None else limits.dollars * self._for_search / self.settings.budget
        lab.caller.set_limits(replace(limits, calls=self._for_search, dollars=dollars))
        self.phase, search.allowance = tr("Scoring the prompt as it is"), self._for_search
        await search.begin(tr("The prompt as it is"))
        if search.is_perfect:
            self.notes.append(tr("The prompt passes every validation case already. Add harder cases."))
        else:
            await self._rewrite()
            await self._choose_examples()
        lab.caller.set_limits(replace(limits, calls=self.settings.budget))
        self.phase, self._is_testing = tr("Testing on the held-out cases"), True
        return await self._verdict()

    @property
    def calls_for_search(self) -> int:
        return self._for_search

    @property
    def progress(self) -> tuple[int, int]:
        """In calls, cached or not. A search that ends early skips the rest of its share."""
        cases, budget = self.split.held_out, self.settings.budget
        if not self._is_testing:
            return self.search.spent, budget
        trials = {self.lab.start, self.search.best}
        share = sum(trial.is_done(case) for trial in trials for case in cases) / (len(trials) * len(cases))
        return self._for_search + round(share * (budget - self._for_search)), budget

    async def _rewrite(self) -> None:
        if not self.settings.reflection_model:
            return
        from workbench.tuning.reflection import Reflection

        search, self.phase = self.search, tr("Rewriting from the failures")
        search.allowance = (search.spent + self._for_search) // 2 if self.settings.most_examples else self._for_search
        reflection = Reflection(search, rewritable(self.lab.prompt), self.settings.reflection_model, self.settings.seed)
        with suppress(BudgetSpentError):
            await reflection.run()
        if refused := reflection.refused:
            count = trn("{n} rewrite could not be used.", "{n} rewrites could not be used.", len(refused))
            self.notes.append(f"{count} {refused[0]}")

    async def _choose_examples(self) -> None:
        search, settings = self.search, self.settings
        if search.is_perfect or not settings.most_examples:
            return
        self.phase, search.allowance = tr("Choosing examples"), self._for_search
        # Only a user of the embedded model has agreed to a download.
        is_embedded = self.lab.start.matrix.connection(self.lab.entry.model).is_embedded
        embeddings = [] if settings.fixed_examples else ["local", "lexical"] if is_embedded else ["lexical"]
        few_shot = FewShot(search, settings.seed, settings.most_examples, embeddings)
        with suppress(BudgetSpentError):
            await few_shot.run()
        if not few_shot.pool:
            self.notes.append(tr("There were no examples to try: no training case has a right answer, or was passed."))

    async def _verdict(self) -> Improvement:
        start, best, cases = self.lab.start, self.search.best, self.split.held_out
        for trial in dict.fromkeys((start, best)):
            await trial.run(cases)
            trial.require_scores(cases)
        paired = [case for case in cases if None not in (start.rate(case), best.rate(case))]
        if errors := len(cases) - len(paired):
            self.notes.append(
                trn(
                    "{n:,} held-out case erred and is left out.", "{n:,} held-out cases erred and are left out.", errors
                )
            )
        if best is not start and any(
            isinstance(b, ExamplesBlock) and b.select and b.enabled for _, b in best.prompt.all_blocks()
        ):
            self.notes.append(
                tr("The new prompt chooses examples for each input. The Python API can do that, but no export.")
            )
        [comparison] = with_verdicts([best.against(start, paired)])
        assert comparison is not None
        return Improvement(
            None if best is start else best.prompt, start.mean(paired) or 0, best.mean(paired) or 0, comparison
        )
