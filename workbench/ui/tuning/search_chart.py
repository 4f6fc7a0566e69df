"""Draws the optimiser's progress: the pass rate on the validation cases, by calls."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor, QPainter

from workbench.core.i18n import tr
from workbench.evaluation.wording import percent
from workbench.tuning.search import Step
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.painting import CENTRE, rounded, write
from workbench.ui.widgets.rate_chart import RateChart, paint_axes, place

_STEPS_IN_WORDS = 20


class SearchChart(RateChart):
    def __init__(self) -> None:
        super().__init__(tr("Validation pass rate by calls"))
        self.steps: Sequence[Step] = ()
        self._calls = 0

    def show_steps(self, steps: Sequence[Step], calls: int) -> None:
        """`calls` is the end of the axis."""
        self.steps, self._calls = tuple(steps), calls
        self._describe(map(_in_words, self.steps[-_STEPS_IN_WORDS:]))

    def _paint(self, painter: QPainter, area: QRect, line: int) -> None:
        legend = tr("━ best so far     ● a prompt that was tried     × dropped early")
        end = tr("{n:,} calls", n=self._calls) if self._calls else tr("calls")
        paint_axes(painter, area, [(rate, f"{rate:.0%}") for rate in (0, 0.25, 0.5, 0.75, 1)], "0", legend, end)
        if self.steps:
            self._paint_steps(painter, area, line)

    def _place(self, area: QRect, calls: int, rate: float) -> QPoint:
        return place(area, calls / max(1, self._calls), rate)

    def _paint_steps(self, painter: QPainter, area: QRect, line: int) -> None:
        shades = colours()
        bests = [self._place(area, step.calls, step.best) for step in self.steps]
        for start, end in pairwise(bests):
            painter.fillRect(start.x(), start.y() - 1, end.x() - start.x() + 1, 2, QColor(shades.accent_text))
            painter.fillRect(end.x() - 1, end.y(), 2, start.y() - end.y(), QColor(shades.accent_text))
        for step in self.steps:
            at = self._place(area, step.calls, step.rate or 0)
            if step.rate is None:
                write(painter, QRect(at.x() - line, at.y() - line, 2 * line, line), "×", shades.muted, CENTRE)
            else:
                ink = shades.accent_text if step.rate == step.best else shades.muted
                rounded(painter, QRect(at.x() - 4, at.y() - 4, 8, 8), ink, 4)
        leader = next(step for step in self.steps if step.best == self.steps[-1].best)
        at, text = self._place(area, leader.calls, leader.best), f"{leader.title}: {percent(leader.best)}"
        width = min(painter.fontMetrics().horizontalAdvance(text) + 4, area.width())
        write(painter, QRect(min(at.x(), area.right() - width), at.y() - line - 5, width, line), text, shades.text)


def _in_words(step: Step) -> str:
    rate = tr("dropped early") if step.rate is None else percent(step.rate)
    return tr("After {calls:,} calls, {title}: {rate}", calls=step.calls, title=step.title, rate=rate)
