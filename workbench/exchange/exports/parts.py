"""What a prompt's blocks come to, before any variable is filled in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.layers import LAYERS, Layer
from workbench.core.messages import Image, Role
from workbench.exchange.exports.logic import Template, parsed
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.schema import Project
from workbench.rendering.problems import Problem, block_label
from workbench.rendering.prompt import SEPARATOR, RenderedPrompt


@dataclass(frozen=True, slots=True)
class Words:
    layer: Layer
    role: Role
    template: Template
    starts_message: bool = False


@dataclass(frozen=True, slots=True)
class Example:
    """A user's and an assistant's message, which are joined to nothing."""

    layer: Layer
    input: Template  # literal, as is the output
    output: Template
    labels: tuple[str, str]


@dataclass(frozen=True, slots=True)
class History:
    layer: Layer
    name: str
    labels: tuple[str, str]


@dataclass(frozen=True, slots=True)
class Picture:
    layer: Layer
    path: Template
    image: Image | None  # at today's values


Part = Words | Example | History | Picture


@dataclass(frozen=True, slots=True)
class Said:
    """One message. Two neighbouring templates have `SEPARATOR` between them."""

    role: Role
    content: list[Template | Picture] = field(default_factory=list)


def parts_of(project: Project, folder: Path, today: RenderedPrompt, opening: str) -> Iterator[Part]:
    """The prefix included. `opening` is added to the first system message."""
    found = [part for layer in LAYERS for part in _layer(project, layer, folder, today)]
    if opening.strip():
        at = 0
        for part in found:
            if not isinstance(part, Words) or part.role != "system" or (at and part.starts_message):
                break
            at += 1
        template = parsed("static", opening, folder, Problem("", "instruction"))
        found.insert(at, Words(found[at - 1].layer if at else "system", "system", template))
    return iter(found)


def as_messages(parts: Iterable[Part]) -> list[Said | History]:
    """The messages as they are while no block renders blank and no history is empty."""
    messages: list[Said | History] = []
    joinable: Said | None = None
    for part in parts:
        if isinstance(part, Example):
            messages += [Said("user", [part.input]), Said("assistant", [part.output])]
            joinable = None
        elif isinstance(part, History):
            messages.append(part)
            joinable = None
        else:
            role, is_new = (part.role, part.starts_message) if isinstance(part, Words) else ("user", False)
            if is_new or joinable is None or joinable.role != role:
                messages.append(joinable := Said(role))
            joinable.content.append(part.template if isinstance(part, Words) else part)
    return messages


def _layer(project: Project, layer: Layer, folder: Path, today: RenderedPrompt) -> Iterator[Part]:
    blocks = project.blocks(layer)
    for index, block in enumerate(blocks):
        label = block_label(block, index, len(blocks))
        if block.enabled:
            parts = _block(block, layer, project.locale, folder, today, Problem("", layer, block.key, label))
            yield from (part for part in parts if not (isinstance(part, Words) and _is_blank(part.template)))


def _is_blank(template: Template) -> bool:
    return template.is_literal and template.may_vanish


def _block(
    block: Block, layer: Layer, locale: str | None, folder: Path, today: RenderedPrompt, place: Problem
) -> Iterator[Part]:
    usual: Role = "assistant" if layer == "prefix" else "system" if layer in ("system", "instruction") else "user"
    match block:
        case TextBlock():
            template = parsed(block.engine, block.text_for(locale), folder, place)
            role = None if layer == "prefix" else block.role
            yield Words(layer, role or usual, template, role is not None)
        case ExamplesBlock():
            rows = [block.examples[row] for row in today.examples[block.key]]
            labels = block.input_label, block.output_label
            if block.written_as == "text":
                ask, reply = (f"{label} " if label else "" for label in labels)
                text = SEPARATOR.join(f"{ask}{row.input}\n{reply}{row.output}" for row in rows)
                yield Words(layer, usual, parsed("static", text, folder, place))
                return
            for row in rows:
                question, answer = (parsed("static", text, folder, place) for text in (row.input, row.output))
                yield Example(layer, question, answer, labels)
        case HistoryBlock() if block.history.strip():
            yield History(layer, block.history.strip(), (block.input_label, block.output_label))
        case ImageBlock() if block.image.strip():
            images = (image for message in today.messages for image in message.images)
            image = next((each for each in images if each.source.block == block.key), None)
            yield Picture(layer, parsed("jinja2", block.image, folder, place), image)
