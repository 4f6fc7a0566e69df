"""Looks for the shortest prompt that is not measurably worse. Pieces that can each go may not all go together."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.evaluation.statistics import LEVEL
from workbench.evaluation.summary import Comparison
from workbench.project.schema import Project
from workbench.tuning.ablation import Ablation, Effect, fewest_cases, tokens_of
from workbench.tuning.lab import Plan, Trial, trial_of
from workbench.tuning.outcome import change_text
from workbench.tuning.pieces import Piece, without

VARIANT = "slim"


@dataclass(frozen=True, slots=True)
class Slimmed:
    prompt: Project
    removed: tuple[Piece, ...]
    tokens_before: int
    tokens_after: int
    comparison: Comparison | None  # of this very prompt with the whole one; None if nothing was removed

    def __str__(self) -> str:
        if self.comparison is None:
            return tr("Nothing can go without making the prompt measurably worse.")
        return trn(
            "Without {n} piece, the prompt has about {after:,} tokens instead of {before:,}. {change}",
            "Without {n} pieces, the prompt has about {after:,} tokens instead of {before:,}. {change}",
            len(self.removed),
            before=self.tokens_before,
            after=self.tokens_after,
            change=change_text(self.comparison),
        )


def _may_go(comparison: Comparison | None, cases: int) -> bool:
    """No correction is made for many tests, which here would only excuse more harm. Errors must hide none either."""
    if comparison is None or comparison.pairs < cases:
        return False
    return comparison.p_value > LEVEL or len(comparison.fixed) > len(comparison.broken)


class Slimming:
    """It goes on from a finished ablation. Making it raises `InputError` if the cases could show no harm."""

    def __init__(self, ablation: Ablation) -> None:
        self._ablation, self._lab, self._cases = ablation, ablation.lab, ablation.cases
        if ablation.passing < (least := fewest_cases(1)):
            message = tr("The prompt must pass at least {n} cases, or no shorter one could be measurably worse.")
            raise InputError(message.format(n=least))
        self._scored = sum(self._lab.start.rate(case) is not None for case in self._cases)
        locked = {block.key for _, block in self._lab.prompt.all_blocks() if block.locked}
        spare = (each for each in ablation.effects() if each.tokens > 0 and each.piece.key not in locked)
        self._spare = sorted((e for e in spare if _may_go(e.comparison, self._scored)), key=_largest_harmless_first)

    def plan(self) -> Plan:
        """All spare pieces are tried at once, and then one more at a time."""
        each = self._lab.start.evaluation.forecast(self._cases, fresh=True)
        return Plan.of([each] * (len(self._spare) if len(self._spare) > 1 else 0), is_most=True)

    async def run(self) -> Slimmed:
        """Raises `BudgetSpentError` or `ProviderError`."""
        removed = _outermost([effect.piece for effect in self._spare])
        best = await self._tried(removed) if removed else None
        if best is None:
            removed = []
            for effect in self._spare:
                more = _outermost([*removed, effect.piece])
                if more != removed and (trial := await self._tried(more)):
                    best, removed = trial, more
        whole = self._ablation.tokens
        if best is None:
            return Slimmed(self._lab.prompt, (), whole, whole, None)
        tokens = await asyncio.to_thread(tokens_of, best, self._cases)
        return Slimmed(best.prompt, tuple(removed), whole, tokens, best.against(self._lab.start, self._cases))

    async def _tried(self, pieces: Sequence[Piece]) -> Trial | None:
        trial = await trial_of(self._lab, without(self._lab.prompt, pieces))
        try:
            await trial.survey(self._cases)
        except InputError:
            return None
        await trial.run(self._cases)
        return trial if _may_go(trial.against(self._lab.start, self._cases), self._scored) else None


def _largest_harmless_first(effect: Effect) -> tuple[bool, float]:
    return effect.harm > 0, -effect.tokens / max(1, effect.harm)


def _outermost(pieces: Sequence[Piece]) -> list[Piece]:
    whole = {piece.key for piece in pieces if piece.kind == "block"}
    return [piece for piece in pieces if piece.kind == "block" or piece.key not in whole]
