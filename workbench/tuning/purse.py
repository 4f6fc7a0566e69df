"""Keeps enough of a cap in dollars from the search to pay for the verdict."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from workbench.calls.budget import BudgetSpentError, highest_cost
from workbench.evaluation.judges import Judges
from workbench.evaluation.matrix import Place
from workbench.tuning.lab import Lab, Trial

_MARGIN = 1.5  # the held-out cases may be longer than those that their cost is judged by


class Purse:
    """Like the search, it counts cached answers too. Without a cap, it never refuses."""

    def __init__(self, lab: Lab, validation: Sequence[int], held_out: int) -> None:
        self._lab, self._validation, self._held_out = lab, validation, held_out
        self._cap = lab.limits.dollars
        self._spent = self._a_case = 0.0
        self._for_search: float | None = None
        self.share = 1.0  # of the search's dollars, that may be gone by the end of this phase
        self.has_refused = False

    def admit(self, *, cases: int = 0, dollars: float = 0) -> None:
        """Raises `BudgetSpentError` if that would not fit."""
        if self._for_search is not None and (
            self._spent + cases * self._a_case + dollars > self._for_search * self.share
        ):
            self.has_refused = True
            raise BudgetSpentError

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Judges' costs are known only to the caller, which may so be the first to refuse."""
        try:
            yield
        except BudgetSpentError:
            self.has_refused = self._cap is not None
            raise

    def pay(self, dollars: float | None) -> None:
        self._spent += dollars or 0

    async def reserve_for(self, leader: Trial) -> None:
        """Raises `BudgetSpentError` if a new leader's verdict could not be paid for any more."""
        if self._cap is None:
            return
        lab, caller = self._lab, self._lab.caller
        left = self._cap - _MARGIN * self._held_out * sum(map(self._cost_a_case, {lab.start, leader}))
        for_search = left - await asyncio.to_thread(self._dearest_call, leader)
        if leader is not lab.start and max(self._spent, caller.tally.dollars) > for_search:
            self.has_refused = True
            raise BudgetSpentError
        self._for_search, self._a_case = for_search, self._cost_a_case(leader)
        caller.set_limits(replace(caller.limits, dollars=left))

    def _cost_a_case(self, trial: Trial) -> float:
        """A cell's cost is without its judges', so with judges the forecast is the better guide."""
        cases, evaluation = self._validation, trial.evaluation
        judged = evaluation.forecast(cases, fresh=True).dollars if evaluation.needed.judges else None
        return max(trial.cost(cases), judged or 0) / len(cases)

    def _dearest_call(self, trial: Trial) -> float:
        """Blocks. Even the verdict's last call starts only if the most that it can cost fits."""
        evaluation, judges = trial.evaluation, Judges(self._lab.bench)
        calls = [trial.matrix.call(Place(self._validation[0], 0, 0))]
        calls += [judges.call(model, "", "?") for model in evaluation.needed.judges]
        return max(highest_cost(call, evaluation.prices[call.model]) for call in calls)
