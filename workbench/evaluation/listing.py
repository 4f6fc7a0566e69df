"""Which cases a table shows, and in which order."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal, get_args

from workbench.cases.case import CaseSet
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary

Showing = Literal["all", "failed", "disagree", "fixed", "broken", "flaky", "errors"]
SHOWINGS: tuple[Showing, ...] = get_args(Showing)


def showing_titles() -> dict[Showing, str]:
    titles = tr("All"), tr("Failed"), tr("Disagree"), tr("Fixed"), tr("Broke"), tr("Flaky"), tr("Errors")
    return dict(zip(SHOWINGS, titles, strict=True))


@dataclass(frozen=True, slots=True)
class Listing:
    showing: Showing = "all"
    words: str = ""
    only: Collection[int] | None = None
    column: int | None = None  # the one whose failures and changes count; otherwise any
    sort_by: str | int | None = None  # a value's name, or a column
    descending: bool = False

    def rows(self, cases: CaseSet, results: Results | None, summary: Summary | None) -> list[int]:
        """Blocks, for a moment."""
        rows = list(range(len(cases.cases))) if self.only is None else sorted(self.only)
        if self.showing != "all":
            rows = list(filter(self._test(results, summary), rows)) if results and summary else []
        if words := self.words.casefold().split():
            rows = [row for row in rows if _has_all(_searched(cases, results, row), words)]
        if isinstance(name := self.sort_by, str):
            rows.sort(key=lambda row: _in_order(cases.cases[row].values.get(name, "")), reverse=self.descending)
        elif name is not None and results and name < len(results.columns):
            rows.sort(key=lambda row: _worst_first(results, row, name), reverse=self.descending)
        elif self.descending:
            rows.reverse()
        return rows

    def _test(self, results: Results, summary: Summary) -> Callable[[int], bool]:
        every = range(len(results.columns))
        chosen = [self.column] if self.column in every and self.column is not None else every
        if self.showing in ("failed", "errors"):
            wanted = "failed" if self.showing == "failed" else "error"
            return lambda row: any(wanted in results.statuses(row, column) for column in chosen)
        if self.showing == "disagree":
            return lambda row: len({_outcome(results, row, column) for column in every} - {None}) > 1
        found: set[int] = set()
        for column in (summary.columns[index] for index in chosen):
            if self.showing == "flaky":
                found.update(column.flaky)
            for comparison in filter(None, [column.comparison] if self.showing != "flaky" else []):
                found.update(comparison.fixed if self.showing == "fixed" else comparison.broken)
        return found.__contains__


def _outcome(results: Results, case: int, column: int) -> object:
    """Where nothing is checked, columns disagree when their answers differ."""
    if score := results.score(case, column):
        return score.rate
    return next((cell.excerpt for cell in results.cells(case, column) if cell and cell.checked == "unchecked"), None)


def _has_all(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)


def _searched(cases: CaseSet, results: Results | None, row: int) -> str:
    case = cases.cases[row]
    cells = (cell for column in range(len(results.columns)) for cell in results.cells(row, column)) if results else ()
    texts = (*map(as_text, case.values.values()), *case.tags, *(cell.excerpt for cell in cells if cell))
    return "\n".join(texts).casefold()


def _in_order(value: Any) -> tuple[bool, float, str]:
    text = as_text(value)
    is_number = text.removeprefix("-").replace(".", "", 1).isdecimal()
    return not is_number, float(text) if is_number else 0, text.casefold()


def _worst_first(results: Results, case: int, column: int) -> tuple[bool, float, str]:
    found, first = results.statuses(case, column), results.cells(case, column)[0]
    score = found.count("passed") - found.count("failed") - 2 * found.count("error")
    return not found, score, first.excerpt if first else ""
