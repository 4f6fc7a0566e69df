"""The report as one HTML page. It has no script, and loads nothing."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from workbench.core.i18n import language, tr
from workbench.core.jsontext import as_text
from workbench.core.phrases import labelled
from workbench.core.resources import resource_path
from workbench.evaluation import wording
from workbench.evaluation.charts import chart_of
from workbench.evaluation.confusion import confusion_of
from workbench.evaluation.listing import SHOWINGS, Listing, showing_titles
from workbench.evaluation.reports.cells import full_cells
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary

MOST_CELLS = 10_000  # a browser is slow with more
LONGEST_TEXT = 2000


def html_report(results: Results, summary: Summary) -> Iterator[str]:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["clipped"] = _clipped
    template = environment.from_string(resource_path("reports", "report.html").read_text(encoding="utf-8"))
    groups = {name: set(Listing(name).rows(results.cases, results, summary)) for name in SHOWINGS}
    groups["all"] = {case for case, *_ in results.finished()}
    # Where not all fit, those that changed or failed come first.
    by_interest = sorted(groups["all"], key=lambda case: [case not in groups[n] for n in ("broken", "fixed", "failed")])
    shown = sorted(by_interest[: max(1, MOST_CELLS // (len(results.columns) * results.repeats))])
    every = range(len(results.columns))
    return template.generate(
        language=language(),
        tr=tr,
        labelled=labelled,
        wording=wording,
        results=results,
        summary=summary,
        charts=[chart for measure in ("cost", "time") if (chart := chart_of(results, summary, measure)).points],
        confusions=[(results.columns[at], found) for at in every if (found := confusion_of(results, at))],
        filters=[(name, title, len(groups[name])) for name, title in showing_titles().items() if groups[name]],
        left_out=len(groups["all"]) - len(shown),
        rows=_rows(results, shown, {name: cases for name, cases in groups.items() if name != "all"}),
    )


def _rows(results: Results, cases: list[int], groups: dict[Any, set[int]]) -> Iterator[dict[str, Any]]:
    chosen = set(cases)
    cells = full_cells(results, (cell for cell in results.finished() if cell[0] in chosen))
    for case, same in groupby(cells, lambda full: full.case):
        own = list(same)
        yield {
            "index": case,
            "case": results.cases.cases[case],
            "groups": [name for name, members in groups.items() if case in members],
            "columns": [[full for full in own if full.column == column] for column in range(len(results.columns))],
        }


def _clipped(value: Any) -> str:
    text = as_text(value)
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + " ⋯"
