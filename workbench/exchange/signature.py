"""What a prompt asks of a program that uses it. A sample value never stands in for missing data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.agent.links import involved
from workbench.cases.case import CaseSet
from workbench.cases.load import load_cases
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import nearest_or_all
from workbench.project.schema import Project
from workbench.rendering.outcome import Use
from workbench.rendering.render import render
from workbench.rendering.templates import Templates
from workbench.rendering.values import gather_values


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    required: bool
    sample: Any  # the project's value, else the first case's; None if there is none
    use: Use = "text"

    @property
    def default(self) -> Any:
        return None if self.required else self.sample


@dataclass(frozen=True, slots=True)
class Signature:
    variables: tuple[Variable, ...]  # those that are read, in order of first use
    unread: frozenset[str]  # the project has them too, for another variant or for its checks
    cases: CaseSet

    def check(self, values: Mapping[str, Any]) -> None:
        names = [each.name for each in self.variables]
        for name in values:
            if name not in names and name not in self.unread:
                hint = nearest_or_all(str(name), names) if names else ""
                raise InputError(tr("The prompt has no variable “{name}”.", name=name) + hint)
        if lacking := [each.name for each in self.variables if each.required and each.name not in values]:
            raise InputError(tr("The prompt needs a value for {names}.", names=quoted(lacking)))


def signature_of(project: Project, folder: Path, templates: Templates, *, runs_chains: bool = True) -> Signature:
    """Blocks. `project` has its variant applied. Unless chains are run, their answers must be given."""
    prompt, values = render(project, folder, templates), gather_values(project, folder, {})
    uses = dict(prompt.variables)
    if runs_chains:
        for linked, place in islice(involved(project, folder), 1, None):
            uses |= {name: use for name, use in render(linked, place, templates).variables.items() if name not in uses}
    cases = load_cases(project, folder, [*uses, *project.variables])
    required = {"input", *cases.names, *(() if runs_chains else values.pending)}
    samples = {**(cases.cases[0].values if cases.cases else {}), **values.known}
    variables = (
        Variable(name, name in required, None if name in values.pending else samples.get(name), use)
        for name, use in uses.items()
    )
    return Signature(tuple(variables), frozenset({*project.variables, *project.sources} - uses.keys()), cases)


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
