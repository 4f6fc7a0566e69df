"""Runs the cases without each piece of the prompt in turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.evaluation.matrix import Place
from workbench.evaluation.statistics import LEVEL, mcnemar
from workbench.evaluation.summary import Comparison, with_verdicts
from workbench.rendering.prompt import count_tokens
from workbench.tuning.lab import Lab, Plan, Trial, trial_of
from workbench.tuning.pieces import Piece, pieces_of, without
from workbench.tuning.shots import among_examples

_CASES_TO_COUNT = 5
_TOKENS_A_PICTURE = 1000


@dataclass(frozen=True, slots=True)
class Effect:
    """Of leaving the piece out. So a piece that is needed has the verdict "worse"."""

    piece: Piece
    tokens: int
    comparison: Comparison | None  # None until all its cases have been run

    def __str__(self) -> str:
        found = self.comparison
        if found is None:
            return tr("not run yet")
        if not found.pairs:
            return tr("no case could be scored")
        if found.verdict == "unclear":
            return trn("no effect detected on {n:,} case", "no effect detected on {n:,} cases", found.pairs)
        if found.verdict == "worse":
            return trn("without this, {n:,} case breaks", "without this, {n:,} cases break", len(found.broken))
        return trn("without this, {n:,} case is fixed", "without this, {n:,} cases are fixed", len(found.fixed))

    @property
    def harm(self) -> int:
        return len(self.comparison.broken) - len(self.comparison.fixed) if self.comparison else 0


def fewest_cases(comparisons: int) -> int:
    """With fewer, no result could get a verdict."""
    return next(cases for cases in count(1) if mcnemar(0, cases) * comparisons <= LEVEL)


def tokens_of(trial: Trial, cases: Sequence[int]) -> int:
    """Blocks. An estimate, and the mean of some cases."""
    spread = cases[:: max(1, len(cases) // _CASES_TO_COUNT)][:_CASES_TO_COUNT]
    prompts = [trial.matrix.call(Place(case, 0, 0)).composition.prompt for case in spread]
    pictures = sum(len(message.images) for prompt in prompts for message in prompt.messages)
    return round(
        (sum(count_tokens(each.spans()).total() for each in prompts) + pictures * _TOKENS_A_PICTURE) / len(prompts)
    )


class Ablation:
    """Await `prepare`, then `run`. Cancel that to stop: what has finished stays, here and in the cache."""

    def __init__(
        self, lab: Lab, cases: Sequence[int] | None = None, *, examples: bool = False, paragraphs: bool = False
    ) -> None:
        self.lab, self._examples, self._paragraphs = lab, examples, paragraphs
        self.cases = lab.scored if cases is None else sorted(set(cases).intersection(lab.scored))
        self.tokens = 0  # of the whole prompt
        self._notes: list[str] = []
        self._trials: dict[Piece, tuple[Trial, int]] = {}

    async def prepare(self) -> Plan:
        """Sends nothing. Raises `InputError`, which says what is missing."""
        lab = self.lab
        pieces = await asyncio.to_thread(
            lambda: list(pieces_of(lab, examples=self._examples, paragraphs=self._paragraphs))
        )
        if not pieces:
            raise InputError(tr("The prompt has nothing to leave out, apart from the block that carries the input."))
        lab.require_cases(len(self.cases), fewest_cases(len(pieces)))
        await lab.start.survey(self.cases)
        self.tokens = await asyncio.to_thread(tokens_of, lab.start, self.cases)
        if shown := await asyncio.to_thread(among_examples, lab, self.cases):
            self._notes.append(
                trn(
                    "{n:,} case is among the prompt's examples, which makes those look more needed than they are.",
                    "{n:,} cases are among the prompt's examples, which makes those look more needed than they are.",
                    len(shown),
                )
            )
        for piece in pieces:
            trial = await trial_of(lab, without(lab.prompt, [piece]))
            try:
                await trial.survey(self.cases)
            except InputError as error:
                self._notes.append(tr("{piece} cannot be left out. {cause}", piece=piece.title, cause=error.message))
            else:
                self._trials[piece] = trial, self.tokens - await asyncio.to_thread(tokens_of, trial, self.cases)
        return self.plan()

    def plan(self) -> Plan:
        """A request that an earlier trial makes costs nothing, as where a piece renders blank or is there twice."""
        forecasts, keys = [], set[bytes]()
        for trial in self._all_trials:
            forecasts.append(trial.forecast([case for case in self.cases if trial.key(case) not in keys]))
            keys.update(map(trial.key, self.cases))
        return Plan.of(forecasts)

    @property
    def _all_trials(self) -> list[Trial]:
        return [self.lab.start, *(trial for trial, _ in self._trials.values())]

    async def run(self) -> None:
        """Raises `BudgetSpentError` or `ProviderError`."""
        await self.lab.start.run(self.cases)
        self.lab.start.require_scores(self.cases)
        for trial, _ in self._trials.values():
            await trial.run(self.cases)

    @property
    def progress(self) -> tuple[int, int]:
        trials = self._all_trials
        return sum(trial.is_done(case) for trial in trials for case in self.cases), len(trials) * len(self.cases)

    def effects(self) -> list[Effect]:
        """In the prompt's order. Holm's correction counts all pieces, so a verdict is never taken back."""
        start = self.lab.start
        finished = [
            all(start.is_done(c) and trial.is_done(c) for c in self.cases) for trial, _ in self._trials.values()
        ]
        found = [trial.against(start, self.cases) for trial, _ in self._trials.values()]
        blank = frozenset[int]()
        counted = with_verdicts(
            [
                each if done else replace(each, pairs=1, fixed=blank, broken=blank)
                for each, done in zip(found, finished, strict=True)
            ]
        )
        return [
            Effect(piece, tokens, comparison if done else None)
            for (piece, (_, tokens)), comparison, done in zip(self._trials.items(), counted, finished, strict=True)
        ]

    def trial_without(self, piece: Piece) -> Trial:
        return self._trials[piece][0]

    def ranked(self) -> list[Effect]:
        """The most needed first."""
        return sorted(self.effects(), key=lambda effect: (effect.comparison is None, -effect.harm, effect.tokens))

    @property
    def passing(self) -> int:
        return sum(bool(self.lab.start.rate(case)) for case in self.cases)

    def notes(self) -> list[str]:
        notes, start = [*self._notes, *self.lab.start.evaluation.results.notes], self.lab.start
        if all(map(start.is_done, self.cases)) and self.passing < fewest_cases(len(self._trials)):
            notes.append(
                trn(
                    "The whole prompt passes only {n:,} case, too few to show that any part of it is needed.",
                    "The whole prompt passes only {n:,} cases, too few to show that any part of it is needed.",
                    self.passing,
                )
            )
        if left_out := self.errors:
            notes.append(trn("{n:,} cell erred and is left out.", "{n:,} cells erred and are left out.", left_out))
        return notes

    @property
    def errors(self) -> int:
        results = [trial.evaluation.results for trial in self._all_trials]
        return sum(each.statuses(case, 0).count("error") for each in results for case in self.cases)
