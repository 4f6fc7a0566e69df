"""What a prompt asks of a program that uses it. A sample value never stands in for missing data."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.agent.links import involved
from workbench.cases.case import CaseSet
from workbench.cases.load import load_cases
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import quoted_names
from workbench.core.suggest import nearest_or_all
from workbench.exchange.exports.logic import fragments_of, names_in, trees_of
from workbench.project.blocks import TextBlock
from workbench.project.includes import included_names
from workbench.project.schema import Project
from workbench.rendering.outcome import Use
from workbench.rendering.render import DESK, render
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
            raise InputError(tr("The prompt needs a value for {names}.", names=quoted_names(lacking)))


def signature_of(project: Project, folder: Path, templates: Templates, *, runs_chains: bool = True) -> Signature:
    """Blocks. `project` has its variant applied. Unless chains are run, their answers must be given."""
    uses, values = _uses(project, folder, templates), gather_values(project, folder, {})
    if runs_chains:
        for linked, place in islice(involved(project, folder), 1, None):
            uses |= {name: use for name, use in _uses(linked, place, templates).items() if name not in uses}
    cases = load_cases(project, folder, [*uses, *project.variables])
    required = {"input", *cases.names, *(() if runs_chains else values.pending)}
    samples = {**(cases.cases[0].values if cases.cases else {}), **values.known}
    variables = (
        Variable(name, name in required, None if name in values.pending else samples.get(name), use)
        for name, use in uses.items()
    )
    return Signature(tuple(variables), frozenset({*project.variables, *project.sources} - uses.keys()), cases)


def _uses(project: Project, folder: Path, templates: Templates) -> dict[str, Use]:
    """Rendering tells only of the fragments that today's values reach, and other values may reach the rest."""
    uses = dict(render(project, folder, templates).variables)
    valued = {*project.variables, *project.sources}
    for _, block in project.all_blocks():
        if not (isinstance(block, TextBlock) and block.enabled and block.engine == "jinja2"):
            continue
        source = block.text_for(project.locale)
        fragments = fragments_of(source, folder).values()
        # A fragment also sees the names that are set around it, such as that of a loop.
        around = trees_of(text for text in (source, *fragments) if included_names(text))
        own = {"loop", DESK, *(name.name for name in names_in(around) if name.ctx != "load")} - valued
        for text in fragments:
            read = templates.render("jinja2", text, {}, folder)["variables"]
            uses |= {name: use for name, use in read.items() if name not in uses and name not in own}
    return uses
