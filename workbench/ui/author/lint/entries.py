"""The lines of the list: a finding, or a silence."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from workbench.core.i18n import tr
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.controls import button, label, literal, menu_button, plain_tip, rule
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Link


class Entry(NamedTuple):
    place: str
    text: str
    go_there: Callable[[], object]
    remedy: Link | None
    fill_silences: Callable[[QMenu], object] | None = None
    rule: str = ""


class EntryRow(QWidget):
    """It is used again for another entry, so that the focus stays in the list when one is dealt with."""

    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.entry = entry
        self.place = button("", lambda: self.entry.go_there(), "heading", elided=True)
        self.place.setProperty("small", True)
        self.remedy = button("", self._apply_remedy, "link")
        self.silence = menu_button(tr("Silence") + " ▾", self._fill_silences, "quiet", name=tr("Silence this finding"))
        self.silence.setProperty("small", True)
        self.message = label(role="muted", wrap=True)
        self.message.setContentsMargins(5, 0, 0, 0)  # in line with the text of the button above
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for each in self.buttons:
            each.setAutoDefault(True)  # Enter then presses it
        heading = row(self.place, STRETCH, self.remedy, self.silence, spacing=4)
        content = column(heading, self.message, margins=(PADDING - 1, 3, PADDING - 4, 6), spacing=0)
        self.setLayout(column(rule(), content, spacing=0))
        self.setFocusProxy(self.place)
        self.show_entry(entry)

    @property
    def buttons(self) -> list[QPushButton]:
        return [self.place, self.remedy, self.silence]

    def show_entry(self, entry: Entry) -> None:
        had_focus = any(each.hasFocus() for each in self.buttons)
        if had_focus and (entry.place, entry.text) != (self.entry.place, self.entry.text):
            self.place.setFocus()  # or a second Enter would fix a finding that was not read
        self.entry = entry
        self.place.setText(literal(entry.place))
        self.place.setAccessibleName(f"{entry.place}: {entry.text}")
        self.place.setToolTip(plain_tip(entry.rule))
        self.message.setText(entry.text)
        self.remedy.setText(literal(entry.remedy[0]) if entry.remedy else "")
        self.remedy.setVisible(entry.remedy is not None)
        self.silence.setVisible(entry.fill_silences is not None)

    def _apply_remedy(self) -> None:
        if self.entry.remedy:
            self.entry.remedy[1]()

    def _fill_silences(self, menu: QMenu) -> None:
        if self.entry.fill_silences:
            self.entry.fill_silences(menu)
