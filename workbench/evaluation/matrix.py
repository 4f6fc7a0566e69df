"""Works out each cell's call and checks when they are needed, as all of them would not fit in memory."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from workbench.agent.links import involved
from workbench.calls.cache_keys import call_key
from workbench.calls.compose import Brief, Composition, compose
from workbench.calls.prepare import Call
from workbench.cases.case import CaseSet
from workbench.cases.coverage import check_coverage
from workbench.cases.load import load_cases
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.params import Params
from workbench.core.phrases import clauses, labelled
from workbench.evaluation.checks.checker import BoundCheck, Checker, compares_columns
from workbench.evaluation.episodes import Episode, needs_loop, recipe_of
from workbench.evaluation.job import Bench, Job
from workbench.project.checks import Check
from workbench.project.encode import encode
from workbench.project.schema import Project, split_model
from workbench.project.variants import apply_variant
from workbench.rendering.render import render
from workbench.rendering.values import gather_values

MOST_CELLS = 2_000_000


class Place(NamedTuple):
    case: int
    column: int
    repeat: int


class Needs(NamedTuple):
    """The variables that are read."""

    prompt: tuple[str, ...]
    checks: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.prompt, *self.checks)))


@dataclass(frozen=True, slots=True)
class Task:
    place: Place
    call: Call
    key: bytes
    checks: tuple[BoundCheck, ...]
    values: Mapping[str, Any]
    rival: "Task | None" = None  # the baseline's, where a judge compares the two
    episode: Episode | None = None  # where one call will not do; `call` is then its first


def checker_for(bench: Bench, job: Job) -> Checker:
    return Checker(bench.checks, job.folder, bench.templates, (job.models or job.project.columns())[0].model)


def needs_of(bench: Bench, job: Job) -> Needs:
    """Blocks."""
    prompts = (render(apply_variant(job.project, name), job.folder, bench.templates) for name in job.variant_names)
    read = dict.fromkeys(name for prompt in prompts for name in prompt.variables)
    with suppress(InputError):  # rendering a case reports it
        for linked, folder in islice(involved(job.project, job.folder), 1, None):
            read |= dict.fromkeys(render(linked, folder, bench.templates).variables)
    return Needs(tuple(read), tuple(sorted(checker_for(bench, job).variables(job.project.checks))))


def cases_of(job: Job, needs: Needs) -> CaseSet:
    """Blocks."""
    return load_cases(job.project, job.folder, needs.names, file=job.cases_file, renames=job.renames)


class Matrix:
    """Making it and its tasks blocks, and raises `InputError` for whatever must not be sent."""

    def __init__(self, bench: Bench, job: Job, needs: Needs, cases: CaseSet) -> None:
        self._bench, self.job, self.cases, self.columns = bench, job, cases, job.columns()
        if not cases.cases:
            raise InputError(tr("There are no cases. Add some to the project, or link a file of them."))
        if (size := len(cases.cases) * len(self.columns) * job.repeats) > MOST_CELLS:
            raise InputError(tr("That makes {n:,} cells, and the most is {most:,}.", n=size, most=MOST_CELLS))
        self.size, self.checker = size, checker_for(bench, job)
        with_given = job.project.model_copy(update={"variables": {**job.project.variables, **job.given}})
        self.notes = [*cases.notes, *check_coverage(cases, with_given, needs.prompt, needs.checks)]
        self.notes += [
            tr("The cases set “{name}”, so the value given for it is not used.", name=name)
            for name in job.given
            if name in cases.names
        ]
        if len(self.columns) == 1 and any(map(compares_columns, self.checks())):
            self.notes.append(tr("There is only one column, so a pairwise check without “against” is not made."))
        self.connection = lru_cache(maxsize=None)(lambda model: bench.connections.get(split_model(model)[0]))
        self._bound = lru_cache(maxsize=64)(self._bind)
        self._looping = [needs_loop(apply_variant(job.project, column.variant)) for column in self.columns]
        self._recipe = cache(
            lambda column: recipe_of(apply_variant(job.project, self.columns[column].variant), job.folder)
        )
        for column in self.columns:
            self.connection(column.model)

    def checks(self, cases: Iterable[int] | None = None) -> Iterator[Check]:
        """The project's, and those of the cases."""
        chosen = self.cases.cases if cases is None else (self.cases.cases[index] for index in cases)
        return chain(self.job.project.checks, (check for case in chosen for check in case.checks))

    @property
    def has_checks(self) -> bool:
        return any(self.checks())

    def can_score(self, cases: Iterable[int]) -> bool:
        return not all(map(compares_columns, self.checks(cases)))

    @property
    def checks_digest(self) -> str:
        return _digest(encode(self.job.project.checks))

    @property
    def version(self) -> str:
        """Blocks. It changes with the prompts, their files and the models, and not with the cases or their samples."""
        job, unset = self.job, dict.fromkeys(self.cases.names)
        prompts = (
            compose(job.project, each.entry, job.folder, self._bench.templates, {**job.given, **unset})
            for each in self.columns
        )
        return _digest([[encode(each.entry), _blocks(each.project), each.fingerprint()] for each in prompts])

    def index(self, place: Place) -> int:
        return (place.case * len(self.columns) + place.column) * self.job.repeats + place.repeat

    def cells_of(self, cases: Iterable[int]) -> Sequence[int]:
        """Case by case, so that a case's columns share the blocks that they render alike."""
        width = len(self.columns) * self.job.repeats
        return array("I", (index for case in cases for index in range(case * width, (case + 1) * width)))

    def place(self, index: int) -> Place:
        cell, repeat = divmod(index, self.job.repeats)
        return Place(*divmod(cell, len(self.columns)), repeat)

    def task(self, place: Place, *, with_rival: bool = True) -> Task:
        call = self.call(place)
        values, checks = self._bound(place.case)
        baseline, rival = self.columns[place.column].baseline, None
        if with_rival and baseline is not None and any(check.needs_rival for check in checks):
            rival = self.task(place._replace(column=baseline), with_rival=False)
        if not self.needs_loop(place):
            return Task(place, call, call_key(call, place.repeat), checks, values, rival)
        episode = self.episode(place)
        with self._blaming(place):
            calls = [call, *episode.side_calls(call.composition, self._bench.templates, self._prepared)]
        key = episode.key(calls, place.repeat, self._recipe(place.column))
        return Task(place, call, key, checks, values, rival, episode)

    def needs_loop(self, place: Place) -> bool:
        case = self.cases.cases[place.case]
        return self._looping[place.column] or bool(case.turns or case.desk)

    def episode(self, place: Place, *, streamed: bool = True) -> Episode:
        job, entry, case = self.job, self.columns[place.column].entry, self.cases.cases[place.case]
        brief = Brief.of(job.project, entry, job.folder, {**job.given, **case.values})
        changes: dict[str, Any] = {} if streamed else {"stream": False}
        if place.repeat and (seed := brief.project.params.overridden_by(entry.params).seed) is not None:
            changes["seed"] = seed + place.repeat  # or every repeat would be the same
        if changes:
            brief = replace(
                brief, entry=entry.model_copy(update={"params": Params.model_validate(entry.params.given() | changes)})
            )
        return Episode.of(brief, case)

    def values(self, case: int) -> Mapping[str, Any]:
        """The case's, over the project's."""
        return self._bound(case)[0]

    def call(self, place: Place, *, streamed: bool = True) -> Call:
        with self._blaming(place):
            composition = self.episode(place, streamed=streamed).first(self._bench.templates)
            composition.prompt.check()
            return self._prepared(composition)

    def _prepared(self, composition: Composition) -> Call:
        return self._bench.prepare(composition, self.connection(composition.entry.model))

    @contextmanager
    def _blaming(self, place: Place) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            column = self.columns[place.column]
            where = clauses(self.cases.place(place.case), column.title if len(self.columns) > 1 else "")
            raise type(error)(labelled(where, error.message)) from None

    def _bind(self, index: int) -> tuple[Mapping[str, Any], tuple[BoundCheck, ...]]:
        job, case = self.job, self.cases.cases[index]
        values = gather_values(job.project, job.folder, {**job.given, **case.values}).known
        try:
            return values, self.checker.bind((*job.project.checks, *case.checks), values)
        except InputError as error:
            raise InputError(labelled(self.cases.place(index), error.message)) from None


def _blocks(project: Project) -> list[Any]:
    return [[layer, encode(block.model_copy(update={"id": None}))] for layer, block in project.all_blocks()]


def _digest(value: Any) -> str:
    return hashlib.sha256(format_json(value).encode()).hexdigest()[:12]
