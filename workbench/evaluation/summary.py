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
    is_one_sided: bool = False  # only cases that had failed were run, so none could break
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


def summarise(results: Results, against: Baseline | int | None = None) -> Summary:
    """Blocks. Without `against`, each column is compared with its own baseline."""
    every = range(len(results.columns))
    rates = [_rates(results, column) for column in every]
    comparisons = _with_verdicts([_comparison(results, rates, column, against) for column in every])
    preferences = _with_preferred([_preference(results, column) for column in every])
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
        saved = against.counterpart(results.columns[column]).scores
        scores = (saved.get(case.id) for case in results.cases.cases)
        return compare(None, [score and score.rate for score in scores], rates[column])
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
        is_one_sided=bool(changes) and 1 in before and all(before[case] != 1 for case in changes),
    )


def _with_verdicts(comparisons: Sequence[Comparison | None]) -> list[Comparison | None]:
    splits = [
        (len(each.fixed), len(each.broken)) if each and each.pairs and not each.is_one_sided else None
        for each in comparisons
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
