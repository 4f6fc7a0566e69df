"""Cuts one long template into messages at its role marks, before anything is rendered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.i18n import tr
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.jinja import constant
from workbench.exchange.imports.template import (
    CONDITION_WORDS,
    Piece,
    Tag,
    Template,
    from_first_line,
    merged,
    statement,
    to_last_line,
)
from workbench.exchange.imports.turns import History, Picture, Turn, said
from workbench.project.blocks import BlockRole

_OPENERS = ("if", "for", "with", "filter", "macro", "call", "block", "autoescape")


@dataclass(frozen=True, slots=True)
class RoleMark:
    role: BlockRole
    is_spaced: bool = True  # the line ends around it are layout, not text


Item = Piece | RoleMark | History | Picture


def opens(item: Item) -> bool:
    return isinstance(item, Tag) and (item.statement in _OPENERS or (item.statement == "set" and "=" not in item.body))


def closing(items: Sequence[Item], start: int) -> int:
    """Where the statement that opens at `start` ends."""
    depth = 0
    for at in range(start, len(items)):
        item = items[at]
        depth += opens(item) - (isinstance(item, Tag) and item.statement.startswith("end"))
        if depth == 0:
            return at
    return len(items) - 1


def split_dialogue(draft: Draft, items: Sequence[Item], first_role: BlockRole) -> list[Turn]:
    dialogue, at = _Dialogue(draft, first_role), 0
    while at < len(items):
        item = items[at]
        if isinstance(item, Tag) and item.statement != "if" and (opens(item) or item.statement == "set"):
            whole = items[at : closing(items, at) + 1]
            dialogue.add_whole(item, whole)
            at += len(whole)
        else:
            dialogue.add(item)
            at += 1
    dialogue.end_message(is_spaced=False)
    return dialogue.turns


class _Dialogue:
    """A condition that spans a mark is closed before it and opened again after it."""

    def __init__(self, draft: Draft, role: BlockRole) -> None:
        self.turns: list[Turn] = []
        self._draft, self._role, self._is_spaced = draft, role, False
        self._parts: list[Template | Picture] = []
        self._pieces: list[Piece] = []
        self._has_text = False  # beyond definitions, conditions and comments
        self._conditions: list[list[Tag]] = []  # of each open `if`, its tags so far
        self._reopened: list[Tag] = []
        self._definitions: list[tuple[str, list[Piece]]] = []
        self._known = 0  # how many of those earlier texts made
        self._marked_in: Tag | None = None  # the condition in which the role was set

    def add(self, item: Item) -> None:
        match item:
            case RoleMark():
                self.end_message(is_spaced=item.is_spaced)
                self._role = item.role
                self._marked_in = self._conditions[0][0] if self._conditions else None
            case History():
                self.end_message(is_spaced=True)
                self.turns.append(item)
            case Picture() if self._role == "user":
                self._end_text(is_spaced=True)
                self._parts.append(Picture(Template.of(*self._reopened, *item.path.pieces, *self._closers())))
            case Picture():
                self._draft.drop(tr("A picture is left out, as only the user's messages can hold one."))
            case _:
                self._add_piece(item)

    def add_whole(self, opening: Tag, items: Sequence[Item]) -> None:
        pieces = [item for item in items if isinstance(item, str | Tag)]
        if len(pieces) < len(items):
            cause = tr("The “{name}” in line {line} is left out, as a block cannot make messages or pictures in one.")
            self._draft.drop(cause.format(name=opening.statement, line=opening.line))
            return
        if named := re.match(r"(?:set|macro)\s+(\w+)", opening.body):
            tests = [tag for condition in self._conditions for tag in condition]
            self._definitions.append((named[1], [*tests, *pieces, *self._closers()]))
        self._pieces += pieces
        self._has_text |= not named

    def _add_piece(self, piece: Piece) -> None:
        word = piece.statement if isinstance(piece, Tag) else ""
        if isinstance(piece, Tag) and word == "if":
            self._conditions.append([piece])
        elif isinstance(piece, Tag) and word in ("elif", "else") and self._conditions:
            self._conditions[-1].append(piece)
        elif word == "endif" and self._conditions:
            self._conditions.pop()
        elif piece.strip() if isinstance(piece, str) else not piece.source.startswith("{#"):
            self._has_text = True
            if self._marked_in and not self._conditions:
                cause = tr("The role that the condition in line {line} sets now always holds for the text after it.")
                self._draft.drop(cause.format(line=self._marked_in.line))
        self._pieces.append(piece)

    def end_message(self, *, is_spaced: bool) -> None:
        self._end_text(is_spaced=is_spaced)
        self.turns.append(said(self._role, *self._parts))
        self._parts = []

    def _end_text(self, *, is_spaced: bool) -> None:
        pieces = _without_layout(list(merged(self._pieces)), self._is_spaced, is_spaced)
        text = Template.of(*self._reopened, *map(constant, pieces), *self._closers())
        if self._has_text:
            self._parts.append(Template.of(*self._needed_by(text), *text.pieces))
        self._pieces, self._is_spaced, self._known = [], is_spaced, len(self._definitions)
        self._has_text = False
        self._reopened = [tag for condition in self._conditions for tag in condition]

    def _closers(self) -> list[Tag]:
        return [statement("endif")] * len(self._conditions)

    def _needed_by(self, text: Template) -> list[Piece]:
        """Each block is a template of its own, so it repeats the earlier definitions that it reads."""
        needed: list[Piece] = []
        for name, pieces in reversed(self._definitions[: self._known]):
            tags = (piece for piece in (*needed, *text.pieces) if isinstance(piece, Tag))
            if any(re.search(rf"\b{name}\b", tag.body) for tag in tags):
                needed[:0] = pieces
        return needed


def _without_layout(pieces: list[Piece], at_start: bool, at_end: bool) -> list[Piece]:
    """Removes the blank lines at either end, also beyond the tags of a condition."""
    for order in ([range(len(pieces))] if at_start else []) + ([range(len(pieces))[::-1]] if at_end else []):
        for at in order:
            piece = pieces[at]
            if isinstance(piece, str):
                pieces[at] = from_first_line(piece) if order.step > 0 else to_last_line(piece)
            if pieces[at] and not (isinstance(piece, Tag) and piece.statement in CONDITION_WORDS):
                break
    return pieces
