"""The line under a block that says what an ablation found."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.ui.widgets.controls import ElidedLabel, button, literal, plain_tip, restyle
from workbench.ui.widgets.layouts import row


class Worth(NamedTuple):
    effect: str
    tone: str
    aside: str
    details: str


class WorthLine(QWidget):
    def __init__(self, show_ablation: Callable[[], object]) -> None:
        super().__init__()
        self.worth: Worth | None = None
        self.chip, self.aside = button("", show_ablation, "chip", elided=True), ElidedLabel()
        self.aside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # the first to give way
        layout = row(self.chip, self.aside, margins=(0, 0, 0, 2))
        layout.setStretchFactor(self.aside, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_worth(self, worth: Worth | None) -> None:
        if worth and worth != self.worth:
            self.chip.setText(literal(worth.effect))
            self.chip.setAccessibleDescription(worth.details)
            restyle(self.chip, tone=worth.tone)
            self.aside.setText(worth.aside)
            self.setToolTip(plain_tip(worth.details))
        self.worth = worth
        self.setVisible(worth is not None)
