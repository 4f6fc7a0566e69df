"""Merges the open project with the version on disk, and asks about what clashes."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QLayout, QSizePolicy, QWidget

from workbench.core.diff import diff
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.core.phrases import sentences, shortened
from workbench.project.base import is_lines
from workbench.project.merge import ABSENT, Difference, Merge, Place, merge
from workbench.project.three_way import Side, merged_text
from workbench.project.unmerged import other_side
from workbench.ui.history.differences import change_pieces
from workbench.ui.projects.storage import Storage
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, button, label, restyle
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown, tell
from workbench.ui.widgets.fitted_text import FittedText
from workbench.ui.widgets.layouts import STRETCH, column, row, scrolling
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.styled_text import Piece

_MOST_CARDS = 40  # of each kind
_MOST_LINES = 14
_LONGEST_VALUE = 20_000


async def merge_with_disk(parent: QWidget, storage: Storage) -> bool:
    """Whether it was merged. Nothing is written."""
    conflict, base, path, mine = storage.conflict, storage.base, storage.path, storage.document.stored
    if not (conflict and base and path):
        return False
    try:
        if conflict.loaded:
            theirs = conflict.loaded.project
        else:
            base, theirs = await asyncio.to_thread(other_side, path, base)
        found = await asyncio.to_thread(merge, base, mine, theirs)
        dialog = MergeDialog(parent.window(), path.name, found, in_git=conflict.has_markers)
        async with shown(dialog) as accepted:
            choices = dialog.choices
        if not accepted:
            return False
        merged = await asyncio.to_thread(lambda: merge(base, mine, theirs, choices).project())
    except InputError as error:
        await tell(parent, tr("Nothing was merged"), error.message)
        return False
    storage.check_file()
    if storage.document.stored is not mine or not storage.conflict or storage.conflict.version != conflict.version:
        return await merge_with_disk(parent, storage)  # what was shown is out of date
    storage.take_merged(merged, theirs)
    return True


class MergeDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, found: Merge, *, in_git: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Merge {name}", name=name))
        self._clashes = found.clashes
        self.choices: dict[Place, Side] = {}
        self.sides: dict[Place, Segments] = {}
        self._results: dict[Place, FittedText] = {}
        self._first_text: QWidget | None = None
        self.merge, self._left = default_button(tr("Merge"), self), label(role="muted")
        cards = column(*self._clash_part(), *_arrival_part(found.arrivals), STRETCH, spacing=8)
        if not (found.clashes or found.arrivals):
            cards.insertWidget(0, label(tr("The disk has no change that you lack, except perhaps answers."), wrap=True))
        summary = sentences(
            tr("Your other edits stay.") if found.clashes else tr("All your edits stay."),
            tr("Undo takes the merge back."),
            tr("Once it is saved, “git add” tells git that the conflict is resolved.") * in_git,
        )
        buttons = row(label(summary, "muted", wrap=True), self._left, button(tr("Cancel"), self.reject), self.merge)
        buttons.setStretch(0, 1)
        self.setLayout(column(scrolling(cards), buttons, margins=MARGINS, spacing=12))
        self.resize(900, min(620, 200 + 160 * len(found.clashes) + 80 * len(found.arrivals)))
        self._choose([], "mine")
        (self._first_text or self.merge).setFocus()  # a second Enter must choose no side

    def _clash_part(self) -> list[QWidget | QLayout]:
        if not (clashes := self._clashes):
            return []
        title = trn("You both changed {n:,} thing", "You both changed {n:,} things", len(clashes))
        heading = row(label(title, "title"), STRETCH)
        if len(clashes) > 1:
            heading.addWidget(button(tr("All mine"), partial(self._choose, clashes, "mine"), "link"))
            heading.addWidget(button(tr("All the disk's"), partial(self._choose, clashes, "theirs"), "link"))
        return [heading, *map(self._clash_card, clashes[:_MOST_CARDS]), *_rest(clashes)]

    def _clash_card(self, clash: Difference) -> Card:
        titles = {"mine": tr("Mine"), "theirs": tr("The disk's")}
        sides = self.sides[clash.place] = Segments(titles | ({"both": tr("Both")} if clash.is_text else {}))
        sides.chosen.connect(partial(self._choose, [clash]))
        base, mine, theirs = clash.versions
        halves = row(spacing=2 * PADDING)
        for title, version in zip(titles.values(), (mine, theirs), strict=True):
            text = _change(title, base, version)
            self._first_text = self._first_text or text
            halves.addLayout(column(label(title, "muted"), text, STRETCH, spacing=2), 1)
        body = column(halves)
        if clash.is_text:  # the choice is only for the sentences that clash, so its outcome is worth seeing
            result = self._results[clash.place] = _text(tr("Result"))
            result.hide()
            body.addWidget(result)
        return _card(clash, sides, body)

    def _choose(self, clashes: Sequence[Difference], side: Side) -> None:
        for clash in clashes:
            self.choices[clash.place] = side
            if clash.place in self.sides:
                self.sides[clash.place].show_choice(side)
            if result := self._results.get(clash.place):
                merged = _pieces(clash.versions.base, merged_text(*clash.versions, side)[0])
                result.set_pieces([Piece(tr("Result") + "\n", "quiet"), *merged])
                result.show()
        left = len(self._clashes) - len(self.choices)
        self._left.setText(tr("{n:,} left to choose", n=left) if left else "")
        self.merge.setEnabled(not left)


def _arrival_part(arrivals: Sequence[Difference]) -> list[QWidget | QLayout]:
    if not arrivals:
        return []
    title = trn("{n:,} change comes in from the disk", "{n:,} changes come in from the disk", len(arrivals))
    return [
        row(label(title, "title"), margins=(0, 4, 0, 0)),
        *map(_arrival_card, arrivals[:_MOST_CARDS]),
        *_rest(arrivals),
    ]


def _arrival_card(arrival: Difference) -> Card:
    base, _, theirs = arrival.versions
    word, tone = (
        (tr("added"), "good")
        if base is ABSENT
        else (tr("removed"), "danger")
        if theirs is ABSENT
        else (tr("changed"), "")
    )
    chip = label(word, "chip")
    restyle(chip, tone=tone)
    return _card(arrival, chip, row(_change(arrival.title, base, theirs)))


def _card(difference: Difference, mark: QWidget, body: QLayout) -> Card:
    card = Card(difference.title)
    card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
    card.setLayout(column(row(ElidedLabel(difference.title, "title"), mark), body, margins=(PADDING, 8, PADDING, 8)))
    return card


def _rest(differences: Sequence[Difference]) -> list[QWidget]:
    hidden = len(differences) - _MOST_CARDS
    return [label(tr("… and {n:,} more", n=hidden), "muted")] if hidden > 0 else []


def _change(name: str, old: Any, new: Any) -> QWidget:
    text = _text(name)
    text.set_pieces(_pieces(old, new))
    return text


def _text(name: str) -> FittedText:
    text = FittedText(name, _MOST_LINES)
    text.document().setDocumentMargin(0)
    return text


def _pieces(old: Any, new: Any) -> list[Piece]:
    if isinstance(old, int | float) and new is not ABSENT:
        return [Piece(_written(old), "deleted"), Piece(" → ", "quiet"), Piece(_written(new), "inserted")]
    pieces = change_pieces(list(diff(_written(old), _written(new))))
    return [piece._replace(text=shortened(piece.text, _LONGEST_VALUE)) for piece in pieces] or [Piece("∅", "quiet")]


def _written(value: Any) -> str:
    if value is ABSENT:
        return ""
    if not isinstance(value, Mapping):
        return as_text(value)
    fields = {name: each for name, each in value.items() if name != "id" and not name.startswith("<") and each != {}}
    text = fields.pop("text", ABSENT)
    lines = [f"{name}: {as_text(each)}" for name, each in fields.items()]
    return "\n".join([*(text if is_lines(text) else filter(None, [_written(text)])), *lines])
