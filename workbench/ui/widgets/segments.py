"""A row of buttons, one of which is chosen. Tab stops at that one, and the arrows choose another."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from workbench.ui.widgets.controls import button
from workbench.ui.widgets.layouts import row

_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class Segments(QFrame):
    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self._buttons = {key: button(title, partial(self.chosen.emit, key), "segment") for key, title in titles.items()}
        for each in self._buttons.values():
            each.setCheckable(True)
            each.setAutoExclusive(True)
            each.setAutoDefault(False)  # Enter accepts the dialog, as on a radio button
            each.toggled.connect(self._move_tab_stop)
            each.installEventFilter(self)
        self.setLayout(row(*self._buttons.values(), margins=(2, 2, 2, 2), spacing=0))

    def offer(self, key: str, is_offered: bool) -> None:
        self._buttons[key].setVisible(is_offered)

    def show_choice(self, key: str) -> None:
        self._buttons[key].setChecked(True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt's own arrows would check the neighbour without pressing it."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _STEPS):
            return False
        offered = [each for each in self._buttons.values() if each.isVisible()]
        at = next(index for index, each in enumerate(offered) if each is watched)
        neighbour = offered[(at + _STEPS[event.key()]) % len(offered)]
        neighbour.click()
        neighbour.setFocus(Qt.FocusReason.TabFocusReason)  # after the click, which may have moved it to a view
        return True

    def _move_tab_stop(self) -> None:
        for each in self._buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus if each.isChecked() else Qt.FocusPolicy.NoFocus)
