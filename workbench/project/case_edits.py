"""Edits to a project's cases. An index counts the typed cases only; a linked file is never written to."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from workbench.core.errors import ProjectError
from workbench.core.i18n import tr
from workbench.project.cases import (
    ID,
    CaseFile,
    StoredCase,
    checked_case,
    fold,
    linked_file,
    typed_cases,
)
from workbench.project.edits import update
from workbench.project.schema import Project


def add_cases(project: Project, cases: Iterable[Mapping[str, Any]], index: int | None = None) -> Project:
    typed = typed_cases(project.cases)
    at = len(typed) if index is None else index
    return _with_ids_checked(project, [*typed[:at], *(checked_case(dict(case)) for case in cases), *typed[at:]])


def change_case(project: Project, index: int, changes: Mapping[str, Any]) -> Project:
    """A value of None removes its field. Fields keep their place and their spelling."""
    typed = list(typed_cases(project.cases))
    case = dict(typed[index])
    for name, value in changes.items():
        if value is None:
            case.pop(_key(case, name), None)
        else:
            case[_key(case, name)] = value
    typed[index] = checked_case(case)
    return _with_ids_checked(project, typed) if ID in map(fold, changes) else _with_typed(project, typed)


def set_value(project: Project, index: int, name: str, value: Any) -> Project:
    return change_case(project, index, {name: value})


def remove_cases(project: Project, indexes: Collection[int]) -> Project:
    gone = set(indexes)
    return _with_typed(project, [case for at, case in enumerate(typed_cases(project.cases)) if at not in gone])


def add_column(project: Project, name: str) -> Project:
    """A column exists only in its cases, so an empty table gets its first case."""
    name = _free_name(project, name)
    typed = typed_cases(project.cases) or [{}]
    return _with_typed(project, [checked_case({**case, name: ""}) for case in typed])


def rename_column(project: Project, old: str, new: str) -> Project:
    new = _free_name(project, new, but=old)
    renamed = []
    for case in typed_cases(project.cases):
        key = _key(case, old)
        renamed.append(checked_case({new if name == key else name: value for name, value in case.items()}))
    return _with_ids_checked(project, renamed)


def remove_column(project: Project, name: str) -> Project:
    typed = [dict(case) for case in typed_cases(project.cases)]
    for case in typed:
        case.pop(_key(case, name), None)
    return _with_typed(project, typed)


def link_file(project: Project, file: CaseFile) -> Project:
    """The typed cases stay, and follow those of the file."""
    return update(project, cases=file.model_copy(update={"more": typed_cases(project.cases)}))


def unlink_file(project: Project, keeping: Iterable[Mapping[str, Any]] = ()) -> Project:
    """`keeping` takes the file's place: give it `cases.load.file_cases` to copy the file into the project."""
    return add_cases(update(project, cases=typed_cases(project.cases)), keeping, 0)


def _key(case: StoredCase, name: str) -> str:
    return name if name in case else next((key for key in case if fold(key) == fold(name)), name)


def _free_name(project: Project, name: str, but: str = "") -> str:
    if not fold(name):
        raise ProjectError(tr("A column needs a name."))
    taken = {fold(key) for key in {key for case in typed_cases(project.cases) for key in case}}
    if fold(name) in taken - {fold(but)}:
        raise ProjectError(tr("There is already a column “{name}”.", name=name))
    return name.strip()


def _with_ids_checked(project: Project, typed: list[StoredCase]) -> Project:
    seen = set()
    ids = (value for case in typed for key, value in case.items() if key[:2] == "__" and fold(key) == ID)
    for name in filter(None, (str(value).strip() for value in ids if value is not None)):
        if name in seen:
            raise ProjectError(tr("Another case already has the id “{id}”.", id=name))
        seen.add(name)
    return _with_typed(project, typed)


def _with_typed(project: Project, typed: list[StoredCase]) -> Project:
    file = linked_file(project.cases)
    return update(project, cases=file.model_copy(update={"more": typed}) if file else typed)
