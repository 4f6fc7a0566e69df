"""JUnit XML: a suite for each column, and a test for each cell. An unchecked one is skipped, never passed."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import quoteattr

from workbench.core.i18n import tr
from workbench.evaluation.reports.cells import FullCell, full_cells
from workbench.evaluation.results import Results
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import case_text, reason_of

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ELEMENTS = {"failed": "failure", "error": "error", "unchecked": "skipped"}


def junit_report(results: Results, summary: Summary) -> Iterator[str]:
    return (_NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], part) for part in _parts(results, summary))


def _parts(results: Results, summary: Summary) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name={quoteattr(results.name)}>\n'
    for index, (column, each) in enumerate(zip(results.columns, summary.columns, strict=True)):
        counts = each.counts
        yield (
            f'<testsuite name={quoteattr(column.title)} tests="{counts.total()}" failures="{counts["failed"]}"'
            f' errors="{counts["error"]}" skipped="{counts["unchecked"]}">\n'
        )
        for full in full_cells(results, (cell for cell in results.finished() if cell[1] == index)):
            yield tostring(_test(results, full), "unicode") + "\n"
        yield "</testsuite>\n"
    yield "</testsuites>\n"


def _test(results: Results, full: FullCell) -> Element:
    case, cell = results.cases.cases[full.case], full.cell
    name = f"{case_text(case)} [{case.id}]" + (f" #{full.repeat + 1}" if results.repeats > 1 else "")
    test = Element("testcase", classname=results.columns[full.column].title, name=name, time=str(cell.seconds or 0))
    if full.status != "passed":
        usual = tr("There is no check.") if full.status == "unchecked" else tr("Overruled by the user.")
        SubElement(test, _ELEMENTS[full.status], message=reason_of(cell) or usual).text = full.shown_text
    return test
