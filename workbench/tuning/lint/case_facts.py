"""What the rules ask about the cases. There may be very many, so each answer is worked out once."""

from collections.abc import Collection, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from workbench.cases.case import CaseSet
from workbench.cases.load import load_cases
from workbench.core.errors import InputError
from workbench.core.files import file_stamp, path_inside
from workbench.project.cases import fold, linked_file
from workbench.project.checks import templates_of
from workbench.project.schema import Project
from workbench.tuning.lint.syntax import words_in_tags

_LONGEST_COMPARED = 100_000


def comparable(text: str) -> str:
    return " ".join(text.split()).casefold().rstrip(".?!。？！ ")


class CaseFacts:
    def __init__(self, cases: CaseSet, failure: str = "") -> None:
        self.set, self.failure = cases, failure
        self._columns = {fold(name): name for name in cases.names}
        self.by_text, self.varies, self._longest = cache(self._by_text), cache(self._varies), cache(self._find_longest)

    def __len__(self) -> int:
        return len(self.set.cases)

    def column(self, variable: str) -> str | None:
        """The column that sets it, which a spreadsheet may spell with capitals or spaces."""
        return variable if variable in self.set.names else self._columns.get(fold(variable))

    def values(self, index: int, variables: Collection[str]) -> dict[str, Any]:
        own = self.set.cases[index].values
        return {name: own[column] for name in variables if (column := self.column(name)) and column in own}

    def largest(self, variables: Collection[str]) -> int | None:
        """The case with the most text in these variables, among those that have the most in one."""
        candidates = sorted({self._longest(column) for name in variables if (column := self.column(name))})
        return max(candidates, key=lambda at: sum(map(_size, self.values(at, variables).values())), default=None)

    @cached_property
    def checked_words(self) -> set[str]:
        sources = {source for case in self.set.cases for check in case.checks for source in templates_of(check)}
        return {word for source in sources if "{" in source for word in words_in_tags("jinja2", source)}

    @cached_property
    def has_python_check(self) -> bool:
        return any(check.type == "python" for case in self.set.cases for check in case.checks)

    def _by_text(self, column: str) -> Mapping[str, int]:
        found: dict[str, int] = {}
        for index, case in enumerate(self.set.cases):
            if isinstance(value := case.values.get(column), str) and len(value) <= _LONGEST_COMPARED:
                found.setdefault(comparable(value), index)
        found.pop("", None)
        return found

    def _varies(self, column: str) -> bool:
        first = self.set.cases[0].values.get(column)
        return any(case.values.get(column) != first for case in self.set.cases)

    def _find_longest(self, column: str) -> int:
        sizes = [_size(case.values.get(column, "")) for case in self.set.cases]
        return sizes.index(max(sizes))


def _size(value: Any) -> int:
    return len(str(value))


class CaseReader:
    """Reads the cases again only when they or their file have changed."""

    def __init__(self) -> None:
        self._last: tuple[object, CaseFacts] | None = None

    def read(self, project: Project, folder: Path, wanted: Collection[str]) -> CaseFacts:
        """Blocks."""
        try:
            linked = linked_file(project.cases)
            stamp = linked and file_stamp(path_inside(folder, linked.file))
        except InputError as error:
            return CaseFacts(CaseSet(), error.message)
        kinds = {name: type(value) for name, value in project.variables.items() if not isinstance(value, str | None)}
        version = project.cases, folder, stamp, kinds
        if self._last is None or self._last[0] != version:
            try:
                cases = load_cases(project, folder, wanted)
                self._last = version, CaseFacts(cases if cases.cases else CaseSet())
            except InputError as error:
                self._last = version, CaseFacts(CaseSet(), error.message)
        return self._last[1]
