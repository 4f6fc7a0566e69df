"""Searches for a better prompt, and then judges it on cases that the search never saw."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec

from workbench.calls.budget import BudgetSpentError, highest_cost
from workbench.core.chunks import Usage
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import sentences
from workbench.evaluation.summary import Comparison, compare, with_verdicts
from workbench.evaluation.wording import percent
from workbench.project.blocks import ExamplesBlock, TextBlock
from workbench.project.schema import Project
from workbench.tuning import drafting
from workbench.tuning.few_shot import FewShot
from workbench.tuning.lab import Lab, Plan
from workbench.tuning.outcome import change_text
from workbench.tuning.purse import Purse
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
    errors: int = 0  # cases that are left out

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
        self.calls_for_search, self._is_testing = 0, False

    async def prepare(self) -> Plan:
        """Sends nothing. Raises `InputError`, which says what is missing."""
        lab, settings = self.lab, self.settings
        self.split = split = await asyncio.to_thread(split_cases, lab, settings.seed, settings.split_by)
        self.notes += split.notes
        if not (settings.most_examples or settings.reflection_model):
            raise InputError(tr("Without examples and without a model for reflection, there is nothing to search."))
        weight = await asyncio.to_thread(lab.most_calls_of, lab.scored)
        self._share_out(weight)
        purse = Purse(lab, split.validation, len(split.held_out))
        self.search = Search(lab, split.training, split.validation, weight, purse)
        await lab.start.survey([*split.validation, *split.held_out])
        self.notes += lab.start.evaluation.results.notes
        usual = lab.start.evaluation.forecast(split.validation, fresh=True)
        reflecting = await asyncio.to_thread(self._cost_of_reflection) if settings.reflection_model else 0
        if usual.dollars is None or reflecting is None:
            return Plan(settings.budget, None, is_most=True)
        guess, cap = usual.dollars / usual.calls * settings.budget * _GROWTH + reflecting, lab.limits.dollars
        return Plan(settings.budget, guess if cap is None else min(guess, cap), is_most=True)

    def _share_out(self, weight: int) -> None:
        """Shrinks the split to the budget. A case takes `weight` calls, and a held-out one is asked of two prompts."""
        split, answers = self.split, self.settings.budget // weight
        if answers < (least := FEWEST * (2 + _FEWEST_PROMPTS)):
            message = tr("A budget of {budget:,} calls is too small to search and to test. Allow at least {least:,}.")
            raise InputError(message.format(budget=self.settings.budget, least=least * weight))
        sizes = len(split.held_out), len(split.validation)
        search_needs = max(FEWEST * _FEWEST_PROMPTS, min(_USUAL_PROMPTS * len(split.validation), 0.4 * answers))
        if answers - 2 * len(split.held_out) < search_needs:
            del split.held_out[max(FEWEST, min(answers // 4, (answers - FEWEST * _FEWEST_PROMPTS) // 2)) :]
        left = answers - 2 * len(split.held_out)
        del split.validation[max(FEWEST, left // _USUAL_PROMPTS) :]
        self.calls_for_search = left * weight
        if sizes != (len(split.held_out), len(split.validation)):
            message = tr("The budget does not reach to all {held:,} held-out and {validation:,} validation cases.")
            self.notes.append(message.format(held=sizes[0], validation=sizes[1]))

    def _cost_of_reflection(self) -> float | None:
        if not find_spec("gepa"):
            raise InputError(tr("Rewriting needs the library gepa, which does not support this version of Python."))
        from workbench.tuning.reflection import asking, pricer_of

        if not rewritable(self.lab.prompt):
            raise InputError(tr("No text block can be rewritten: each is locked, or holds nothing but variables."))
        call = asking(self.lab, self.settings.reflection_model or "", "?")
        price = pricer_of(self.lab, call)
        if self.lab.limits.dollars is not None:
            highest_cost(call, price)
        each = price(_REFLECTION)
        return None if each is None else each * self.calls_for_search / 2 / _CALLS_A_REFLECTION

    async def run(self) -> Improvement:
        """Raises `ProviderError`, or `BudgetSpentError` if even the held-out cases could not be paid for."""
        lab, search, limits = self.lab, self.search, self.lab.limits
        lab.caller.set_limits(replace(limits, calls=self.calls_for_search))
        self.phase, search.allowance = tr("Scoring the prompt as it is"), self.calls_for_search
        await search.begin(tr("The prompt as it is"))
        if search.is_perfect:
            self.notes.append(tr("The prompt passes every validation case already. Add harder cases."))
        else:
            await self._rewrite()
            await self._choose_examples()
        if search.purse.has_refused:
            self.notes.append(tr("The cap on spending ended the search early."))
        lab.caller.set_limits(replace(limits, calls=self.settings.budget))
        self.phase, self._is_testing = tr("Testing on the held-out cases"), True
        return await self._verdict()

    @property
    def progress(self) -> tuple[int, int]:
        """In calls, cached or not. A search that ends early skips the rest of its share."""
        cases, budget = self.split.held_out, self.settings.budget
        if not self._is_testing:
            return self.search.spent, budget
        trials = {self.lab.start, self.search.best}
        share = sum(trial.is_done(case) for trial in trials for case in cases) / (len(trials) * len(cases))
        return self.calls_for_search + round(share * (budget - self.calls_for_search)), budget

    async def _rewrite(self) -> None:
        if not self.settings.reflection_model:
            return
        from workbench.tuning.reflection import Reflection

        search, self.phase = self.search, tr("Rewriting from the failures")
        search.allowance = (
            (search.spent + self.calls_for_search) // 2 if self.settings.most_examples else self.calls_for_search
        )
        search.purse.share = 0.5 if self.settings.most_examples else 1
        reflection = Reflection(search, rewritable(self.lab.prompt), self.settings.reflection_model, self.settings.seed)
        with suppress(BudgetSpentError):
            await reflection.run()
        if refused := reflection.refused:
            count = trn("{n} rewrite could not be used.", "{n} rewrites could not be used.", len(refused))
            self.notes.append(sentences(count, refused[0]))

    async def _choose_examples(self) -> None:
        search, settings = self.search, self.settings
        if search.is_perfect or not settings.most_examples:
            return
        self.phase, search.allowance = tr("Choosing examples"), self.calls_for_search
        search.purse.share = 1
        # Only a user of the embedded model has agreed to a download.
        is_embedded = self.lab.start.matrix.connection(self.lab.entry.model).is_embedded
        embeddings = [] if settings.fixed_examples else ["local", "lexical"] if is_embedded else ["lexical"]
        few_shot = FewShot(search, settings.seed, settings.most_examples, embeddings)
        with suppress(BudgetSpentError):
            await few_shot.run()
        self.notes += filter(None, [few_shot.obstacle])

    async def _verdict(self) -> Improvement:
        start, best, cases = self.lab.start, self.search.best, self.split.held_out
        for trial in dict.fromkeys((start, best)):
            await trial.run(cases)
            trial.require_scores(cases)
        paired = [case for case in cases if None not in (start.rate(case), best.rate(case))]
        if not paired:
            raise ProviderError("bad_request", tr("No held-out case could be scored with both prompts."))
        self._note_errors(len(cases) - len(paired))
        if best is not start and any(
            isinstance(b, ExamplesBlock) and b.select and b.enabled for _, b in best.prompt.all_blocks()
        ):
            self.notes.append(
                tr("The new prompt chooses examples for each input. The Python API can do that, but no export.")
            )
        comparison = _judged(best.against(start, paired))
        # Errors that the new prompt causes must not be what makes it better.
        strict = _judged(compare(None, [start.rate(c) for c in cases], [best.rate(c) or 0 for c in cases]))
        if comparison.verdict == "better" and strict.verdict != "better":
            comparison = replace(comparison, verdict="unclear")
        before, after = start.mean(paired) or 0, best.mean(paired) or 0
        return Improvement(None if best is start else best.prompt, before, after, comparison, len(cases) - len(paired))

    def _note_errors(self, count: int) -> None:
        if not count:
            return
        start, best = self.lab.start, self.search.best
        note = trn("{n:,} held-out case erred and is left out.", "{n:,} held-out cases erred and are left out.", count)
        if caused := sum(best.rate(case) is None and start.rate(case) is not None for case in self.split.held_out):
            note = sentences(note, tr("{n:,} of them only with the new prompt.", n=caused))
        self.notes.append(note)


def _judged(comparison: Comparison) -> Comparison:
    [judged] = with_verdicts([replace(comparison, bias=None)])
    assert judged is not None
    return judged
