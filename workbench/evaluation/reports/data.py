"""The reports for programs: JSON, JSON Lines and CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.core.jsontext import as_text, format_json
from workbench.evaluation.reports.cells import cell_json, full_cells
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import reason_of

_FORMULA = re.compile(r"[\t\r\0]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_CSV_FIELDS = ("case", "id", "variant", "model", "repeat", "status", "text", "reason", "finish", "seconds", "cost")


def json_report(results: Results, summary: Summary) -> Iterator[str]:
    columns = [_column_json(results, summary, index) for index in range(len(results.columns))]
    head = format_json({"columns": columns, "notes": results.notes})
    yield head.removesuffix("\n}") + ',\n  "cells": ['
    for index, full in enumerate(full_cells(results)):
        yield "," * bool(index) + "\n    " + format_json(cell_json(results, full), None)
    yield "\n  ]\n}\n"


def _column_json(results: Results, summary: Summary, index: int) -> dict[str, Any]:
    column, each = results.columns[index], summary.columns[index]
    comparison, preference = each.comparison, each.preference
    return {
        "variant": column.variant,
        "model": column.model,
        "passed": each.counts["passed"],
        "failed": each.counts["failed"],
        "errors": each.counts["error"],
        "unchecked": each.counts["unchecked"],
        "pass_rate": each.rate,
        "interval": each.interval,
        "vs_baseline": comparison
        and {
            "fixed": len(comparison.fixed),
            "broken": len(comparison.broken),
            "p_value": comparison.p_value,
            "verdict": comparison.verdict,
            "fixed_cases": sorted(comparison.fixed),
            "broken_cases": sorted(comparison.broken),
        },
        "preference": preference and preference._asdict(),
        "flaky_cases": each.flaky,
    }


def jsonl_report(results: Results, _summary: Summary) -> Iterator[str]:
    for full in full_cells(results):
        line = format_json(cell_json(results, full) | {"values": dict(results.cases.cases[full.case].values)}, None)
        # Some readers end a line at these too.
        yield re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def csv_report(results: Results, _summary: Summary) -> Iterator[str]:
    names = results.cases.names
    # The mark tells Excel that it is UTF-8.
    yield "\ufeff" + _csv_line([*_CSV_FIELDS, *(f"values.{name}" if name in _CSV_FIELDS else name for name in names)])
    for full in full_cells(results):
        fields = cell_json(results, full) | {
            "reason": reason_of(full.cell),
            "model": results.columns[full.column].setup,
        }
        values = results.cases.cases[full.case].values
        yield _csv_line([*(fields[name] for name in _CSV_FIELDS), *(as_text(values.get(name, "")) for name in names)])


def _csv_line(fields: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow("'" + each if _is_formula(each) else each for each in fields)
    return line.getvalue()


def _is_formula(field: Any) -> bool:
    return isinstance(field, str) and bool(_FORMULA.match(field)) and not _NUMBER.fullmatch(field)
