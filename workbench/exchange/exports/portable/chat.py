"""The prompt as a list of message templates, the only form that other prompt tools know."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import Any, Literal

from jinja2 import nodes

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.messages import Role
from workbench.core.phrases import sentences
from workbench.exchange.exports.logic import InexpressibleError, Nodes, Template, names_in
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import History, Picture, Said, Words, as_messages
from workbench.exchange.exports.portable.passages import (
    CAPTURED,
    NOT_BLANK,
    Block,
    Passage,
    captured,
    conditioned,
    is_always_blank,
    may_be_blank,
)
from workbench.exchange.signature import Variable

# Whether a language can tell that a block is blank: always, only that a value is empty, or not at all.
Sight = Literal["blank", "empty", "none"]


@dataclass(frozen=True, slots=True)
class PictureSlot:
    """A picture. Other tools take it as a URL, so a path with variables becomes one variable."""

    picture: Picture
    variable: Variable

    @property
    def is_fixed(self) -> bool:
        return self.picture.path.is_literal


@dataclass(frozen=True, slots=True)
class Turn:
    role: Role
    parts: Sequence[Passage | PictureSlot]

    @property
    def may_vanish(self) -> bool:
        blocks = (block for part in self.parts if isinstance(part, Passage) for block in part.blocks)
        has_picture = any(isinstance(part, PictureSlot) for part in self.parts)
        return not has_picture and all(map(_may_vanish, blocks))


def _may_vanish(block: Block) -> bool:
    return block.condition is not None if block.setup else may_be_blank(block.nodes)


class Chat:
    def __init__(self, outline: Outline, write: Callable[[Nodes], object], sight: Sight) -> None:
        """`write` raises `InexpressibleError` for what the format's language cannot say."""
        self._outline, self._write, self._sight = outline, write, sight
        self._taken = {each.name for each in outline.variables}
        self._blocks: list[Block] = []
        self._said = as_messages(outline.parts)
        self.picture_slots: list[PictureSlot] = []
        messages = (each if isinstance(each, History) else self._turn(each) for each in self._said)
        self.messages = [each for each in messages if isinstance(each, History) or each.parts]
        self.prefix = self._passage(outline.prefix)
        self._note_regrouping()

    @property
    def variables(self) -> list[Variable]:
        """Those that the text and the histories still read."""
        read = self.read | self._outline.histories
        return [each for each in self._outline.variables if each.name in read]

    @property
    def read(self) -> set[str]:
        """The names in the text."""
        return {name.name for block in self._blocks for name in names_in(block.nodes)}

    def with_prefix(self) -> list[Turn | History]:
        """For a format that only holds the prompt, and leaves the call to a program."""
        outline = self._outline
        if outline.order.entry.mode == "raw":
            outline.drop(tr("{format} holds chat messages, not one text for raw completion.", format=self._title))
        if not self.prefix:
            return self.messages
        note = tr("The prefix is a last assistant message. Not every model continues one, and the answer lacks it.")
        outline.drop(note)
        return [*self.messages, Turn("assistant", [self.prefix])]

    def refuse_text(self, pattern: re.Pattern[str], advice: str) -> None:
        """For literal text that the format reads as its own syntax, and has no escape for."""
        for block in self._blocks:
            pieces = list(_flattened(block.nodes))
            if found := pattern.search("".join(text for text, _ in pieces)):
                lines = (line + text.count("\n", 0, at) for text, line in pieces for at in range(len(text)))
                line = next(line for at, line in enumerate(lines) if at == found.start())
                cause = tr("{format} has no escape for “{text}”.", format=self._title, text=found[0].strip())
                raise InputError(block.template.at(line, sentences(cause, advice)))

    def note_empty_messages(self) -> None:
        turns = [each for each in self.messages if isinstance(each, Turn)]
        turns += [Turn("assistant", [self.prefix])] if self.prefix else []
        for turn in (turn for turn in turns if turn.may_vanish):
            block = next(part for part in turn.parts if isinstance(part, Passage)).blocks[0]
            self._outline.drop(block.template.at(None, tr("If it is blank, its message is sent all the same.")))

    def note_picture_variables(self) -> None:
        for slot in (slot for slot in self.picture_slots if not slot.is_fixed):
            note = tr("Give the picture in “{name}”, as a data: URL and not as a path.", name=slot.variable.name)
            self._outline.drop(slot.picture.path.at(None, note))

    def history_turns(self) -> Iterator[dict[str, Any]]:
        """Of all the values at hand."""
        outline = self._outline
        for row in (outline.values, *outline.case_values()):
            for name in outline.histories:
                yield from (turn for turn in outline.usable(name, row.get(name)) or () if isinstance(turn, dict))

    @property
    def _title(self) -> str:
        return self._outline.format_title

    def _turn(self, said: Said) -> Turn:
        parts: list[Passage | PictureSlot | None] = []
        for _, run in groupby(said.content, type):
            content = list(run)
            parts += [self._slot(each) for each in content if isinstance(each, Picture)]
            parts.append(self._passage([each for each in content if isinstance(each, Template)]))
        return Turn(said.role, [part for part in parts if part])

    def _passage(self, templates: Sequence[Template]) -> Passage | None:
        blocks = [Block(each, self._outline.written(each, self._checked)) for each in templates]
        blocks = [block for block in blocks if not is_always_blank(block.nodes)]
        self._blocks += blocks
        if self._sight == "blank":
            blocks = [self._exact(block) for block in blocks]
        elif len(blocks) > 1:
            blocks = [self._near(block) for block in blocks]
        return Passage(blocks) if blocks else None

    def _checked(self, found: Nodes) -> Nodes:
        self._write(found)
        return found

    def _exact(self, block: Block) -> Block:
        defines = (nodes.Assign, nodes.AssignBlock, nodes.Macro)
        is_contained = nodes.Template(list(block.nodes)).find(defines) is None  # type: ignore[arg-type]
        return (is_contained and self._testable(block)) or captured(block, self._free_name(CAPTURED))

    def _near(self, block: Block) -> Block:
        if not may_be_blank(block.nodes):
            return block
        tested = self._testable(block) if self._sight == "empty" else None
        if tested is None:
            self._outline.drop(block.template.at(None, tr("If it is blank, the blank line beside it stays.")))
        elif any(each.name == NOT_BLANK for each in nodes.Template([tested.condition]).find_all(nodes.Test)):
            note = tr("It vanishes if its value is empty, but not if that is only whitespace.")
            self._outline.drop(block.template.at(None, note))
        return tested or block

    def _testable(self, block: Block) -> Block | None:
        tested = conditioned(block)
        try:
            if tested and tested.condition:
                self._write([nodes.If(tested.condition, [], [], [])])
        except InexpressibleError:
            return None
        return tested

    def _slot(self, picture: Picture) -> PictureSlot | None:
        if picture.path.is_literal and not picture.image:
            return None
        read = {name.name for name in names_in(picture.path.nodes)}
        required = not picture.image or any(each.required for each in self._outline.variables if each.name in read)
        variable = Variable(self._free_name("picture"), required, picture.image and picture.image.data_url)
        if own := self._own_name(picture):
            variable = replace(variable, name=own)
        self.picture_slots.append(slot := PictureSlot(picture, variable))
        return slot

    def _own_name(self, picture: Picture) -> str | None:
        """A path that is just a variable keeps its name, unless something else reads it too."""
        content = [each for said in self._said if isinstance(said, Said) for each in said.content]
        others = [each.path if isinstance(each, Picture) else each for each in content if each is not picture]
        read = {name.name for each in (*others, *self._outline.prefix) for name in names_in(each.nodes)}
        match picture.path.nodes:
            case [nodes.Name(name=name)] if name not in read:
                return name
        return None

    def _free_name(self, stem: str) -> str:
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name

    def _note_regrouping(self) -> None:
        """The workbench joins two texts of one role when all that stood between them has vanished."""
        words = {id(part.template): part for part in self._outline.parts if isinstance(part, Words)}
        note = tr("It is not joined to the text before it when all that stands between them is blank.")
        reachable: set[Role] = set()  # of the earlier messages that may turn out to be the last
        for turn in (each for each in self.messages if isinstance(each, Turn)):
            blocks = turn.parts[0].blocks if isinstance(turn.parts[0], Passage) else ()
            for block in blocks:
                part = words.get(id(block.template))
                if part and not part.starts_message and turn.role in reachable:
                    self._outline.drop(block.template.at(None, note))
                if not part or not part.starts_message or not _may_vanish(block):
                    break
            is_example = any(id(block.template) not in words for block in blocks)
            reachable = set() if is_example else {turn.role, *(reachable if turn.may_vanish else ())}


def _flattened(found: Nodes) -> Iterator[tuple[str, int]]:
    """The literal text with its lines, and a stand-in for each value."""
    for node in found:
        if isinstance(node, nodes.TemplateData):
            yield node.data, node.lineno
        elif isinstance(node, nodes.Expr):
            yield "\0", node.lineno
        else:
            yield from _flattened([*getattr(node, "nodes", ()), *getattr(node, "body", ())])
            if other := getattr(node, "else_", ()):
                yield from _flattened([nodes.TemplateData("\n", lineno=node.lineno), *other])
