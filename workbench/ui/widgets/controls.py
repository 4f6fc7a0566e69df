"""Small controls, styled by their `role`. None of them shows text as HTML."""

import html
from collections.abc import Callable, Iterator
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QToolTip,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)


def restyle(widget: QWidget, **properties: object) -> None:
    changed = {name: value for name, value in properties.items() if widget.property(name) != value}
    for name, value in changed.items():
        widget.setProperty(name, value)
    if changed and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        for each in (widget, *widget.findChildren(QWidget)):
            each.style().unpolish(each)
            each.style().polish(each)


def lineage(widget: QWidget | None) -> Iterator[QWidget]:
    """It and what holds it, up to its window."""
    while widget is not None:
        yield widget
        widget = None if widget.isWindow() else widget.parentWidget()


def named(widget: Widget, name: str) -> Widget:
    """Gives it the name that screen readers say."""
    widget.setAccessibleName(name)
    return widget


def plain_tip(text: str) -> str:
    """A tooltip guesses whether it was given HTML."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, which take & for a shortcut's mark."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(40)  # or one long word would widen the window
    return widget


def button(
    text: str, clicked: Callable[[], object] | None = None, role: str = "", *, name: str = "", elided: bool = False
) -> QPushButton:
    """`name` is for screen readers and the tooltip, where the text is only a sign."""
    widget = (_ElidedButton if elided else QPushButton)(literal(text))
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the cursor in the editor
    widget.setAutoDefault(True)  # Enter presses it, also outside a dialog
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(name))
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def menu_button(
    text: str, fill: Callable[[QMenu], object], role: str, *, name: str, elided: bool = False
) -> QPushButton:
    """Its menu is filled each time it opens."""
    widget = button(text, role=role, name=name, elided=elided)
    widget.setProperty("opens_menu", True)
    widget.clicked.connect(lambda: pop_up(widget, fill, widget.mapToGlobal(widget.rect().bottomLeft())))
    return widget


def pop_up(parent: QWidget, fill: Callable[[QMenu], object], at: QPoint) -> None:
    # It belongs to the window, because its action may delete the widget that it was opened from.
    menu = QMenu(parent.window())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    parent.destroyed.connect(menu.close)  # or its items would act on what is gone
    fill(menu)
    menu.popup(at)  # exec() would nest an event loop inside asyncio's


def add_item(
    menu: QMenu, text: str, chosen: Callable[[], object], *, enabled: bool = True, checked: bool | None = None
) -> QAction:
    action = menu.addAction(literal(text))
    action.setEnabled(enabled)
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.triggered.connect(lambda: chosen())
    return action


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("role", "rule")
    line.setFixedHeight(1)
    return line


class ElidedLabel(QLabel):
    """Takes the room that is left, and shortens its text to fit."""

    def __init__(self, text: str = "", role: str = "muted", *, to_the_right: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.shorter: list[str] = []  # wordings to try before cutting the text off
        if to_the_right:
            self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)  # elision starts a fraction of a pixel early

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def shown_text(self) -> str:
        wordings = [self.text(), *self.shorter]
        fitting = (each for each in wordings if self.fontMetrics().horizontalAdvance(each) <= self.width())
        return self.fontMetrics().elidedText(next(fitting, wordings[-1]), Qt.TextElideMode.ElideRight, self.width())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and self.shown_text() != self.text():
            QToolTip.showText(event.globalPos(), plain_tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), self.shown_text())


class _ElidedButton(QPushButton):
    """Gives way to its neighbours by shortening the middle of its text."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(48, self.maximumHeight()))

    def paintEvent(self, event: QPaintEvent) -> None:
        option, metrics = QStyleOptionButton(), self.fontMetrics()
        self.initStyleOption(option)
        if (lacking := self.sizeHint().width() - self.width()) > 0:
            room = metrics.horizontalAdvance(self.text()) - lacking
            option.text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
