"""Chooses some of the cases."""

import hashlib
from collections.abc import Collection, Sequence

from workbench.cases.case import CaseSet
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import did_you_mean, nearest_or_all
from workbench.evaluation.evaluation import Evaluation


def all_tags(cases: CaseSet) -> list[str]:
    return sorted({tag for case in cases.cases for tag in case.tags})


def tagged(cases: CaseSet, tags: Collection[str]) -> list[int]:
    """Those that have any of the tags."""
    known = all_tags(cases)
    for tag in (tag for tag in tags if tag not in known):
        hint = nearest_or_all(tag, known) if known else ""
        raise InputError(tr("No case has the tag “{tag}”.", tag=tag) + hint)
    return [index for index, case in enumerate(cases.cases) if any(tag in tags for tag in case.tags)]


def named(cases: CaseSet, names: Collection[str]) -> list[int]:
    """By id, or else by the number that tables and reports show."""
    known = {str(index + 1): index for index in range(len(cases.cases))}
    ids = {case.id: index for index, case in enumerate(cases.cases)}
    known |= ids
    for name in (name for name in names if name not in known):
        raise InputError(tr("There is no case “{name}”.", name=name) + did_you_mean(name, list(ids)[:10_000]))
    return sorted({known[name] for name in names})


def sample(cases: CaseSet, among: Sequence[int], size: int) -> list[int]:
    """The same one every time, so that runs can be compared. A larger sample includes a smaller."""

    def lot(index: int) -> bytes:
        return hashlib.sha256(cases.cases[index].id.encode(errors="replace")).digest()

    return sorted(sorted(among, key=lot)[:size])


def failing(evaluation: Evaluation) -> list[int]:
    """Blocks. Those that fail or err now, and those that did before an edit and have not been run since."""
    results, entry = evaluation.results, evaluation.bench.earlier.before(evaluation)
    before, every = entry.read().failing() if entry else set(), range(len(results.columns))
    return [
        index
        for index, case in enumerate(results.cases.cases)
        if any(status in ("failed", "error") for column in every for status in results.statuses(index, column))
        or (case.id in before and any(None in results.cells(index, column) for column in every))
    ]
