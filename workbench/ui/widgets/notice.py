"""A strip of text with links to what can be done about it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from workbench.core.i18n import tr
from workbench.ui.widgets.controls import button, label, lineage, restyle
from workbench.ui.widgets.layouts import discard, row

Tone = Literal["plain", "warning", "danger"]
Link = tuple[str, Callable[[], object]]


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._label = label(wrap=True)
        self._row = row(margins=(8, 5, 6, 5), spacing=4)
        self._row.addWidget(self._label, 1)
        self.setLayout(self._row)
        self._links: Sequence[Link] = ()
        self._buttons: list[QPushButton] = []
        self.hide()

    def text(self) -> str:
        return self._label.text()

    @property
    def links(self) -> list[QPushButton]:
        return self._buttons

    def say(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        """Without text it hides."""
        self._label.setText(text)
        if [title for title, _ in links] != [title for title, _ in self._links]:
            for old in self._buttons:
                discard(old)
            self._buttons = [self._link(index, title) for index, (title, _) in enumerate(links)]
        self._links = links
        restyle(self, tone=tone)
        self.setVisible(bool(text))

    def announce(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        """For what stays until the user dismisses it."""
        self.say(text, tone, [*links, (tr("Dismiss"), self.hide)])

    def _link(self, index: int, title: str) -> QPushButton:
        link = button(title, partial(self._follow, index), "link")
        self._row.addWidget(link)
        link.show()
        return link

    def _follow(self, index: int) -> None:
        """The link is likely to go, and Qt would pass the keyboard to any control at all."""
        if self._buttons[index].hasFocus() and (view := next(filter(QWidget.focusProxy, lineage(self)), None)):
            view.setFocus()
        self._links[index][1]()
