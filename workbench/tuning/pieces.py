"""The parts of a prompt that can be left out: blocks, and in them examples and paragraphs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.core.phrases import clauses, excerpt
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.schema import Project
from workbench.rendering.problems import block_label
from workbench.tuning.lab import Lab

Kind = Literal["block", "example", "paragraph"]

_GAP = re.compile(r"(\r?\n(?:[ \t]*\r?\n)+)")
_FENCE = re.compile(r"^ {0,3}(```|~~~)", re.MULTILINE)
_EXCERPT = 60


@dataclass(frozen=True, slots=True)
class Piece:
    layer: Layer
    index: int  # of its block in the layer
    key: str  # of its block
    kind: Kind
    number: int  # of the example or the paragraph, from 0
    title: str
    excerpt: str
    span: tuple[int, int] = (0, 0)  # of a paragraph in its block's text


def variables_of(lab: Lab, block: Block, text: str | None = None) -> Collection[str]:
    """Blocks. Those that the block reads, or would read if it had that text."""
    if isinstance(block, TextBlock | ImageBlock):
        engine = block.engine if isinstance(block, TextBlock) else "jinja2"
        source = text_of(lab, block) if text is None else text
        return lab.bench.templates.render(engine, source, lab.start.matrix.values(lab.scored[0]), lab.job.folder)[
            "variables"
        ]
    return [block.history.strip()] if isinstance(block, HistoryBlock) else []


def text_of(lab: Lab, block: Block) -> str:
    match block:
        case TextBlock():
            return block.text_for(lab.prompt.locale)
        case ExamplesBlock():
            return block.examples[0].input if block.examples else ""
    return block.history if isinstance(block, HistoryBlock) else block.image


def inputs_of(lab: Lab) -> set[str]:
    """Blocks. The variables that carry the input: `input`, or else those of the cases, if possible in the purpose."""
    varied = set(lab.needs.prompt).intersection(lab.cases.names)
    asked = {name for block in lab.prompt.blocks("purpose") if block.enabled for name in variables_of(lab, block)}
    return varied & {"input"} or varied & asked or varied


def chained_variables(lab: Lab) -> set[str]:
    """Those whose value is another prompt's answer."""
    return {name for name, source in lab.prompt.sources.items() if source.prompt and name not in lab.cases.names}


def pieces_of(lab: Lab, *, examples: bool, paragraphs: bool) -> Iterator[Piece]:
    """Blocks. Whatever carries the input is not among them."""
    inputs = inputs_of(lab)
    if all(inputs.isdisjoint(variables_of(lab, block)) for _, block in lab.prompt.all_blocks() if block.enabled):
        inputs |= chained_variables(lab)
    for layer in LAYERS:
        blocks = lab.prompt.blocks(layer)
        for index, block in enumerate(blocks):
            if not (block.enabled and text_of(lab, block).strip()):
                continue
            title = clauses(layer_title(layer), block_label(block, index, len(blocks)))
            if inputs.isdisjoint(variables_of(lab, block)):
                yield Piece(layer, index, block.key, "block", 0, title, _excerpt(text_of(lab, block)))
            if examples and isinstance(block, ExamplesBlock) and len(block.examples) > 1:
                for number, example in enumerate(block.examples):
                    own = tr("{block}, example {n}", block=title, n=number + 1)
                    yield Piece(layer, index, block.key, "example", number, own, _excerpt(example.input))
            if paragraphs and isinstance(block, TextBlock) and len(spans := _paragraphs(lab, block)) > 1:
                for number, (start, end) in enumerate(spans):
                    if inputs.isdisjoint(variables_of(lab, block, text := text_of(lab, block)[start:end])):
                        own = tr("{block}, paragraph {n}", block=title, n=number + 1)
                        yield Piece(layer, index, block.key, "paragraph", number, own, _excerpt(text), (start, end))


def without(prompt: Project, pieces: Collection[Piece]) -> Project:
    """A block is switched off, so that it is still there in a variant."""
    touched = {piece.layer for piece in pieces}
    layers = {
        layer: tuple(
            _reduced(block, [each for each in pieces if each.key == block.key], prompt.locale)
            for block in prompt.blocks(layer)
        )
        for layer in touched
    }
    return prompt.model_copy(update={"layers": {**prompt.layers, **layers}})


def _reduced(block: Block, pieces: Collection[Piece], locale: str | None) -> Block:
    if not pieces:
        return block
    if any(piece.kind == "block" for piece in pieces):
        return block.model_copy(update={"enabled": False})
    if isinstance(block, ExamplesBlock):
        gone = {piece.number for piece in pieces}
        return block.model_copy(update={"examples": tuple(e for n, e in enumerate(block.examples) if n not in gone)})
    assert isinstance(block, TextBlock)
    text = block.text_for(locale)
    for start, end in sorted((piece.span for piece in pieces), reverse=True):
        gap = _GAP.match(text, end)
        text = text[:start] + text[gap.end() :] if gap else text[:start].rstrip("\r\n") + text[end:]
    return block.with_text(text, locale).model_copy(update={"id": block.id})


def _paragraphs(lab: Lab, block: TextBlock) -> list[tuple[int, int]]:
    """A blank line inside a code fence or a template's statement parts nothing."""
    text, spans, start = text_of(lab, block), [], 0
    for end, following in [*(gap.span() for gap in _GAP.finditer(text)), (len(text), len(text))]:
        part = text[start:end]
        if end == len(text) or (len(_FENCE.findall(part)) % 2 == 0 and _stands_alone(lab, block, part)):
            spans += [(start, end)] if part.strip() else []
            start = following
    return spans


def _stands_alone(lab: Lab, block: TextBlock, text: str) -> bool:
    values = lab.start.matrix.values(lab.scored[0])
    return all(
        "missing" in fault for fault in lab.bench.templates.render(block.engine, text, values, lab.job.folder)["faults"]
    )


def _excerpt(text: str) -> str:
    return excerpt(text, _EXCERPT)
