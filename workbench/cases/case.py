"""A case as it is run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.i18n import tr
from workbench.project.checks import Check


@dataclass(frozen=True, slots=True)
class Case:
    id: str  # its `__id`, or else a digest of its values; unique in its set
    values: Mapping[str, Any]  # by variable, without the reserved names
    tags: tuple[str, ...] = ()
    must_pass: bool = False
    checks: tuple[Check, ...] = ()  # its own, which come on top of the project's
    line: int | None = None  # in the linked file; None for a case that is typed into the project
    turns: tuple[str, ...] = ()  # those before its `input`
    desk: Mapping[str, str] | None = None  # the files that it starts from


@dataclass(frozen=True, slots=True)
class CaseSet:
    cases: Sequence[Case] = ()
    names: tuple[str, ...] = ()  # of the values, in the order of the columns
    file: str | None = None
    notes: tuple[str, ...] = ()  # what was guessed or skipped
    linked: int = 0  # how many come from the file; the case at `index` is the typed case `index - linked`

    def place(self, index: int) -> str:
        """Where a user finds that case."""
        return place_of(self.file, self.cases[index].line, index)


def place_of(file: str | None, line: int | None, index: int) -> str:
    if file is None or line is None:
        return tr("Case {number}", number=index + 1)
    if is_workbook(file):
        return tr("{name}, row {line}", name=file, line=line)
    return tr("{name}, line {line}", name=file, line=line)


def is_workbook(file: str) -> bool:
    return file.lower().endswith((".xlsx", ".xlsm"))
