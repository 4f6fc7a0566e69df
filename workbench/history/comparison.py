"""What differs between two versions of a prompt, layer by layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.core.diff import Change, diff
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.history.records import Version
from workbench.history.restore import as_asked, variant_of
from workbench.project.blocks import Block, ExamplesBlock, TextBlock
from workbench.project.encode import encode
from workbench.project.schema import Project
from workbench.project.variants import apply_variant


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    layer: Layer | None
    changes: tuple[tuple[Change, str], ...]

    @property
    def is_changed(self) -> bool:
        return any(change != "same" for change, _ in self.changes)


def compare(old: Version, new: Version) -> list[Section]:
    """The parts that either version has."""
    return [
        Section(title, layer, tuple(diff(before, after)) if before != after else (("same", before),))
        for (title, layer, before), (_, _, after) in zip(_parts(old), _parts(new), strict=True)
        if before or after
    ]


def present_version(project: Project, like: Version) -> Version:
    """The project as the run's column would ask it now."""
    name = variant_of(like)
    name = name if name in project.variants else None
    entry = like.entry.model_copy(update={"variant": name})
    columns = [
        each for each in project.columns() if (each.model, each.variant_name) == (entry.model, entry.variant_name)
    ]
    if columns and encode(entry) not in map(encode, columns):
        entry = columns[0]  # its own settings have changed
    return Version(apply_variant(project, name), entry, {})


def _parts(version: Version) -> list[tuple[str, Layer | None, str]]:
    project, entry = as_asked(version), version.entry
    values = {**project.variables, **{name: encode(source) for name, source in project.sources.items()}}
    settings = {
        "model": entry.model,
        "variant": variant_of(version),
        **entry.model_dump(include={"mode", "prefix", "own_stops"}, exclude_defaults=True),
        **project.params.overridden_by(entry.params).given(),
        "locale": project.locale,
        "output_schema": project.output_schema,
        "agent": project.agent and project.agent.protocol,
    }
    return [
        *((layer_title(layer), layer, "\n\n".join(map(_block_text, project.blocks(layer)))) for layer in LAYERS),
        (tr("Tools"), None, "\n\n".join(_lines(encode(tool)) for tool in project.tools)),
        (tr("Variables"), None, _lines(dict(sorted(values.items())))),
        (tr("Model and parameters"), None, _lines({name: v for name, v in settings.items() if v is not None})),
    ]


def _block_text(block: Block) -> str:
    settings = {name: value for name, value in encode(block).items() if name not in ("id", "text", "examples")}
    lines = []
    if isinstance(block, TextBlock):
        settings.pop("translations", None)
        lines = [block.text, *(f"[{locale}] {text}" for locale, text in block.translations.items())]
    elif isinstance(block, ExamplesBlock):
        lines = [f"{example.input} → {example.output}" for example in block.examples]
    return "\n".join([*(f"[{_lines({name: value})}]" for name, value in settings.items()), *lines])


def _lines(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{name}: {as_text(value)}" for name, value in values.items())
