"""A prompt as a program holds it, and the way from there to what the loop is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.api.tools import PassedTools
from workbench.api.values import validated
from workbench.calls.compose import Brief
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.params import Params
from workbench.exchange.signature import Signature, signature_of
from workbench.project.blocks import HistoryBlock
from workbench.project.edits import model_entry
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.templates import Templates


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """It holds no thread, process or loop, so it can be shared, forked and pickled."""

    project: Project
    folder: Path
    tools: PassedTools
    trust: bool
    record: bool
    path: Path | None = None
    variant: str | None = None
    warnings: tuple[str, ...] = ()
    _projects: dict[str | None, Project] = field(default_factory=dict)  # by variant
    _signatures: dict[str | None, Signature] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._project_of(self.entry(None, {}).variant)  # a wrong variant or function shows at once

    def entry(self, model: str | None, params: Mapping[str, Any]) -> ModelEntry:
        """As on the command line, a model that the project lists keeps its column's settings."""
        if not isinstance(model, str | None):
            raise InputError(
                tr("A model is a text, CONNECTION/MODEL, not of the type {type}.", type=type(model).__name__)
            )
        listed = (each for each in self.project.columns() if model in (None, each.model))
        entry = next(listed, None) or model_entry(model or "")
        own = Params.model_construct(**entry.params.given() | validated(Params, params).given())
        return entry.model_copy(update={"variant": self.variant or entry.variant, "params": own})

    def brief(self, entry: ModelEntry, given: Mapping[str, Any], templates: Templates, *, is_turn: bool) -> Brief:
        """Blocks, and refuses values that are unknown or missing."""
        project = self._project_of(entry.variant)
        if entry.variant not in self._signatures:
            self._signatures[entry.variant] = signature_of(project, self.folder, templates)
        signature = self._signatures[entry.variant]
        signature.check(_of_turn(project, signature, given) if is_turn else given)
        return Brief(project, entry, self.folder, given)

    def _project_of(self, variant: str | None) -> Project:
        if variant not in self._projects:
            self._projects[variant] = self.tools.added_to(apply_variant(self.project, variant), self.folder)
        return self._projects[variant]


def _of_turn(project: Project, signature: Signature, given: Mapping[str, Any]) -> dict[str, Any]:
    """A conversation brings its own history, and sends `input` also if no block reads it."""
    histories = {block.history.strip() for _, block in project.all_blocks() if isinstance(block, HistoryBlock)}
    read = {each.name for each in signature.variables}
    values: dict[str, Any] = {name: [] for name in histories & read}
    return values | {name: value for name, value in given.items() if name != "input" or name in read}
