"""Quality against cost or time, as places from 0 to 1, for the window and the report to draw."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

from workbench.core.i18n import tr
from workbench.core.money import money
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import percent, seconds_text

Measure = Literal["cost", "time"]


class Point(NamedTuple):
    title: str
    x: float
    y: float
    low: float
    high: float
    description: str


@dataclass(frozen=True, slots=True)
class Chart:
    caption: str
    points: tuple[Point, ...]
    x_ticks: tuple[tuple[float, str], ...]
    y_ticks: tuple[tuple[float, str], ...]

    def label_heights(self, width: float, height: float) -> dict[int, float]:
        """By the index of their points, for labels of that size, which stand on a point's inner side.

        They are moved apart where they would meet. If they cannot all fit, those of the lowest rates are left out.
        """
        heights: dict[int, float] = {}
        for index in sorted(range(len(self.points)), key=lambda index: -self.points[index].y):
            tried = _stacked([self.points[each] for each in (*heights, index)], width, height)
            if max(tried) <= 1:
                heights = dict(zip((*heights, index), tried, strict=True))
        return heights


def _stacked(points: list[Point], width: float, height: float) -> list[float]:
    """The highest comes first. Each gives way downwards, and then those at the bottom push the others up again."""
    middles = [point.x + (width if point.x < 0.5 else -width) / 2 for point in points]
    meeting = [(a, b) for a, b in combinations(range(len(points)), 2) if abs(middles[a] - middles[b]) < width]
    heights = [point.y for point in points]
    for upper, lower in meeting:
        heights[lower] = max(0, min(heights[lower], heights[upper] - height))
    for upper, lower in reversed(meeting):
        heights[upper] = max(heights[upper], heights[lower] + height - 1e-9)  # rounding must not lift one over the top
    return heights


def chart_of(results: Results, summary: Summary, measure: Measure) -> Chart:
    """A column whose cost or time is unknown is left out."""
    word = money if measure == "cost" else seconds_text
    caption = tr("cost of 1,000 calls") if measure == "cost" else tr("median time")
    known = [
        (column.title, amount, each.rate, each.interval)
        for column, each in zip(results.columns, summary.columns, strict=True)
        if (amount := each.dollars_a_thousand if measure == "cost" else each.seconds) is not None
        and each.rate is not None
        and each.interval
    ]
    if not known:
        return Chart(caption, (), (), ())
    most = max(amount for _, amount, *_ in known)
    lowest, highest = min(low for *_, (low, _) in known), max(high for *_, (_, high) in known)
    step = next(step for step in (1, 2, 5, 10, 20, 25) if (highest - lowest) * 100 <= step * 4)
    bottom, top = math.floor(lowest * 100 / step) * step, math.ceil(highest * 100 / step) * step

    def height(rate: float) -> float:
        return (rate * 100 - bottom) / (top - bottom)

    points = tuple(
        Point(title, amount / (most or 1), height(rate), height(low), height(high), f"{percent(rate)}, {word(amount)}")
        for title, amount, rate, (low, high) in known
    )
    x_ticks = ((0.0, word(0)), *([(1.0, word(most))] if most else []))
    return Chart(caption, points, x_ticks, tuple((height(n / 100), f"{n}%") for n in range(bottom, top + 1, step)))
