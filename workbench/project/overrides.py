"""Edits to variants. An edit made in a variant becomes the smallest override that gives it."""

import re
from typing import Any, Literal

from workbench.core.errors import ProjectError
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer
from workbench.core.params import Params
from workbench.project import edits
from workbench.project.blocks import Block
from workbench.project.encode import encode, is_same
from workbench.project.schema import MAIN_VARIANT, Project, Variant
from workbench.project.variants import apply_variant

_OF_THE_PROMPT = ("layers", "params", "tools", "output_schema")


def with_variant_as(project: Project, name: str, wanted: Project) -> Project:
    """The project in which the variant `name` gives the prompt of `wanted`. All else is taken from `wanted` too."""
    if name == MAIN_VARIANT:
        return wanted
    old = project.variants.get(name, Variant())
    before = apply_variant(project, name) if name in project.variants else project
    main_layers, layers, blocks = dict(project.layers), dict(old.layers), dict(old.blocks)
    everywhere = {block.key for _, block in wanted.all_blocks()}
    # The overrides of the other layers stay as they were written.
    edited = [layer for layer in LAYERS if not _are_same(before.blocks(layer), wanted.blocks(layer))]
    for block in (block for layer in edited for block in before.blocks(layer)):
        blocks.pop(block.key, None)
    for layer in edited:
        layers.pop(layer, None)
        changes = _block_changes(project.blocks(layer), wanted.blocks(layer), everywhere)
        if changes is None:
            layers[layer] = wanted.blocks(layer)
        elif changes:
            blocks.update(changes)
            # An override finds its block by id, so that must now be saved.
            main_layers[layer] = tuple(
                b.edited() if b.key in changes and not b.id else b for b in project.blocks(layer)
            )
    overrides: dict[str, Any] = {"layers": layers, "blocks": blocks}
    overrides["params"] = override_for(wanted.params, base=project.params, old=old.params)
    if not is_same(wanted.tools, before.tools):
        overrides["tools"] = None if is_same(wanted.tools, project.tools) else wanted.tools
    if not is_same(schema := wanted.output_schema or {}, before.output_schema or {}):
        overrides["output_schema"] = None if is_same(schema, project.output_schema or {}) else schema
    variant = old.model_copy(update=overrides)
    main = {field: getattr(project, field) for field in _OF_THE_PROMPT}
    return edits.update(wanted, **{**main, "layers": main_layers}, variants={**wanted.variants, name: variant})


def override_for(wanted: Params, *, base: Params, old: Params) -> Params:
    """The override that turns `base` into `wanted`. What the override `old` has right already stays as it is."""

    def differs(params: Params, name: str) -> bool:
        return not is_same(getattr(params, name), getattr(wanted, name))

    kept = {name: value for name, value in old.given().items() if not differs(old, name)}
    return Params.model_validate(
        kept | {name: getattr(wanted, name) for name in Params.model_fields if differs(base, name)}
    )


def _are_same(some: tuple[Block, ...], others: tuple[Block, ...]) -> bool:
    pairs = zip(some, others, strict=False)
    return len(some) == len(others) and all(a.key == b.key and is_same(a, b) for a, b in pairs)


def _block_changes(base: tuple[Block, ...], wanted: tuple[Block, ...], everywhere: set[str]) -> dict[str, Any] | None:
    """The changed fields of each block, or None if only overriding the whole layer will do."""
    kept = [block for block in base if block.key in everywhere]
    if [(block.key, type(block)) for block in kept] != [(block.key, type(block)) for block in wanted]:
        return None
    by_key = {block.key: block for block in wanted}
    if any((each.model_extra or {}).keys() - (by_key[each.key].model_extra or {}).keys() for each in kept):
        return None  # an override cannot take an unknown field away
    # A block that was removed is switched off instead, so that the others go on following main.
    changes = {each.key: _changed_fields(each, by_key.get(each.key) or each.edited(enabled=False)) for each in base}
    return {key: fields for key, fields in changes.items() if fields}


def _changed_fields(base: Block, wanted: Block) -> dict[str, Any]:
    if base is wanted:
        return {}
    written, unknown = encode(wanted), base.model_extra or {}
    known = {
        field.alias or name: written.get(field.alias or name, getattr(wanted, name))
        for name, field in type(base).model_fields.items()
        if name != "id" and not is_same(getattr(base, name), getattr(wanted, name))
    }
    return known | {
        name: value
        for name, value in (wanted.model_extra or {}).items()
        if name not in unknown or not is_same(value, unknown[name])
    }


def revert(project: Project, name: str, part: Literal["layers", "blocks"], key: str | Layer) -> Project:
    """The variant takes that layer or block from main again."""
    variant = project.variants[name]
    rest = {each: value for each, value in getattr(variant, part).items() if each != key}
    return edits.update(project, variants={**project.variants, name: variant.model_copy(update={part: rest})})


def add_variant(project: Project, name: str, *, like: str) -> Project:
    _check_new_name(project, name)
    return edits.update(project, variants={**project.variants, name: project.variants.get(like, Variant())})


def rename_variant(project: Project, old: str, new: str) -> Project:
    _check_new_name(project, new)
    variants = {new if name == old else name: variant for name, variant in project.variants.items()}
    return edits.update(_with_columns_moved(project, {old: new}), variants=variants)


def remove_variant(project: Project, name: str) -> Project:
    """Its columns go with it, unless there are no others."""
    others = tuple(entry for entry in project.models if entry.variant != name)
    project = edits.update(project, models=others) if others else _with_columns_moved(project, {name: None})
    return edits.update(project, variants={each: variant for each, variant in project.variants.items() if each != name})


def promote(project: Project, name: str) -> Project:
    """The variant becomes main, and main lives on as a variant. The other variants give what they gave."""
    former = next(
        each for n in range(1, 10_000) if (each := f"former-main{'' if n == 1 else f'-{n}'}") not in project.variants
    )
    promoted = apply_variant(project, name)
    layers = {layer: blocks for layer, blocks in promoted.layers.items() if blocks or layer == "purpose"}
    given = {parameter: value for parameter, value in promoted.params.given().items() if value is not None}
    others = {each: Variant(**variant.model_extra or {}) for each, variant in project.variants.items() if each != name}
    new = edits.update(
        _with_columns_moved(promoted, {name: None, MAIN_VARIANT: former}),
        layers=layers,
        params=Params.model_validate(given),
        output_schema=promoted.output_schema or None,
        variants=others,
    )
    if not any(entry.variant == name for entry in project.models):
        new = edits.update(new, models=project.models)  # or none would send the new main
    for new_name, old_name in {**{each: each for each in others}, former: MAIN_VARIANT}.items():
        old = apply_variant(project, old_name)
        new = with_variant_as(new, new_name, new.model_copy(update={f: getattr(old, f) for f in _OF_THE_PROMPT}))
    return new


def _with_columns_moved(project: Project, moves: dict[str, str | None]) -> Project:
    models = (
        entry.model_copy(update={"variant": moves[entry.variant_name]}) if entry.variant_name in moves else entry
        for entry in project.models
    )
    return edits.update(project, models=tuple(models))


def _check_new_name(project: Project, name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,39}", name):
        raise ProjectError(tr("A variant's name is up to 40 letters, digits, spaces, dots and dashes."))
    if name == MAIN_VARIANT or name in project.variants:
        raise ProjectError(tr("There is a variant “{name}” already.", name=name))
