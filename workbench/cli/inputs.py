"""Reads a project and the options that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.calls.compose import Composition, compose
from workbench.cli.output import warn
from workbench.core.encodings import decode
from workbench.core.errors import InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.core.jsontext import check_value_count, parse_json, parse_number
from workbench.core.phrases import labelled
from workbench.core.suggest import did_you_mean
from workbench.project.edits import model_entry
from workbench.project.files import Loaded, load_project
from workbench.project.schema import ModelEntry, Project
from workbench.rendering.scene import NO_SCENE, Scene
from workbench.rendering.templates import Templates

if TYPE_CHECKING:
    from workbench.evaluation.job import Job


@dataclass(frozen=True, slots=True)
class Inputs:
    project: Project
    path: Path
    given: dict[str, Any]
    variant: str | None
    loaded: Loaded  # without the options

    @property
    def folder(self) -> Path:
        return self.path.parent

    def entries(self, models: Sequence[str]) -> list[ModelEntry]:
        """A model that the project lists keeps its column's settings."""
        listed = {entry.model: entry for entry in reversed(self.project.columns())}
        return [listed.get(model) or model_entry(model) for model in models] or list(self.project.columns())

    def first_entry(self, model: str | None) -> ModelEntry:
        return self.entries([model] if model else [])[0]

    def job(
        self,
        models: list[str] | None,
        variants: list[str] | None,
        repeats: int,
        cases: Path | None,
        maps: list[str] | None,
    ) -> "Job":
        from workbench.evaluation.job import Job

        entries, renames = self.entries(models or []), dict(map(_renaming, maps or ()))
        return Job(self.project, self.folder, self.path, entries, variants or (), repeats, self.given, cases, renames)

    def compose(
        self, entries: Sequence[ModelEntry], templates: Templates, scene: Scene = NO_SCENE
    ) -> list[Composition]:
        chosen = [entry.model_copy(update={"variant": self.variant or entry.variant}) for entry in entries]
        compositions = [compose(self.project, entry, self.folder, templates, self.given, scene) for entry in chosen]
        used = {name for composition in compositions for name in composition.prompt.variables}
        may_pass_on = any(source.prompt and name in used for name, source in self.project.sources.items())
        for name in self.given:
            if name not in used and not may_pass_on:
                warn(tr("The prompt does not use the variable “{name}”.", name=name) + did_you_mean(name, used))
        return compositions


def read_inputs(
    path: Path, assignments: list[str] | None, vars_file: Path | None, variant: str | None, locale: str | None
) -> Inputs:
    loaded = load_project(path)
    warn(*loaded.warnings)
    project = loaded.project if locale is None else loaded.project.model_copy(update={"locale": locale or None})
    given = _read_vars(vars_file) if vars_file else {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not name or not equals:
            raise InputError(tr("--var takes NAME=VALUE, not “{given}”.", given=assignment))
        given[name] = _typed(name, text, project.variables.get(name))
    return Inputs(project, path.resolve(), given, variant, loaded)


def _read_vars(path: Path) -> dict[str, Any]:
    text, warning = decode(read_bytes(path), str(path))
    if warning:
        warn(warning)
    try:
        check_value_count(text)
        values = parse_json(text)
    except InputError as error:
        raise InputError(labelled(path, error.message)) from None
    if not isinstance(values, dict):
        raise InputError(tr("{name} must hold one JSON object of names and values.", name=path))
    return values


def _typed(name: str, text: str, sample: Any) -> Any:
    """A value has the kind of the project's own, so that "false" is not a true text."""
    if sample is None or isinstance(sample, str):
        return text
    if isinstance(sample, bool):
        if text.lower() not in ("true", "yes", "1", "false", "no", "0"):
            raise InputError(tr("“{name}” is a yes/no variable; give true or false.", name=name))
        return text.lower() in ("true", "yes", "1")
    try:
        return parse_number(text) if isinstance(sample, int | float) else parse_json(text)
    except InputError as error:
        raise InputError(labelled(f"--var {name}", error.message)) from None


def _renaming(text: str) -> tuple[str, str]:
    column, equals, variable = text.rpartition("=")
    if not (column and equals):
        raise InputError(tr("--map takes COLUMN=VARIABLE, not “{given}”.", given=text))
    return column, variable.strip()
