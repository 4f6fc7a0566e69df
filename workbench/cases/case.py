"""A case as it is run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.project.checks import Check


@dataclass(frozen=True, slots=True)
class Case:
    id: str  # its `__id`, or else a digest of its values; unique in its set
    values: Mapping[str, Any]  # by variable, without the reserved names
    tags: tuple[str, ...] = ()
    must_pass: bool = False
    checks: tuple[Check, ...] = ()  # its own, which come on top of the project's
    line: int | None = None  # in the linked file; None for a case that is typed into the project


@dataclass(frozen=True, slots=True)
class CaseSet:
    cases: Sequence[Case] = ()
    names: tuple[str, ...] = ()  # of the values, in the order of the columns
    file: str | None = None
    notes: tuple[str, ...] = ()  # what was guessed or skipped
