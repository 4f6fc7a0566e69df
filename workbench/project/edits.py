"""Edits to a project. Each returns a new project and leaves the old one as it was."""

from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from workbench.core.errors import ProjectError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.core.params import Params
from workbench.project.base import new_id
from workbench.project.blocks import Block, Example, ExamplesBlock, HistoryBlock, TextBlock
from workbench.project.schema import ModelEntry, Project, Source
from workbench.project.validation import findings


def update(project: Project, **changes: Any) -> Project:
    return project.model_copy(update={"id": project.id or new_id(), **changes})


def accepts(layer: Layer, block: Block) -> bool:
    return layer != "prefix" or isinstance(block, TextBlock)


def set_blocks(project: Project, layer: Layer, blocks: Iterable[Block]) -> Project:
    layers = {**project.layers, layer: tuple(blocks)}
    if not all(accepts(layer, block) for block in layers[layer]):
        raise ProjectError(tr("The prefix layer takes only text blocks."))
    # An empty purpose stays, because leaving it out would bring back the default.
    if not layers[layer] and layer != "purpose":
        del layers[layer]
    return update(project, layers=layers)


def insert_block(project: Project, layer: Layer, block: Block, index: int | None = None) -> Project:
    blocks = list(project.blocks(layer))
    blocks.insert(len(blocks) if index is None else index, block.edited())
    return set_blocks(project, layer, blocks)


def replace_block(project: Project, block: Block) -> Project:
    layer, old = _located(project, block.key)
    return set_blocks(project, layer, (block if each is old else each for each in project.blocks(layer)))


def remove_block(project: Project, key: str) -> Project:
    layer, old = _located(project, key)
    return set_blocks(project, layer, (each for each in project.blocks(layer) if each is not old))


def move_block(project: Project, key: str, layer: Layer, index: int | None = None) -> Project:
    """`index` counts the layer's other blocks; without it the block goes last."""
    return insert_block(remove_block(project, key), layer, _located(project, key)[1], index)


def _located(project: Project, key: str) -> tuple[Layer, Block]:
    found = project.find(key)
    if found is None:
        raise ProjectError(tr("That block is no longer in the project."))
    return found


def set_variable(project: Project, name: str, value: Any) -> Project:
    return update(project, variables={**project.variables, name: value}, sources=_without(project.sources, name))


def set_source(project: Project, name: str, source: Source) -> Project:
    sources = {**project.sources, name: source}
    return update(project, variables=_without(project.variables, name), sources=sources)


def remove_variable(project: Project, name: str) -> Project:
    return update(project, variables=_without(project.variables, name), sources=_without(project.sources, name))


def with_param(params: Params, name: str, value: Any) -> Params:
    """None unsets the parameter."""
    given = _without(params.given(), name)
    try:
        return Params.model_validate(given if value is None else {**given, name: value})
    except ValidationError as error:
        raise ProjectError(findings(error)[0].cause) from None


def add_example(project: Project, example: Example) -> tuple[Project, str]:
    """To the last example block that is switched on, or else a new one. Also returns the block's key."""
    blocks = [block for _, block in project.all_blocks() if isinstance(block, ExamplesBlock) and block.enabled]
    if blocks:
        return replace_block(project, blocks[-1].edited(examples=(*blocks[-1].examples, example))), blocks[-1].key
    block = ExamplesBlock.model_validate({"examples": [example]})
    histories = (index for index, each in enumerate(project.blocks("instruction")) if isinstance(each, HistoryBlock))
    return insert_block(project, "instruction", block, next(histories, None)), block.key


def model_entry(reference: str) -> ModelEntry:
    try:
        return ModelEntry(model=reference.encode(errors="replace").decode())
    except ValidationError as error:
        raise ProjectError(findings(error)[0].cause) from None


def add_column(project: Project, reference: str) -> Project:
    return update(project, models=(*project.columns(), model_entry(reference)))


def copy_column(project: Project, key: str, **changes: Any) -> Project:
    [entry] = (entry for entry in project.columns() if entry.key == key)
    return update(project, models=(*project.columns(), entry.model_copy(update=changes).with_key(new_id())))


def update_column(project: Project, key: str, **changes: Any) -> Project:
    columns = (entry.model_copy(update=changes) if entry.key == key else entry for entry in project.columns())
    return update(project, models=tuple(columns))


def remove_column(project: Project, key: str) -> Project:
    return update(project, models=tuple(entry for entry in project.columns() if entry.key != key))


def _without(mapping: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != name}
