"""An evaluation's result in sentences, the same in the window, the terminal and the reports."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.cases.case import Case
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.core.money import money
from workbench.core.phrases import labelled, sentences, shortened, with_semicolons
from workbench.evaluation.results import Cell, Results, Status
from workbench.evaluation.summary import ColumnSummary, Comparison, Summary

SIGNS: dict[Status, str] = {"passed": "✓", "failed": "✗", "error": "!", "unchecked": "–"}
NOTHING = "–"


class Statement(NamedTuple):
    kind: str  # a verdict, "unchecked", "error", or nothing
    headline: str
    detail: str = ""
    column: int | None = None

    def __str__(self) -> str:
        return sentences(self.headline, self.detail)


def status_word(status: str) -> str:
    """For a cell's status, or a verdict."""
    words = {"passed": tr("passed"), "failed": tr("failed"), "error": tr("error"), "unchecked": tr("unchecked")}
    return (words | {"better": tr("better"), "worse": tr("worse"), "unclear": tr("unclear")})[status]


def percent(rate: float) -> str:
    """Only all is 100%, and only none 0%."""
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def points(change: float) -> str:
    return f"{round(change * 100, 1) + 0:+.1f}".replace("-", "−")


def seconds_text(seconds: float) -> str:
    return tr("{seconds:.2f} s", seconds=seconds)


def case_text(case: Case, longest: int = 70) -> str:
    """Enough of its values to know it by."""
    text = " · ".join(" ".join(as_text(value)[: longest * 2].split()) for value in case.values.values() if value != "")
    return shortened(text, longest)


def reason_of(cell: Cell) -> str:
    """Why it did not pass."""
    faults = (labelled(mark.check, mark.reason) for mark in cell.marks if mark.status in ("failed", "error"))
    return cell.error.message if cell.error else with_semicolons(*faults)


def asides(results: Results, case: int, cell: Cell) -> list[str]:
    endings = {"length": [tr("(cut off)")], "filtered": [tr("(withheld)")]}
    return [tr("(ruled)")] * (results.ruling(case, cell) is not None) + endings.get(cell.finish, [])


def statements(results: Results, summary: Summary) -> list[Statement]:
    counts, found = summary.counts, []
    for index, column in enumerate(summary.columns):
        if column.comparison and column.comparison.pairs:
            found.append(_compared(results, summary, index, column.comparison))
        if column.preference:
            found.append(_preferred(results, index, column))
    if found or not counts:
        return found
    if counts["passed"] or counts["failed"]:
        return [_alone(results, index, each) for index, each in enumerate(summary.columns) if each.cases]
    if counts["unchecked"]:
        detail = tr("There are no checks, so no answer has passed or failed.")
        return [Statement("unchecked", tr("Nothing was checked."), detail)]
    return [Statement("error", tr("Nothing could be scored."), reason_of(next(results.finished())[-1]))]


def remarks(results: Results, summary: Summary) -> Iterator[str]:
    """What else bears on the verdict."""
    counts, saved = summary.counts, summary.saved
    if counts["error"] and (counts["passed"] or counts["failed"]):
        yield trn("{n:,} cell erred and is left out.", "{n:,} cells erred and are left out.", counts["error"])
    if counts["unchecked"] and (counts["passed"] or counts["failed"]):
        yield trn("{n:,} cell has no check.", "{n:,} cells have no check.", counts["unchecked"])
    if cut := sum(column.cut_off for column in summary.columns):
        yield trn("{n:,} answer was cut off or withheld.", "{n:,} answers were cut off or withheld.", cut)
    if flaky := len({case for column in summary.columns for case in column.flaky}):
        yield trn("{n:,} case is flaky: its repeats disagree.", "{n:,} cases are flaky: their repeats disagree.", flaky)
    if summary.judged:
        yield trn(
            "The judge agreed with {agreed:,} of your {n:,} ruling.",
            "The judge agreed with {agreed:,} of your {n:,} rulings.",
            summary.judged,
            agreed=summary.agreed,
        )
    if saved and saved.checks_digest != results.checks_digest:
        yield tr("The checks have changed since {baseline}.", baseline=saved.title)
    if saved and counts and not any(each.comparison and each.comparison.pairs for each in summary.columns):
        yield tr("No case was scored both now and in {baseline}.", baseline=saved.title)


class Figures(NamedTuple):
    """One column's row in a table."""

    variant: str
    model: str
    passed: str
    interval: str
    against: str
    errors: str
    time: str
    cost: str

    @classmethod
    def titles(cls) -> "Figures":
        names = tr("Variant"), tr("Model"), tr("Passed"), tr("95% interval"), tr("Against baseline"), tr("Errors")
        return cls(*names, tr("Median time"), tr("Per 1,000 calls"))


def figures(results: Results, summary: Summary, index: int) -> Figures:
    column, each = results.columns[index], summary.columns[index]
    unscored = tr("unchecked") if each.counts["unchecked"] else NOTHING
    has_answers = each.counts.total() > each.counts["error"]
    return Figures(
        column.variant,
        column.setup,
        unscored if each.rate is None else percent(each.rate),
        f"{percent(each.interval[0])} – {percent(each.interval[1])}" if each.interval else NOTHING,
        sentences(*against(results, summary, index)) or NOTHING,
        f"{each.counts['error']:,}",
        NOTHING if each.seconds is None else seconds_text(each.seconds),
        money(each.dollars_a_thousand) if has_answers else NOTHING,
    )


def against(results: Results, summary: Summary, index: int) -> tuple[str, str]:
    """Such as "+8.5 better" and "than main"."""
    comparison = summary.columns[index].comparison
    if not comparison or not comparison.pairs:
        return "", ""
    name = tr("before") if comparison.baseline is None else _names(results, index, comparison.baseline)[1]
    link = tr("against {name}") if comparison.verdict == "unclear" else tr("than {name}")
    return f"{points(comparison.change)} {status_word(comparison.verdict)}", link.format(name=name)


def _names(results: Results, index: int, baseline: int) -> tuple[str, str, str]:
    """What tells two columns apart, and the opening of a sentence if what they share needs saying."""
    one, other = results.columns[index], results.columns[baseline]
    if len({column.setup for column in results.columns}) == 1 or " · " not in one.title:
        return one.title, other.title, ""
    if one.setup == other.setup:
        return one.variant, other.variant, tr("On {model}, ", model=one.short_setup)
    if one.variant == other.variant:
        return one.short_setup, other.short_setup, tr("With “{variant}”, ", variant=one.variant)
    return one.title, other.title, ""


def _compared(results: Results, summary: Summary, index: int, comparison: Comparison) -> Statement:
    column = results.columns[index]
    if comparison.baseline is not None:
        one, other, start = _names(results, index, comparison.baseline)
        other = f"“{other}”"
    else:
        assert summary.saved
        one, other, start, saved = column.title, summary.saved.title, "", summary.saved.counterpart(column)
        if (saved.variant, saved.setup) != (column.variant, column.setup):
            other = tr("“{variant}” on {model} in {run}", variant=saved.variant, model=saved.setup, run=other)
    headline = start + _headline(comparison).format(one=f"“{one}”", other=other, n=abs(comparison.change) * 100)
    return Statement(comparison.verdict, headline, _detail(comparison, len(results.cases.cases)), index)


def _detail(comparison: Comparison, cases: int) -> str:
    fixed, broken = len(comparison.fixed), len(comparison.broken)
    if comparison.pairs < cases:
        counts = trn(
            "It fixes {n:,} case and breaks {broken:,} of the {pairs:,} that both scored",
            "It fixes {n:,} cases and breaks {broken:,} of the {pairs:,} that both scored",
            fixed,
            broken=broken,
            pairs=comparison.pairs,
        )
    else:
        counts = trn(
            "It fixes {n:,} case and breaks {broken:,}",
            "It fixes {n:,} cases and breaks {broken:,}",
            fixed,
            broken=broken,
        )
    if comparison.bias == "failures":
        text = tr("{counts}. These had all failed somewhere, so they hide what may have broken. Run the others too.")
    elif comparison.bias == "repeats":
        text = tr("{counts}. These counts are fair only with the same number of repeats on both sides.")
    else:
        text = tr("{counts} ({change} points, 95% interval {low} to {high}).")
    low, high = (points(end).removeprefix("+") for end in comparison.interval)
    return text.format(counts=counts, change=points(comparison.change), low=low, high=high)


def _headline(comparison: Comparison) -> str:
    if comparison.bias:
        return tr("{one} cannot be compared with {other} yet.")
    if comparison.verdict == "unclear" and comparison.fixed and not comparison.broken:
        return tr("{one} breaks no case against {other}, but its gain could be chance.")
    if comparison.verdict == "unclear":
        return tr("{one} and {other} are too close to tell.")
    # With repeats, many small gains may come with a few large losses.
    if comparison.verdict == "better":
        return (
            tr("{one} beats {other} by {n:.1f} points.")
            if comparison.change > 0
            else tr("{one} beats {other} in most cases that changed.")
        )
    return (
        tr("{one} trails {other} by {n:.1f} points.")
        if comparison.change < 0
        else tr("{one} trails {other} in most cases that changed.")
    )


def _preferred(results: Results, index: int, column: ColumnSummary) -> Statement:
    assert column.preference
    wins, losses, ties, verdict = column.preference
    one, other, start = _names(results, index, results.columns[index].baseline or 0)
    headline = {
        "better": tr("“{one}” is preferred to “{other}” by the judge."),
        "worse": tr("“{other}” is preferred to “{one}” by the judge."),
        "unclear": tr("“{one}” and “{other}” are too close for the judge to tell."),
    }[verdict]
    detail = tr(
        "“{one}” won {wins:,}, lost {losses:,} and tied {ties:,}.", one=one, wins=wins, losses=losses, ties=ties
    )
    return Statement(verdict, start + headline.format(one=one, other=other), detail, index)


def _alone(results: Results, index: int, column: ColumnSummary) -> Statement:
    assert column.rate is not None and column.interval
    headline = trn(
        "“{name}” passes {rate} of {n:,} case.",
        "“{name}” passes {rate} of {n:,} cases.",
        column.cases,
        name=results.columns[index].title,
        rate=percent(column.rate),
    )
    low, high = map(percent, column.interval)
    return Statement("", headline, tr("The 95% interval is {low} to {high}.", low=low, high=high), index)
