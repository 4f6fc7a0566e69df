"""Lets one pane fill a view, by hiding the others."""

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitterHandle, QWidget

from workbench.ui.widgets.card import Card


class Zoom(QObject):
    restored = Signal()

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self._hidden: list[QWidget] = []

    @property
    def is_on(self) -> bool:
        return bool(self._hidden)

    def toggle(self, pane: QWidget | None = None) -> None:
        """Without a pane, acts on the one that has the focus."""
        if self.is_on:
            return self.restore()
        widget: QWidget | None = pane or self._view.window().focusWidget()
        while pane is None and widget is not None and not isinstance(widget, Card):
            widget = widget.parentWidget()
        while widget is not None and widget is not self._view and self._view.isAncestorOf(widget):
            parent = widget.parentWidget()
            if parent is not None and not isinstance(parent, QScrollArea):
                siblings = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
                self._hidden += [each for each in siblings if each is not widget and _can_hide(each)]
            widget = parent
        for each in self._hidden:
            each.hide()
        return None

    def restore(self) -> None:
        for each in filter(shiboken6.isValid, self._hidden):
            each.show()
        self._hidden = []
        self.restored.emit()


def _can_hide(widget: QWidget) -> bool:
    return widget.isVisible() and not isinstance(widget, QSplitterHandle)
