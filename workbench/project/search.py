"""Finds and replaces text across a project's blocks."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from workbench.project.blocks import Block, ExamplesBlock, TextBlock
from workbench.project.edits import replace_block
from workbench.project.schema import Project

SIDES = ("input", "output")


class Spot(NamedTuple):
    """A range of one text in a block."""

    block: str
    start: int
    end: int
    cell: tuple[int, int] | None = None  # the row and side of an example


def find_all(project: Project, sought: str, *, match_case: bool) -> list[Spot]:
    if not sought:
        return []
    pattern = re.compile(re.escape(sought), 0 if match_case else re.IGNORECASE)
    return [
        Spot(block.key, found.start(), found.end(), cell)
        for _, block in project.all_blocks()
        for cell, text in _texts(block, project.locale).items()
        for found in pattern.finditer(text)
    ]


def replace_all(project: Project, spots: Iterable[Spot], replacement: str) -> Project:
    """`spots` are in the order in which `find_all` gave them."""
    blocks = {block.key: block for _, block in project.all_blocks()}
    for key, in_block in groupby(spots, lambda spot: spot.block):
        block, texts = blocks[key], _texts(blocks[key], project.locale)
        for cell, in_text in groupby(in_block, lambda spot: spot.cell):
            text = replacement.join(_between(texts[cell], in_text))
            if isinstance(block, TextBlock):
                block = block.with_text(text, project.locale)
            elif isinstance(block, ExamplesBlock) and cell:
                block = block.with_cell(cell[0], SIDES[cell[1]], text)
        project = replace_block(project, block)
    return project


def _between(text: str, spots: Iterable[Spot]) -> Iterator[str]:
    done = 0
    for spot in spots:
        yield text[done : spot.start]
        done = spot.end
    yield text[done:]


def _texts(block: Block, locale: str | None) -> dict[tuple[int, int] | None, str]:
    if isinstance(block, TextBlock):
        return {None: block.text_for(locale)}
    examples = block.examples if isinstance(block, ExamplesBlock) else ()
    return {(row, side): getattr(each, name) for row, each in enumerate(examples) for side, name in enumerate(SIDES)}
