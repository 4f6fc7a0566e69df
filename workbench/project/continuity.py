"""Tells which parts of one version of a project go on in another."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeVar

from workbench.project.blocks import Block
from workbench.project.schema import Column, ModelEntry, Project

Other = TypeVar("Other", ModelEntry, Column)


def continuing(old: Project, new: Project) -> Project:
    """`new`, in which columns and blocks without an id have the keys of their predecessors."""
    taken = {block.key for _, block in new.all_blocks()}

    def successor(block: Block, before: Block | None) -> Block:
        return block if block.id or before is None or before.key in taken else block.with_key(before.key)

    layers = {
        layer: tuple(successor(*pair) for pair in zip_longest(blocks, old.blocks(layer)[: len(blocks)]))
        for layer, blocks in new.layers.items()
    }
    pairs = paired_by_model(new.models, old.columns())
    models = tuple(entry.with_key(before.key) if before else entry for entry, before in pairs)
    return new.model_copy(update={"layers": layers, "models": models})


def paired_by_model(entries: Sequence[ModelEntry], others: Sequence[Other]) -> list[tuple[ModelEntry, Other | None]]:
    """Each entry gets the other of its model and variant, else of its model, else one left over, as after a rename."""
    left: list[Other] = list(others)
    matches: list[Other | None] = [None] * len(entries)
    for fields in (("model", "variant"), ("model",), ()):
        for place, entry in enumerate(entries):
            alike = (at for at, other in enumerate(left) if all(getattr(entry, f) == getattr(other, f) for f in fields))
            if matches[place] is None and (found := next(alike, None)) is not None:
                matches[place] = left.pop(found)
    return list(zip(entries, matches, strict=True))
