"""A project's cases, ready to run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.cases.case import Case, CaseSet, place_of
from workbench.cases.columns import LEFT_OUT, assign, check_renames, check_twins
from workbench.cases.expected import expected_check
from workbench.cases.files import read_table
from workbench.cases.table import Record, Table
from workbench.cases.values import identity, like_sample
from workbench.core.errors import InputError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.core.phrases import labelled
from workbench.project import cases as stored
from workbench.project.cases import CaseFile, StoredCase, linked_file, typed_cases
from workbench.project.checks import Check
from workbench.project.schema import Project


def load_cases(
    project: Project,
    folder: Path,
    wanted: Collection[str],
    *,
    file: Path | None = None,
    renames: Mapping[str, str] = {},
) -> CaseSet:
    """`wanted` are the variables that are read. `file` takes the place of all the project's cases. Blocks."""
    if file is not None:
        table = Table(CaseFile(file=str(file), map=dict(renames)))
        read_table(table, read_bytes(file), wanted)
        return build_cases(table, [], project.variables, wanted, renames)
    linked = _linked_table(project, folder, wanted, renames)
    return build_cases(linked, typed_cases(project.cases), project.variables, wanted, renames)


def unread_cases(project: Project) -> CaseSet:
    """The typed cases as they stand, so that one which cannot be loaded can still be seen and mended."""
    typed = [{name: value for name, value in case.items() if name[:2] != "__"} for case in typed_cases(project.cases)]
    return CaseSet(
        [Case("", values) for values in typed], tuple(dict.fromkeys(name for case in typed for name in case))
    )


def file_cases(project: Project, folder: Path, wanted: Collection[str]) -> list[StoredCase]:
    """The linked file's cases as they would be typed, for `case_edits.unlink_file`. Blocks."""
    table = _linked_table(project, folder, wanted, {})
    if table is None:
        return []
    build_cases(table, [], project.variables, wanted)  # refuses what could not be run
    targets = _file_targets(table, wanted, {})
    renamed = (_renamed(record.fields, targets) for record in table.records)
    return [{name: value for name, value in case.items() if value != "" or name[:2] != "__"} for case in renamed]


def _linked_table(project: Project, folder: Path, wanted: Collection[str], renames: Mapping[str, str]) -> Table | None:
    linked = linked_file(project.cases)
    if linked is None:
        return None
    table = Table(linked)
    read_table(table, read_bytes(path_inside(folder, linked.file), linked.file), [*wanted, *renames])
    return table


def build_cases(
    table: Table | None,
    typed: list[StoredCase],
    samples: Mapping[str, Any],
    wanted: Collection[str],
    renames: Mapping[str, str] = {},
) -> CaseSet:
    file, records, notes = (table.name, table.records, list(table.notes)) if table else (None, [], [])
    keys = list(dict.fromkeys(name for case in typed for name in case))
    from_file = _file_targets(table, wanted, renames) if table else {}
    check_renames(renames, [*from_file, *keys])
    if table and stored.check_count((record.fields for record in records), from_file) > stored.MOST_OWN_CHECKS:
        cause = tr("Its cases have more than the limit of {most:,} checks.", most=stored.MOST_OWN_CHECKS)
        raise table.error(None, cause)
    from_typed = assign(keys, {*wanted, *from_file.values()}, renames, tidy=False)
    kinds = {name: sample for name, sample in samples.items() if not isinstance(sample, str | None)}
    sources = ((records, from_file), ([Record(None, case) for case in typed], from_typed))
    cases: list[Case] = []
    explicit: dict[str, int] = {}
    for rows, targets in sources:
        for line, fields in rows:
            try:
                case = _case(_renamed(fields, targets), kinds, line)
                if case.id and (other := explicit.setdefault(case.id, len(cases))) != len(cases):
                    where = place_of(file, cases[other].line, other)
                    raise InputError(tr("The id “{id}” is already taken ({place}).", id=case.id, place=where))
            except InputError as error:
                raise InputError(labelled(place_of(file, line, len(cases)), error.message)) from None
            cases.append(case)
    notes += _identify(cases, explicit, file)
    names = dict.fromkeys(name for name in (*from_file.values(), *from_typed.values()) if name and name[:2] != "__")
    if "input" not in names and any("input" in case.values for case in cases):  # from `__turns`
        names = {"input": None, **names}
    return CaseSet(cases, tuple(names), file, tuple(notes), len(records))


def _file_targets(table: Table, wanted: Collection[str], renames: Mapping[str, str]) -> dict[str, str]:
    own = {column: name for column, name in table.reading.map.items() if not name or name not in renames.values()}
    mapping = {**own, **renames}
    try:
        check_renames((column for column, name in own.items() if name), table.headers)
        targets = assign(table.headers, wanted, mapping, tidy=True)
    except InputError as error:
        raise table.error(None, error.message) from None
    check_twins(table, targets, wanted, mapping)
    return targets


def _renamed(fields: Mapping[str, Any], targets: Mapping[str, str]) -> dict[str, Any]:
    renamed = {}
    for header, value in fields.items():
        name = targets[header]
        if name in renamed:
            first = next(each for each in fields if targets[each] == name)
            message = tr("Both “{one}” and “{other}” would fill “{name}”. Rename one or leave it out.")
            raise InputError(message.format(one=first, other=header, name=name))
        if name != LEFT_OUT and value is not None:
            renamed[name] = value
    return renamed


def _case(values: dict[str, Any], kinds: Mapping[str, Any], line: int | None) -> Case:
    """Its id stays empty unless it has an `__id`."""
    reserved = {name: values.pop(name) for name in [name for name in values if name[:2] == "__"]}
    for name in kinds.keys() & values.keys():
        if isinstance(values[name], str):
            values[name] = like_sample(name, values[name], kinds[name])
    if not reserved:
        return Case("", values, line=line)
    turns = stored.read_turns(reserved.get(stored.TURNS, []))
    if turns and values.get("input", "") == "":
        turns, values["input"] = turns[:-1], turns[-1]
    return Case(
        stored.read_id(reserved.get(stored.ID, "")),
        dict(values),  # a copy is smaller, as a dict never shrinks
        stored.read_tags(reserved[stored.TAGS]) if stored.TAGS in reserved else (),
        stored.read_yes_no(reserved.get(stored.MUST_PASS, ""), stored.MUST_PASS),
        (*stored.read_checks(reserved.get(stored.CHECKS, [])), *_expected_checks(reserved)),
        line,
        turns,
        stored.read_desk(reserved.get(stored.DESK, "")),
    )


def _expected_checks(reserved: Mapping[str, Any]) -> Iterator[Check]:
    for name in sorted(reserved, key=lambda name: (len(name), name)):
        if name.startswith(stored.EXPECTED) and (text := as_text(reserved[name])).strip():
            try:
                yield expected_check(text)
            except InputError as error:
                raise InputError(labelled(name, error.message)) from None


def _told_apart_by(case: Case) -> Mapping[str, Any]:
    return (
        {**case.values, stored.TURNS: case.turns or "", stored.DESK: case.desk or ""}
        if case.turns or case.desk
        else case.values
    )


def _identify(cases: list[Case], explicit: Collection[str], file: str | None) -> Iterable[str]:
    """Give the cases without an id that of their values."""
    alike: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        if not case.id:
            alike[identity(_told_apart_by(case))].append(index)
    repeats: list[int] = []
    for digest, indexes in alike.items():
        repeats += indexes[1:]
        if len(indexes) > 1:  # ordered by what else they hold, so that sorting the file swaps no ids
            indexes.sort(key=lambda at: repr((cases[at].checks, cases[at].tags, cases[at].must_pass)))
        for number, index in enumerate(indexes, 1):
            name = digest if number == 1 else f"{digest}-{number}"
            while name in explicit:
                name += "+"
            cases[index] = replace(cases[index], id=name)
    if not repeats:
        return []
    first = min(repeats)
    return [
        trn(
            "{n} case has the same values as an earlier one, and counts again ({place}).",
            "{n} cases have the same values as an earlier one, and count again (first: {place}).",
            len(repeats),
            place=place_of(file, cases[first].line, first),
        )
    ]
