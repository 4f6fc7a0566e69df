"""A row of buttons, one of which is chosen."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from workbench.ui.widgets.controls import button, row


class Segments(QFrame):
    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self._buttons = {key: button(title, partial(self.chosen.emit, key), "segment") for key, title in titles.items()}
        for each in self._buttons.values():
            each.setCheckable(True)
            each.setAutoExclusive(True)
        self.setLayout(row(*self._buttons.values(), margins=(2, 2, 2, 2), spacing=0))

    def offer(self, key: str, is_offered: bool) -> None:
        self._buttons[key].setVisible(is_offered)

    def show_choice(self, key: str) -> None:
        self._buttons[key].setChecked(True)
