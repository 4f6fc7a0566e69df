"""Parts the cases into those to learn from, those to choose by, and those held out for the verdict."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from workbench.cases.columns import likely_expected, matching
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.core.suggest import nearest_or_all
from workbench.tuning.ablation import fewest_cases
from workbench.tuning.lab import Lab
from workbench.tuning.lint.case_facts import comparable
from workbench.tuning.pieces import inputs_of
from workbench.tuning.shots import among_examples

FEWEST = fewest_cases(1)  # in each part

_WORDS = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("validation", "val", "valid", "dev"), 1),
    **dict.fromkeys(("test", "heldout", "holdout"), 2),
}


@dataclass(slots=True)
class Split:
    """Each part is shuffled, so that its start is a fair sample of it."""

    training: list[int]
    validation: list[int]
    held_out: list[int]
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        sizes = {"training": len(self.training), "validation": len(self.validation), "held": len(self.held_out)}
        return tr("{training:,} training, {validation:,} validation and {held:,} held-out cases", **sizes)


def split_cases(lab: Lab, seed: int, column: str | None) -> Split:
    """Blocks. Cases with the same input stay together, or a held-out one would not be unseen."""
    lab.require_cases(len(lab.scored), 3 * FEWEST)
    twins = _Twins(lab, seed)
    split = _by_column(lab, twins, column) if column else _by_lot(lab, twins)
    if copies := len(split.held_out) - len(distinct := twins.distinct(split.held_out)):
        split.held_out = distinct
        split.notes.append(
            trn(
                "{n:,} held-out case is a copy of another, so it is not scored.",
                "{n:,} held-out cases are copies of others, so they are not scored.",
                copies,
            )
        )
    if seen := among_examples(lab, [*split.validation, *split.held_out]):
        split.validation, split.held_out = (
            [c for c in part if c not in seen] for part in (split.validation, split.held_out)
        )
        split.notes.append(
            trn(
                "{n:,} case is among the prompt's examples already, so it is not scored.",
                "{n:,} cases are among the prompt's examples already, so they are not scored.",
                len(seen),
            )
        )
    if min(len(split.validation), len(split.held_out)) < FEWEST or not split.training:
        message = tr("That leaves {parts}. It takes some training cases, and {n} different ones of each other kind.")
        raise InputError(message.format(parts=split, n=FEWEST))
    return split


class _Twins:
    """Cases with the same input, or if only few inputs differ, with the same values. They share a lot."""

    def __init__(self, lab: Lab, seed: int) -> None:
        self._cases, inputs = lab.cases.cases, sorted(inputs_of(lab))
        self._read = [name for name in lab.cases.names if name in lab.needs.prompt]
        self._checked = [name for name in lab.cases.names if name in lab.needs.checks and name not in self._read]
        self._label = likely_expected(self._checked) or next(iter(self._checked), "")
        keys = {case: self._key(case, inputs) for case in lab.scored}
        if len(set(keys.values())) < 3 * FEWEST:
            keys = {case: self._key(case, self._read) for case in lab.scored}
        lots: dict[str, bytes] = {}
        for case, key in keys.items():  # the least of the twins' own, so that the order of rows does not matter
            own = self._own_lot(case, seed)
            lots[key] = min(own, lots.get(key, own))
        self.lot = {case: lots[key] for case, key in keys.items()}.__getitem__

    def distinct(self, cases: Iterable[int]) -> list[int]:
        """The first of those that are asked and checked alike."""
        first: dict[tuple[str, str], int] = {}
        for case in cases:
            checked = repr((self._texts(case, self._checked), self._cases[case].checks))
            first.setdefault((self._key(case, self._read), checked), case)
        return list(first.values())

    def _texts(self, case: int, names: Iterable[str]) -> list[str]:
        return [as_text(self._cases[case].values.get(name, "")) for name in names]

    def _key(self, case: int, names: Iterable[str]) -> str:
        own = self._cases[case]
        return json.dumps([list(map(comparable, self._texts(case, names))), own.turns, own.desk])

    def _own_lot(self, case: int, seed: int) -> bytes:
        own, values = self._cases[case], [" ".join(text.casefold().split()) for text in self._texts(case, self._read)]
        return hashlib.sha256(json.dumps([seed, values, own.turns, own.desk]).encode()).digest()

    def shuffled(self, cases: Iterable[int]) -> list[int]:
        return sorted(cases, key=self.lot)

    def dealt(self, cases: Sequence[int], parts: int) -> list[list[int]]:
        """In turn, one label after the other, so that each part gets its share of each."""
        groups: defaultdict[bytes, list[int]] = defaultdict(list)
        for case in self.shuffled(cases):
            groups[self.lot(case)].append(case)
        labels = {lot: as_text(self._cases[group[0]].values.get(self._label, "")) for lot, group in groups.items()}
        has_classes = len(set(labels.values())) * parts <= len(labels)
        order = sorted(groups, key=labels.__getitem__) if has_classes else list(groups)
        return [self.shuffled(case for lot in order[at::parts] for case in groups[lot]) for at in range(parts)]


def _by_lot(lab: Lab, twins: _Twins) -> Split:
    held_out, validation, training = twins.dealt(lab.scored, 3)
    return Split(training, validation, held_out)


def _by_column(lab: Lab, twins: _Twins, column: str) -> Split:
    name = matching(column, lab.cases.names)
    if name is None:
        raise InputError(
            tr("The cases have no column “{name}”.", name=column) + nearest_or_all(column, lab.cases.names)
        )
    parts: list[list[int]] = [[], [], []]
    for case in lab.scored:
        value = as_text(lab.cases.cases[case].values.get(name, ""))
        if (part := _WORDS.get("".join(filter(str.isalpha, value.casefold())))) is None:
            message = tr("{place}: “{name}” is “{value}”. It must be train, validation (or dev), or test.")
            raise InputError(message.format(place=lab.cases.place(case), name=name, value=value))
        parts[part].append(case)
    held = set(map(twins.lot, parts[2]))
    training, validation = ([case for case in part if twins.lot(case) not in held] for part in parts[:2])
    notes = []
    if repeated := len(parts[0]) + len(parts[1]) - len(training) - len(validation):
        notes.append(
            trn(
                "{n:,} case repeats a held-out one, so the search does not see it.",
                "{n:,} cases repeat held-out ones, so the search does not see them.",
                repeated,
            )
        )
    if not (training and validation):
        training, validation = twins.dealt([*training, *validation], 2)
    return Split(twins.shuffled(training), twins.shuffled(validation), twins.shuffled(parts[2]), notes)
