"""An evaluation's figures. The case is the unit: repeats make its rate finer, and do not count as more cases."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal, NamedTuple

from workbench.evaluation.baseline import Baseline
from workbench.evaluation.results import Results
from workbench.evaluation.statistics import LEVEL, Interval, change_interval, holm, mcnemar, wilson

Verdict = Literal["better", "worse", "unclear"]
# Why no verdict can be given: the cases were chosen for having failed, or one side asked each case more often.
Bias = Literal["failures", "repeats"]
Rates = Sequence[float | None]  # by case


@dataclass(frozen=True, slots=True)
class Comparison:
    """Of the cases that both sides scored."""

    baseline: int | None  # a column; None for a saved baseline
    pairs: int
    fixed: frozenset[int]
    broken: frozenset[int]
    change: float
    interval: Interval
    p_value: float
    bias: Bias | None = None
    verdict: Verdict = "unclear"


class Preference(NamedTuple):
    """In how many cases a judge preferred this column's answers to the baseline's."""

    wins: int
    losses: int
    ties: int
    verdict: Verdict = "unclear"


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    counts: Counter[str]  # of cells, by status
    cases: int  # that were scored
    rate: float | None
    interval: Interval | None
    flaky: tuple[int, ...]
    seconds: float | None  # the median
    dollars_a_thousand: float | None
    cut_off: int
    preference: Preference | None
    comparison: Comparison | None = None


@dataclass(frozen=True, slots=True)
class Summary:
    columns: tuple[ColumnSummary, ...]
    saved: Baseline | None
    judged: int  # cells that have both a judge's verdict and the user's
    agreed: int

    @property
    def counts(self) -> Counter[str]:
        return sum((column.counts for column in self.columns), Counter())


def summarise(results: Results, against: Baseline | int | None = None, *, only_failures: bool = False) -> Summary:
    """Blocks. Without `against`, each column is compared with its own baseline.

    `only_failures` says that the cases were chosen for having failed, which the results alone may not show.
    """
    every = range(len(results.columns))
    rates = [_rates(results, column) for column in every]
    found = (_comparison(results, rates, column, against) for column in every)
    comparisons = with_verdicts([replace(each, bias="failures") if each and only_failures else each for each in found])
    preferences = [_preference(results, column) for column in every]
    preferences = preferences if only_failures else _with_preferred(preferences)
    columns = (_column(results, at, rates[at], comparisons[at], preferences[at]) for at in every)
    return Summary(tuple(columns), against if isinstance(against, Baseline) else None, *_agreement(results))


def _rates(results: Results, column: int) -> Rates:
    scores = (results.score(case, column) for case in range(len(results.cases.cases)))
    return [score and score.rate for score in scores]


def _column(
    results: Results, column: int, rates: Rates, comparison: Comparison | None, preference: Preference | None
) -> ColumnSummary:
    counts, seconds, costs, cut_off = Counter[str](), [], [], 0
    for case in range(len(rates)):
        for cell in filter(None, results.cells(case, column)):
            counts[results.status(case, cell)] += 1
            if not cell.error:
                seconds += [] if cell.seconds is None else [cell.seconds]
                costs += [] if cell.cost is None else [cell.cost]
                cut_off += cell.finish in ("length", "filtered")
    scored = [rate for rate in rates if rate is not None]
    mean = math.fsum(scored) / len(scored) if scored else None
    return ColumnSummary(
        counts,
        len(scored),
        mean,
        None if mean is None else wilson(mean, len(scored)),
        tuple(case for case, rate in enumerate(rates) if rate and rate < 1),
        median(seconds) if seconds else None,
        math.fsum(costs) / len(costs) * 1000 if costs else None,
        cut_off,
        preference,
        comparison,
    )


def _comparison(
    results: Results, rates: Sequence[Rates], column: int, against: Baseline | int | None
) -> Comparison | None:
    if isinstance(against, Baseline):
        saved = against.counterpart(results.columns[column])
        scores = (saved.scores.get(case.id) for case in results.cases.cases)
        before = [score and score.rate for score in scores]
        comparison = compare(None, before, rates[column])
        # One try is above a rate of 80% four times as often as below it, so the split is no toss of a coin.
        if saved.repeats != results.repeats and any(rate and rate < 1 for rate in (*before, *rates[column])):
            return replace(comparison, bias=comparison.bias or "repeats")
        return comparison
    baseline = results.columns[column].baseline if against is None else against
    return None if baseline is None or baseline == column else compare(baseline, rates[baseline], rates[column])


def compare(baseline: int | None, before: Rates, after: Rates) -> Comparison:
    pairs = enumerate(zip(before, after, strict=True))
    changes = {case: new - old for case, (old, new) in pairs if old is not None and new is not None}
    fixed = frozenset(case for case, change in changes.items() if change > 0)
    broken = frozenset(case for case, change in changes.items() if change < 0)
    return Comparison(
        baseline,
        len(changes),
        fixed,
        broken,
        math.fsum(changes.values()) / len(changes) if changes else 0,
        change_interval(list(changes.values())),
        mcnemar(len(fixed), len(broken)),
        "failures" if changes and 1 in before and all(before[case] != 1 for case in changes) else None,
    )


def with_verdicts(comparisons: Sequence[Comparison | None]) -> list[Comparison | None]:
    splits = [
        (len(each.fixed), len(each.broken)) if each and each.pairs and not each.bias else None for each in comparisons
    ]
    return [each and replace(each, verdict=word) for each, word in zip(comparisons, _verdicts(splits), strict=True)]


def _with_preferred(preferences: Sequence[Preference | None]) -> list[Preference | None]:
    words = _verdicts([each and (each.wins, each.losses) for each in preferences])
    return [each and each._replace(verdict=word) for each, word in zip(preferences, words, strict=True)]


def _verdicts(splits: Sequence[tuple[int, int] | None]) -> list[Verdict]:
    """For gains and losses, with Holm's correction over those that there are."""
    corrected = iter(holm([mcnemar(*split) for split in splits if split]))
    return [
        "unclear" if not split or next(corrected) > LEVEL else "better" if split[0] > split[1] else "worse"
        for split in splits
    ]


def _preference(results: Results, column: int) -> Preference | None:
    signs = Counter[int]()
    for case in range(len(results.cases.cases)) if results.columns[column].baseline is not None else ():
        marks = (mark for cell in results.cells(case, column) if cell for mark in cell.marks)
        if votes := [mark.preference for mark in marks if mark.preference is not None]:
            signs[(sum(votes) > 0) - (sum(votes) < 0)] += 1
    return Preference(signs[1], signs[-1], signs[0]) if signs else None


def _agreement(results: Results) -> tuple[int, int]:
    """An answer that several columns or repeats gave is ruled once, and counts once."""
    agrees: dict[tuple[int, int], bool] = {}
    for case, _, _, cell in results.finished() if results.rulings else ():
        verdicts = [mark.status for mark in cell.marks if mark.by_judge and mark.status in ("passed", "failed")]
        if verdicts and (ruling := results.ruling(case, cell)) is not None:
            agrees[case, cell.digest] = ruling == ("failed" not in verdicts)
    return len(agrees), sum(agrees.values())
