"""Two versions compared, with a card for each layer."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.diff import Change
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS
from workbench.core.phrases import excerpt, sentences
from workbench.history.comparison import Section
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, label, restyle
from workbench.ui.widgets.fitted_text import FittedText
from workbench.ui.widgets.layouts import STRETCH, column, discard, row, scrolling
from workbench.ui.widgets.styled_text import Piece

_CONTEXT = 160  # characters on each side of a change
_MOST_LINES = 24


class Differences(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label(role="muted", wrap=True)
        self.cards: list[Card] = []
        self._sections: Sequence[Section] = ()
        self._list = column(self.caption, STRETCH, margins=(PADDING,) * 4)
        self.setLayout(column(scrolling(self._list)))

    def show_sections(self, caption: str, sections: Sequence[Section]) -> None:
        is_same = bool(sections) and not any(section.is_changed for section in sections)
        self.caption.setText(sentences(caption, tr("There is no difference.")) if is_same else caption)
        if sections == self._sections:
            return
        for card in self.cards:
            discard(card)
        self._sections, self.cards = sections, [_card(section) for section in sections]
        for index, card in enumerate(self.cards, 1):
            self._list.insertWidget(index, card)


def _card(section: Section) -> Card:
    card = Card(section.title, section.layer)
    card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    number = [label(str(LAYERS.index(section.layer) + 1), "hint")] if section.layer else []
    chip = label(tr("changed") if section.is_changed else tr("same"), "chip")
    restyle(chip, tone="warning" if section.is_changed else "")
    start = "" if section.is_changed else excerpt(section.changes[0][1], 300)
    heading = row(*number, label(section.title, "title"), ElidedLabel(start), chip, margins=(4, 0, 0, 0), spacing=8)
    layout = column(heading, margins=(PADDING, 7, PADDING, 7), spacing=2)
    if section.is_changed:
        text = FittedText(tr("Changes in {part}", part=section.title), _MOST_LINES)
        text.set_pieces(change_pieces(section.changes))
        layout.addWidget(text)
    card.setLayout(layout)
    return card


def change_pieces(changes: Sequence[tuple[Change, str]]) -> Iterator[Piece]:
    """Long stretches without a change are folded."""
    for index, (change, text) in enumerate(changes):
        if change != "same":
            yield Piece(text.replace("\n", "↵\n") if text.isspace() else text, change)
        elif len(text) > 3 * _CONTEXT:
            yield Piece(text[:_CONTEXT] if index else "")
            yield Piece(" ⋯ ", "quiet")
            yield Piece(text[-_CONTEXT:] if index < len(changes) - 1 else "")
        else:
            yield Piece(text)
