"""Intervals and tests. docs/results.md says how to read them."""

import math
from collections.abc import Sequence
from statistics import NormalDist

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)

Interval = tuple[float, float]


def wilson(rate: float, count: int) -> Interval:
    pull = _Z**2 / count
    centre, reach = rate + pull / 2, _Z * math.sqrt((rate * (1 - rate) + pull / 4) / count)
    return (centre - reach) / (1 + pull) if rate else 0.0, (centre + reach) / (1 + pull) if rate < 1 else 1.0


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided test: how likely so uneven a split is if each change is the toss of a coin."""
    total, fewer = fixed + broken, min(fixed, broken)
    if total <= 1000:
        return min(1.0, sum(math.comb(total, count) for count in range(fewer + 1)) * 2 / (1 << total))
    ways = math.lgamma(total + 1) - math.lgamma(fewer + 1) - math.lgamma(total - fewer + 1)
    term = tail = math.exp(ways - total * math.log(2))
    for count in range(fewer, 0, -1):
        term *= count / (total - count + 1)
        tail += term
    return min(1.0, 2 * tail)


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return corrected


def change_interval(changes: Sequence[float]) -> Interval:
    """Of the mean change in a case's rate. Bonett and Price's two imagined cases keep it honest where few changed."""
    count = len(changes) + 2
    mean, squares = math.fsum(changes) / count, (math.fsum(change**2 for change in changes) + 2) / count
    reach = _Z * math.sqrt((squares - mean**2) / count)
    return max(-1.0, mean - reach), min(1.0, mean + reach)
