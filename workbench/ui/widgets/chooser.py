"""A list that is narrowed by typing."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.ui.theme.theme import colours
from workbench.ui.widgets.controls import named
from workbench.ui.widgets.focus import leave_to_other_keys
from workbench.ui.widgets.layouts import column

_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Choice(NamedTuple):
    text: str
    detail: str = ""
    alias: str = ""  # also finds it, but is not shown


class Chooser(QWidget):
    activated = Signal()

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__()
        self.field = named(QLineEdit(placeholderText=placeholder), name)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._narrow)
        self.list = named(QTreeWidget(columnCount=2), name)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        leave_to_other_keys(self.list)  # the arrows in the field
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.list.itemDoubleClicked.connect(self.activated)
        self.setLayout(column(self.field, self.list, spacing=8))
        self.setFocusProxy(self.field)
        self._choices: Sequence[Choice] = ()

    def set_choices(self, choices: Sequence[Choice]) -> None:
        self._choices = choices
        self._narrow()

    def preselect(self, text: str) -> None:
        if not self.field.text():
            for item in self.list.findItems(text, Qt.MatchFlag.MatchExactly):
                self.list.setCurrentItem(item)

    def chosen(self) -> str | None:
        item = self.list.currentItem()
        return item.text(0) if item else None

    def matching(self, typed: str) -> list[Choice]:
        words = typed.casefold().split()
        found = [
            choice
            for choice in self._choices
            if all(word in f"{choice.text} {choice.alias}".casefold() for word in words)
        ]
        return sorted(found, key=lambda choice: choice.text != typed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _MOVES:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _narrow(self) -> None:
        self.list.clear()
        for choice in self.matching(self.field.text().strip()):
            item = QTreeWidgetItem(self.list, [choice.text, choice.detail])
            item.setForeground(1, QColor(colours().muted))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
