"""Hovering and the right click, for those who do without a pointer."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QPlainTextEdit, QToolTip, QWidget

from workbench.core.i18n import tr
from workbench.ui.widgets.controls import ElidedLabel, lineage, plain_tip
from workbench.ui.widgets.focus import is_tab_stop, pane_of


def show_tips() -> None:
    """Those of the focused control, and of whatever in its pane the keyboard cannot reach."""
    if control := QApplication.focusWidget():
        tips = dict.fromkeys(tip if tip.startswith("<p") else plain_tip(tip) for tip in _tips(control) if tip)
        text = "".join(tips) or plain_tip(tr("There is no tip here."))
        QToolTip.showText(focus_point(control), text, control)


def open_context_menu() -> None:
    if control := QApplication.focusWidget():
        at = focus_point(control)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, control.mapFromGlobal(at), at)
        QApplication.sendEvent(control, event)


def focus_point(control: QWidget) -> QPoint:
    """On the screen, below its cursor or its current cell."""
    if isinstance(control, QPlainTextEdit):
        return control.viewport().mapToGlobal(control.cursorRect().bottomLeft())
    if isinstance(control, QAbstractItemView):
        return control.viewport().mapToGlobal(control.visualRect(control.currentIndex()).bottomLeft())
    return control.mapToGlobal(control.rect().bottomLeft())


def _tips(control: QWidget) -> Iterator[str]:
    if isinstance(control, QAbstractItemView):
        yield control.currentIndex().data(Qt.ItemDataRole.ToolTipRole) or ""
    yield next(filter(None, map(_tip, lineage(control))), "")
    pane = pane_of(control) or control.window()
    others = (each for each in pane.findChildren(QWidget) if each.isVisible() and not is_tab_stop(each))
    yield from (_tip(each) for each in others if pane_of(each) is pane_of(control))


def _tip(widget: QWidget) -> str:
    hidden = widget.text() if isinstance(widget, ElidedLabel) and widget.shown_text() != widget.text() else ""
    return widget.toolTip() or plain_tip(hidden or widget.accessibleDescription())
