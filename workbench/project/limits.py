"""How much a project may hold. It is counted in the plain data, before any of it becomes an object."""

from collections.abc import Iterator
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.base import is_lines
from workbench.project.cases import MOST_CASE_COLUMNS, MOST_CASES, MOST_CHECKS, MOST_OWN_CHECKS, check_count
from workbench.project.validation import Finding, Place

_MOST_BLOCKS = 1000  # in one layer
_MOST_ENTRIES = {
    "variants": 200,
    "models": 200,
    "checks": MOST_CHECKS,
    "tools": 1000,
    "sources": 1000,
    "variables": 10_000,
}
_MOST_PARTS = 500_000  # each may take a kilobyte of memory, far more than a variable's values do


def check_limits(project: dict[str, Any]) -> None:
    """Leaves what has the wrong shape to validation."""
    cases = project.get("cases")
    typed, rest = (cases.get("more"), {**cases, "more": None}) if isinstance(cases, dict) else (cases, None)
    for place, value, most in (*_collections(project), (("cases",), typed, MOST_CASES)):
        if isinstance(value, list | dict) and len(value) > most:
            cause = tr("It has {found:,} entries, and the limit is {most:,}.", found=len(value), most=most)
            raise InputError(str(Finding(place, cause)))
    if isinstance(typed, list):
        _check_cases([case for case in typed if isinstance(case, dict)])
    settings = {**project, "variables": None, "cases": rest, "session": None}
    if sum(map(len, _containers(settings))) > _MOST_PARTS:
        raise InputError(tr("Its prompt and settings hold more than the limit of {most:,} values.", most=_MOST_PARTS))
    if sum(isinstance(each, dict) for each in _containers(_members(project, "session"))) > _MOST_PARTS:
        raise InputError(tr("Its session holds more than the limit of {most:,} objects.", most=_MOST_PARTS))


def _collections(project: dict[str, Any]) -> Iterator[tuple[Place, Any, int]]:
    yield from (((name,), project.get(name), most) for name, most in _MOST_ENTRIES.items())
    variants = ((("variants", name), variant) for name, variant in _members(project, "variants").items())
    for place, owner in (((), project), *variants):
        for layer, blocks in _members(owner, "layers").items():
            if not is_lines(blocks):
                yield (*place, "layers", layer), blocks, _MOST_BLOCKS


def _members(owner: Any, name: str) -> dict[str, Any]:
    members = owner.get(name) if isinstance(owner, dict) else None
    return members if isinstance(members, dict) else {}


def _check_cases(cases: list[dict[str, Any]]) -> None:
    names = {name for case in cases for name in case}
    if len(names) > MOST_CASE_COLUMNS:
        raise InputError(tr("Its cases have more than the limit of {most:,} columns.", most=MOST_CASE_COLUMNS))
    if check_count(cases, {name: name for name in names}) > MOST_OWN_CHECKS:
        raise InputError(tr("Its cases have more than the limit of {most:,} checks.", most=MOST_OWN_CHECKS))


def _containers(value: dict[str, Any]) -> Iterator[dict[str, Any] | list[Any]]:
    waiting: list[dict[str, Any] | list[Any]] = [value]
    while waiting:
        yield (container := waiting.pop())
        members = container.values() if isinstance(container, dict) else container
        waiting += [member for member in members if isinstance(member, dict | list)]
