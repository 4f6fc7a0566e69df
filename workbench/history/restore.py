"""Brings an earlier prompt back into a project."""

from pathlib import Path
from typing import Any

from workbench.core.errors import ProjectError
from workbench.core.layers import LAYERS, Layer
from workbench.core.params import Params
from workbench.history.records import StoredRun, Version
from workbench.history.stored_forms import path_text
from workbench.project import edits
from workbench.project.blocks import Block
from workbench.project.continuity import continuing
from workbench.project.encode import encode
from workbench.project.schema import MAIN_VARIANT, Project, Variant
from workbench.project.variants import apply_variant


def variant_of(version: Version) -> str | None:
    return None if version.entry.variant == MAIN_VARIANT else version.entry.variant


def as_asked(version: Version) -> Project:
    """The version's project, with the values that overrode its own."""
    project = version.project
    sources = {name: source for name, source in project.sources.items() if name not in version.given}
    return project.model_copy(update={"variables": {**project.variables, **version.given}, "sources": sources})


def is_of_project(run: StoredRun, project: Project, path: Path | None) -> bool:
    same_id = project.id is not None and project.id == run.calls[-1].asked.version.project.id
    return same_id or (path is not None and run.summary.project_path == path_text(path))


def restored(project: Project, version: Version) -> Project:
    """The layers and parameters of a variant's run go back into that variant, which leaves `main` as it is."""
    old = as_asked(version)
    project = edits.update(project, variables=old.variables, sources=old.sources, locale=old.locale, agent=old.agent)
    if name := variant_of(version):
        return edits.update(project, variants={**project.variants, name: _variant(project, old, name)})
    prompt = {"params": old.params, "tools": old.tools, "output_schema": old.output_schema}
    return edits.update(project, layers=_layers(project, old), **prompt)


def same_blocks(one: Project, other: Project, layer: Layer) -> bool:
    def content(project: Project) -> list[Any]:
        return [{**encode(block), "id": None} for block in project.blocks(layer)]

    return content(one) == content(other)


def _layers(project: Project, old: Project) -> dict[Layer, tuple[Block, ...]]:
    """A block from before it had an id takes that of its successor, so that variants still find it."""
    overridden = {key for variant in project.variants.values() for key in variant.blocks}
    return {
        layer: tuple(block.edited() if block.key in overridden else block for block in blocks)
        for layer, blocks in continuing(project, old).layers.items()
    }


def _variant(project: Project, old: Project, name: str) -> Variant:
    """The overrides that it had then, and whole layers where `main` has since moved on."""
    variant = old.variants.get(name, Variant())
    try:
        now = apply_variant(project.model_copy(update={"variants": {name: variant}}), name)
    except ProjectError:
        variant, now = variant.model_copy(update={"blocks": {}, "layers": {}}), project
    moved = {layer: old.blocks(layer) for layer in LAYERS if not same_blocks(now, old, layer)}
    params = {
        field: getattr(old.params, field)
        for field in Params.model_fields
        if field in variant.params.model_fields_set or getattr(old.params, field) != getattr(project.params, field)
    }
    changes = {"layers": {**variant.layers, **moved}, "params": Params.model_validate(params)}
    if encode(old.tools) != encode(now.tools):
        changes["tools"] = old.tools
    if (old.output_schema or {}) != (now.output_schema or {}):
        changes["output_schema"] = old.output_schema or {}
    return variant.model_copy(update=changes)
