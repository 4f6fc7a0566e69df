"""Which labels a column gave for which."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from workbench.evaluation.results import Results

MOST_LABELS = 30
OTHER = ""  # stands for every answer that is not one of the labels


@dataclass(frozen=True, slots=True)
class Confusion:
    expected: tuple[str, ...]
    given: tuple[str, ...]  # the same, and then OTHER if it occurs
    cases: dict[tuple[str, str], list[int]]  # by expected and given, once for each cell

    def count(self, expected: str, given: str) -> int:
        return len(self.cases.get((expected, given), ()))


def confusion_of(results: Results, column: int) -> Confusion | None:
    """None unless a check compares answers with a few labels that recur."""
    found: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for case in range(len(results.cases.cases)):
        for cell in filter(None, results.cells(case, column)):
            first = {mark.check: mark.labels for mark in reversed(cell.marks) if mark.labels}
            for check, pair in first.items():
                found[check].append((case, *pair))
    for pairs in found.values():
        labels = Counter(expected for _, expected, _ in pairs)
        if 1 < len(labels) <= MOST_LABELS and len(labels) < len({case for case, *_ in pairs}):
            cases: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
            for case, expected, given in pairs:
                cases[expected, given if given in labels else OTHER].append(case)
            names = tuple(sorted(labels))
            return Confusion(names, (*names, *[OTHER] * any(given == OTHER for _, given in cases)), dict(cases))
    return None
