"""The strip above the Test view that names what most stands in the way of a fair result, and offers the fix."""

from collections.abc import Collection
from functools import partial
from itertools import islice

from workbench.cases.case import CaseSet
from workbench.cases.coverage import expected_column
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.phrases import sentences
from workbench.evaluation.confusion import MOST_LABELS
from workbench.evaluation.results import Results
from workbench.project.cases import linked_file
from workbench.ui.projects.document import Document
from workbench.ui.test.case_commands import CaseCommands
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.widgets.notice import Link, Notice
from workbench.ui.wording import without_options

_MOST_LOOKED_AT = 500


class Advice(Notice):
    def __init__(self, document: Document, live: LiveEvaluation, commands: CaseCommands) -> None:
        super().__init__()
        self._document, self._live, self._commands = document, live, commands
        self._case_matters = False  # the user has said so
        live.changed.connect(self._refresh)

    def _refresh(self) -> None:
        live, evaluation = self._live, self._live.evaluation
        if live.problem:
            reading = (tr("How the file is read…"), self._commands.change_reading)
            self.say(
                without_options(live.problem), "danger", [reading] if linked_file(self._document.stored.cases) else []
            )
        elif evaluation and not evaluation.matrix.has_checks:
            self._ask_for_checks()
        elif not live.baseline_problem and (pair := self._near_miss()):
            text = tr("“{given}” fails against “{expected}” only for its upper and lower case.")
            links = [(tr("Ignore case"), self._commands.ignore_case), (tr("Dismiss"), self._insist_on_case)]
            self.say(text.format(expected=pair[0], given=pair[1]), "warning", links)
        else:
            self.say(live.baseline_problem, "warning")

    def _ask_for_checks(self) -> None:
        text = tr("There are no checks, so no answer can pass or fail.")
        links: list[Link] = [(tr("Checks…"), self._commands.edit_checks)]
        cases, read = self._live.cases, self._live.needs.prompt
        if name := expected_column(cases, read) or _column_of_labels(cases, read):
            text = sentences(text, tr("“{name}” looks like the right answer.", name=name))
            links.insert(0, (tr("Check that answers equal it"), partial(self._commands.expect, name)))
        self.say(text, "warning", links)

    def _near_miss(self) -> tuple[str, str] | None:
        live = self._live
        is_strict = any(check.type == "equals" and not check.ignore_case for check in self._document.stored.checks)
        return (
            _failed_by_case(live.results)
            if live.results and is_strict and not (live.run or self._case_matters)
            else None
        )

    def _insist_on_case(self) -> None:
        self._case_matters = True
        self._refresh()


def _column_of_labels(cases: CaseSet, read: Collection[str]) -> str | None:
    """The only one that is always filled, with a few values that recur."""
    some, found = cases.cases[:_MOST_LOOKED_AT], []
    for name in (name for name in cases.names if name not in read and name.isidentifier()):
        labels = {as_text(case.values.get(name, "")) for case in some}
        found += [name] if "" not in labels and 1 < len(labels) <= min(len(some) / 2, MOST_LABELS) else []
    return found[0] if len(found) == 1 else None


def _failed_by_case(results: Results) -> tuple[str, str] | None:
    """An expected label and the given one."""
    cells = (cell for *_, cell in islice(results.finished(), _MOST_LOOKED_AT))
    pairs = (mark.labels for cell in cells for mark in cell.marks if mark.status == "failed" and mark.labels)
    return next(((one, other) for one, other in pairs if one != other and one.casefold() == other.casefold()), None)
