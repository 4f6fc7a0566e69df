"""A prompt as other tools have it, a list of messages, and the layers in which a person would put them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.exchange.imports.template import Piece, Template
from workbench.project.blocks import BlockRole

_ROLES: dict[str, BlockRole] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
}

Blocks = list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Picture:
    path: Template


@dataclass(frozen=True, slots=True)
class Said:
    role: BlockRole
    parts: tuple[Template | Picture, ...]

    @property
    def has_picture(self) -> bool:
        return any(isinstance(part, Picture) for part in self.parts)

    @property
    def literal(self) -> str | None:
        return self.parts[0].literal if len(self.parts) == 1 and isinstance(self.parts[0], Template) else None


@dataclass(frozen=True, slots=True)
class History:
    variable: str


Turn = Said | History


def role_of(name: object) -> BlockRole:
    role = _ROLES.get(str(name).lower())
    if role is None:
        raise InputError(tr("A message's role must be system, user or assistant, not “{name}”.", name=str(name)[:30]))
    return role


def said(role: BlockRole, *parts: Template | Picture) -> Said:
    """Blank texts vanish, and neighbouring ones are joined as blocks would be."""
    kept: list[Template | Picture] = []
    filled = (part for part in parts if isinstance(part, Picture) or not part.is_blank)
    for is_text, run in groupby(filled, lambda part: isinstance(part, Template)):
        if is_text:
            pieces: list[Piece] = [p for part in run if isinstance(part, Template) for p in ("\n\n", *part.pieces)]
            kept.append(Template.of(*pieces[1:]))
        else:
            kept += run
    return Said(role, tuple(kept))


def place(given: Sequence[Turn], *, awaits_input: bool, may_prefill: bool) -> dict[Layer, Blocks]:
    """With `awaits_input`, all the turns come before the user's, which is then the default purpose."""
    turns = [turn for turn in given if isinstance(turn, History) or turn.parts]
    placed = _Layers()
    prefix = None
    if may_prefill and not awaits_input and len(turns) > 1 and _has_role(turns[-1], "assistant"):
        prefix = turns.pop()
    asked = [at for at, turn in enumerate(turns) if _has_role(turn, "user")]
    purpose = len(turns) if awaits_input or not asked else asked[-1]
    start = 1 if turns and _has_role(turns[0], "system") else 0
    desk = purpose
    while not awaits_input and desk > start and _has_role(turns[desk - 1], "user"):
        desk -= 1
    # Only from the third layer on can the user's text follow a picture within one message.
    desk = next((at for at, turn in enumerate(turns[:desk]) if isinstance(turn, Said) and turn.has_picture), desk)
    placed.add("system", turns[:start])
    placed.add("instruction", turns[start:desk])
    placed.add("original_desk", turns[desk:purpose])
    placed.add("purpose", turns[purpose : purpose + 1])
    placed.add("intermediate", turns[purpose + 1 :])
    if not awaits_input:
        placed.blocks.setdefault("purpose", [])
    if isinstance(prefix, Said):
        placed.blocks["prefix"] = [part.block() for part in prefix.parts if isinstance(part, Template)]
    return placed.blocks


def joins_a_picture(given: Sequence[Turn]) -> bool:
    """A picture's block has no role, so it cannot start a message after another of the user's."""
    turns = [turn for turn in given if isinstance(turn, History) or turn.parts]
    return any(
        _has_role(before, "user") and isinstance(turn, Said) and isinstance(turn.parts[0], Picture)
        for before, turn in pairwise(turns)
    )


def _has_role(turn: Turn, role: BlockRole) -> bool:
    return isinstance(turn, Said) and turn.role == role


class _Layers:
    def __init__(self) -> None:
        self.blocks: dict[Layer, Blocks] = {}
        self._open: set[BlockRole] = set()  # the roles that a block without one might be joined to

    def add(self, layer: Layer, turns: Sequence[Turn]) -> None:
        at = 0
        while at < len(turns):
            turn, blocks = turns[at], self.blocks.setdefault(layer, [])
            if example := _example(turns[at : at + 2]):
                if not (blocks and "examples" in blocks[-1]):
                    blocks.append({"examples": []})
                blocks[-1]["examples"].append(example)
                self._open.clear()
            elif isinstance(turn, History):
                blocks.append({"history": turn.variable})
            else:
                blocks += self._blocks_of(layer, turn)
            at += 2 if example else 1

    def _blocks_of(self, layer: Layer, turn: Said) -> Blocks:
        blocks = [{"image": part.path.source} if isinstance(part, Picture) else part.block() for part in turn.parts]
        usual = "system" if layer in ("system", "instruction") else "user"
        if "text" in blocks[0] and (turn.role != usual or turn.role in self._open):
            blocks[0]["role"] = turn.role
        may_vanish = not any(isinstance(part, Picture) or part.literal for part in turn.parts)
        self._open = {turn.role, *(self._open if may_vanish else ())}
        return blocks


def _example(pair: Sequence[Turn]) -> dict[str, str] | None:
    match pair:
        case [Said(role="user", literal=str(question)), Said(role="assistant", literal=str(answer))]:
            return {"input": question, "output": answer}
    return None
