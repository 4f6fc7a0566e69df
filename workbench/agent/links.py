"""The prompts that must answer before this one can be asked."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from workbench.agent.tools.toolbox import unallowed_code
from workbench.calls.compose import Brief, Composition
from workbench.calls.prepare import Call
from workbench.core.answer import Answer
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr
from workbench.core.phrases import labelled
from workbench.project.chains import chain, linked_project
from workbench.project.consent import Code
from workbench.project.desk import Link
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.templates import Templates
from workbench.rendering.values import gather_values
from workbench.scripts.runner import Scripts


class LinkError(WorkbenchError):
    def __init__(self, prompt: str, answer: Answer) -> None:
        cause = answer.error.message if answer.error else tr("Its answer was not finished.")
        super().__init__(tr("The chained prompt {name} failed. {cause}", name=prompt, cause=cause))
        self.kind = answer.error.kind if answer.error else "bad_request"
        self._sizes: dict[str, Any] = {}
        if answer.error and self.kind == "context_too_large":
            self._sizes = {"model_name": answer.model, **(answer.error.model_extra or {})}

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | self._sizes


def linked_briefs(composition: Composition) -> dict[Link, Brief]:
    """Blocks. Each gets this prompt's values over its own, and this model unless it names one."""
    project, found = composition.project, {}
    for name, source in project.sources.items():
        if source.prompt and name in composition.prompt.variables and name not in composition.given:
            values = gather_values(project, composition.folder, composition.given)
            given = {each: value for each, value in values.known.items() if each not in values.pending}
            other, path = linked_project(composition.folder, source.prompt)
            entry = other.models[0] if other.models else ModelEntry(model=composition.entry.model)
            found[Link(variable=name, prompt=source.prompt, text="")] = Brief.of(other, entry, path.parent, given)
    return found


def linked_calls(composition: Composition, templates: Templates, prepare: Callable[[Composition], Call]) -> list[Call]:
    """Blocks, and raises `InputError`. The first call of every link, with placeholders for the answers of others."""
    calls = []
    for link, brief in linked_briefs(composition).items():
        try:
            first = brief.compose(templates)
            first.prompt.check()
            calls += [prepare(first), *linked_calls(first, templates, prepare)]
        except InputError as error:
            raise InputError(labelled(link.prompt, error.message)) from None
    return calls


def involved(project: Project, folder: Path) -> Iterator[tuple[Project, Path]]:
    """Blocks. It and every prompt of its chains as it is asked, each with its folder. Raises `InputError`."""
    yield project, folder
    for source in project.sources.values():
        for other, path in chain(folder, source.prompt) if source.prompt else ():
            yield apply_variant(other, other.columns()[0].variant), path.parent


def code_to_allow(project: Project, folder: Path, scripts: Scripts) -> list[Code]:
    """Blocks. `project` has its variant applied."""
    codes = (
        code
        for each, place in involved(project, folder)
        if each.agent
        for code in unallowed_code(each.tools, place, scripts)
    )
    return list(dict.fromkeys(codes))
