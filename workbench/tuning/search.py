"""Keeps the best prompt so far, judged by the validation cases alone."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.calls.budget import BudgetSpentError
from workbench.core.errors import InputError
from workbench.core.jsontext import format_json
from workbench.project.schema import Project
from workbench.tuning.lab import Lab, Trial, trial_of
from workbench.tuning.outcome import what_is_sent
from workbench.tuning.purse import Purse

_CASES_AT_ONCE = 8  # a challenger that can no longer win is dropped between such lots


class Step(NamedTuple):
    """One prompt that was tried."""

    calls: int  # of the search so far, whether or not the cache had them
    title: str
    rate: float | None  # on the validation cases; None if it was dropped early
    best: float


class Search:
    """It counts each call that it asks for, cached or not, so that a resumed search takes the same path."""

    def __init__(
        self, lab: Lab, training: Sequence[int], validation: Sequence[int], calls_a_case: int, purse: Purse
    ) -> None:
        self.lab, self.training, self.validation = lab, training, validation
        self.best, self.purse = lab.start, purse
        self.steps: list[Step] = []
        self.spent = self.allowance = 0
        self._calls_a_case = calls_a_case
        self._trials = {format_json(what_is_sent(lab.prompt)): lab.start}
        self._asked: set[tuple[int, int]] = set()

    @property
    def cases_left(self) -> int:
        return (self.allowance - self.spent) // self._calls_a_case

    @property
    def is_perfect(self) -> bool:
        return not self.failures()

    def failures(self) -> list[int]:
        """An error counts as one, or a prompt that causes errors would gain by them."""
        return [case for case in self.validation if not self.best.rate(case)]

    def spend(self, calls: int) -> None:
        if self.spent + calls > self.allowance:
            raise BudgetSpentError
        self.spent += calls

    async def trial(self, prompt: Project) -> Trial:
        key = format_json(what_is_sent(prompt))
        if key not in self._trials:
            self._trials[key] = await trial_of(self.lab, prompt)
        return self._trials[key]

    async def ask(self, trial: Trial, cases: Sequence[int]) -> None:
        """Raises `BudgetSpentError` before it sends what would not fit."""
        new = [case for case in cases if (id(trial), case) not in self._asked]
        self.purse.admit(cases=len(new))
        self.spend(len(new) * self._calls_a_case)
        self._asked.update((id(trial), case) for case in new)
        with self.purse.watching():
            await trial.run(new)
        self.purse.pay(trial.cost(new))

    async def begin(self, title: str) -> None:
        await self.ask(self.best, self.validation)
        self.best.require_scores(self.validation)
        await self.purse.reserve_for(self.best)
        self._note(title, self.best)

    async def challenge(self, prompt: Project, title: str) -> bool:
        """It takes the lead if it fixes more cases than it breaks. Those that it could fix are asked first."""
        trial, failures = await self.trial(prompt), self.failures()
        if trial is self.best:
            return False
        unasked = sum((id(trial), case) not in self._asked for case in self.validation)
        if unasked > self.cases_left:  # it could not be taken to the end
            raise BudgetSpentError
        order = [*failures, *(case for case in self.validation if self.best.rate(case))]
        missed = 0
        try:
            for start in range(0, len(order), _CASES_AT_ONCE):
                await self.ask(trial, lot := order[start : start + _CASES_AT_ONCE])
                if (missed := missed + sum(not trial.rate(case) for case in lot)) >= len(failures):
                    break
        except InputError:  # it cannot be sent for some case
            missed = len(failures)
        if missed < len(failures):
            await self.purse.reserve_for(trial)
            self.best = trial
        self._note(title, trial)
        return self.best is trial

    def _note(self, title: str, trial: Trial) -> None:
        def share(each: Trial) -> float:
            return sum(bool(each.rate(case)) for case in self.validation) / len(self.validation)

        is_whole = all((id(trial), case) in self._asked for case in self.validation)
        self.steps.append(Step(self.spent, title, share(trial) if is_whole else None, share(self.best)))
