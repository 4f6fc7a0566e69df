"""Quality against cost or time, as places from 0 to 1, for the window and the report to draw."""

import math
from dataclasses import dataclass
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

    def label_heights(self, width: float, height: float) -> list[float]:
        """For labels of that size, moved apart where they would meet. One stands on its point's inner side."""
        placed: list[tuple[float, float]] = []
        for point in self.points:
            middle = point.x + (width if point.x < 0.5 else -width) / 2
            offers = (point.y + step * sign * height for step in range(len(self.points) + 1) for sign in (1, -1))
            free = (
                y
                for y in offers
                if 0 <= y <= 1
                and all(abs(x - middle) >= width or abs(y - other) > height * 0.99 for x, other in placed)
            )
            placed.append((middle, next(free, point.y)))
        return [y for _, y in placed]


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
