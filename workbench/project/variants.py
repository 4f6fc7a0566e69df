"""Applies a variant's overrides to the base prompt."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from workbench.core.errors import ProjectError
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS
from workbench.core.suggest import nearest_or_all
from workbench.project.blocks import BLOCK_KINDS, Block, StoredBlock
from workbench.project.encode import encode
from workbench.project.schema import MAIN_VARIANT, Project
from workbench.project.validation import Finding, findings


def apply_variant(project: Project, name: str | None) -> Project:
    if name is None or name == MAIN_VARIANT:
        return project
    variant = project.variants.get(name)
    if variant is None:
        hint = nearest_or_all(name, [MAIN_VARIANT, *project.variants])
        raise ProjectError(tr("There is no variant “{name}”.", name=name) + hint)
    inherited = {block.key for layer, block in project.all_blocks() if layer not in variant.layers}
    layers = {
        layer: tuple(
            _overridden(block, variant.blocks[block.key], name) if block.key in variant.blocks else block
            for block in (
                _own_blocks(variant.layers[layer], inherited) if layer in variant.layers else project.blocks(layer)
            )
        )
        for layer in LAYERS
    }
    replaced = {field: getattr(variant, field) for field in ("tools", "output_schema")}
    return project.model_copy(
        update={
            "layers": layers,
            "params": project.params.overridden_by(variant.params),
            **{field: value for field, value in replaced.items() if value is not None},
        }
    )


def _own_blocks(blocks: tuple[Block, ...], inherited: set[str]) -> Iterator[Block]:
    """Main may since have moved a block's original into a layer that is inherited, and keys must be unique."""
    return (block.edited(id=f"{block.key}-own") if block.key in inherited else block for block in blocks)


def idle_overrides(project: Project) -> Iterator[Finding]:
    for name, variant in project.variants.items():
        keys = {block.key for _, block in apply_variant(project, name).all_blocks()}
        for key in variant.blocks.keys() - keys:
            yield Finding(("variants", name, "blocks", key), tr("No block has this id, so nothing is overridden."))


@cache
def block_reader() -> TypeAdapter[Block]:
    return TypeAdapter(StoredBlock)


def _overridden(block: Block, override: str | list[str] | dict[str, Any], variant: str) -> Block:
    changes = override if isinstance(override, dict) else {"text": override}
    base = encode(block)
    if any(kind in changes and kind not in base for kind in BLOCK_KINDS):
        base = {"id": block.key}  # another kind of block takes its place
    try:
        return block_reader().validate_python({**base, **changes})
    except ValidationError as error:
        place, cause = findings(error)[0]
        raise ProjectError(str(Finding(("variants", variant, "blocks", block.key, *place), cause))) from None
