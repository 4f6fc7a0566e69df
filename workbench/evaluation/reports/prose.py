"""The short reports for people: Markdown, as for a pull request, and plain text for a terminal."""

import re
from collections.abc import Iterator, Sequence

from workbench.core.i18n import tr
from workbench.core.widths import padded, width_of
from workbench.evaluation.gates import unmet_must_pass
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import Figures, case_text, figures, reason_of, remarks, statements

_MOST_IN_MARKDOWN, _MOST_IN_A_TERMINAL = 50, 8
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!$]")


def markdown_report(results: Results, summary: Summary) -> Iterator[str]:
    yield f"# {_plain(results.name)}\n\n" if results.name else ""
    for statement in statements(results, summary):
        yield f"**{_plain(statement.headline)}** {_plain(statement.detail)}\n\n"
    titles, *rows = _table(results, summary)
    yield from (f"| {' | '.join(map(_plain, row))} |\n" for row in (titles, ["---"] * len(titles), *rows))
    for index, remark in enumerate((*remarks(results, summary), *results.notes)):
        yield "\n" * (not index) + f"- {_plain(remark)}\n"
    for title, column, cases in _listings(results, summary):
        yield f"\n## {_plain(title)}\n\n| # | {tr('Case')} | {tr('Result')} |\n| --- | --- | --- |\n"
        for case in cases[:_MOST_IN_MARKDOWN]:
            texts = case_text(results.cases.cases[case]), _result(results, case, column)
            yield f"| {case + 1} | {' | '.join(map(_code, texts))} |\n"
        if (more := len(cases) - _MOST_IN_MARKDOWN) > 0:
            yield "\n" + tr("… and {n:,} more", n=more) + "\n"


def terminal_report(results: Results, summary: Summary) -> Iterator[str]:
    """The verdict comes last, where the eye ends."""
    for title, column, cases in _listings(results, summary):
        yield f"{title}\n"
        for case in cases[:_MOST_IN_A_TERMINAL]:
            yield f"  #{case + 1:<4} {case_text(results.cases.cases[case], 50)}  →  {_result(results, case, column)}\n"
        more = len(cases) - _MOST_IN_A_TERMINAL
        yield ("  " + tr("… and {n:,} more", n=more) + "\n") * (more > 0) + "\n"
    table = _table(results, summary)
    widths = [max(map(width_of, texts)) for texts in zip(*table, strict=True)]
    for row in table:
        yield ("  ".join(padded(text, width) for text, width in zip(row, widths, strict=True)).rstrip() + "\n")
    yield "\n"
    yield from (f"{line}\n" for line in (*remarks(results, summary), *statements(results, summary)))


def _table(results: Results, summary: Summary) -> list[Figures]:
    return [Figures.titles(), *(figures(results, summary, index) for index in range(len(results.columns)))]


def _listings(results: Results, summary: Summary) -> Iterator[tuple[str, int, Sequence[int]]]:
    """What changed in each column, or what failed in a lone one, what erred, and what had to pass."""
    for index, (column, each) in enumerate(zip(results.columns, summary.columns, strict=True)):
        groups = {
            tr("Errors in {column}"): results.cases_with("error", index),
            tr("Must-pass cases that did not pass in {column}"): unmet_must_pass(results, index),
        }
        if each.comparison and each.comparison.pairs:
            groups[tr("Broken by {column}")] = sorted(each.comparison.broken)
            groups[tr("Fixed by {column}")] = sorted(each.comparison.fixed)
        elif sum(bool(other.cases) for other in summary.columns) == 1:
            groups[tr("Failed in {column}")] = results.cases_with("failed", index)
        for title, cases in groups.items():
            if cases:
                yield f"{title.format(column=column.title)} ({len(cases):,})", index, cases


def _result(results: Results, case: int, column: int) -> str:
    cells = list(filter(None, results.cells(case, column)))
    reason = next(filter(None, (reason_of(cell) for cell in cells if results.status(case, cell) != "passed")), "")
    return " ".join((reason or cells[0].excerpt).split())[:160]


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _code(text: str) -> str:
    """Within backticks, nothing that a case or a model says becomes a link, a mention or a picture."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    escaped = re.sub(r"\\*\|", lambda found: found[0][:-1] * 2 + "\\|", text)
    return f"{fence} {escaped} {fence}" if text else ""
