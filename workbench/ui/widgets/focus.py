"""Where Tab and F6 take the keyboard, and the ring that shows where it is."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QStyle,
    QStyleOptionButton,
    QWidget,
)

from workbench.ui.theme.theme import application, colours
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import lineage
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.overflow import Overflow

_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange  # Qt sets it on a window at the first Tab


def step_control(window: QWidget, *, forward: bool) -> bool:
    """In the order of reading. Qt's own is that of making, in which whatever is added later comes last."""
    return _focus(next(filter(is_tab_stop, _onward(window, forward=forward)), None), forward=forward)


def step_pane(window: QWidget, *, forward: bool) -> bool:
    """A notice between the panes counts as one, so that its links are near."""
    here = _part_of(window.focusWidget())
    stops = filter(is_tab_stop, _onward(window, forward=forward))
    if (pane := next((each for each in map(_part_of, stops) if each not in (None, here)), None)) is None:
        return False
    window.setAttribute(_BY_KEYBOARD)
    inside = list(filter(is_tab_stop, _in_reading_order(pane)))
    content = inside[0] if isinstance(pane, Notice) else max(inside, key=lambda each: each.width() * each.height())
    return _focus(content, forward=True)


def leave_to_other_keys(control: QWidget, policy: Qt.FocusPolicy = Qt.FocusPolicy.NoFocus) -> None:
    """Tab passes it over. Say which keys do its work."""
    control.setFocusPolicy(policy)
    control.setProperty("other_keys", True)


def pane_of(widget: QWidget | None) -> Card | None:
    return next((each for each in lineage(widget) if isinstance(each, Card)), None)


def _part_of(widget: QWidget | None) -> QWidget | None:
    return pane_of(widget) or next((each for each in lineage(widget) if isinstance(each, Notice)), None)


def is_tab_stop(widget: QWidget) -> bool:
    if isinstance(widget, QScrollArea):  # with no control in it, there is no other way to scroll it
        content = widget.widget()
        is_cut = content is not None and widget.verticalScrollBar().maximum() > 0
        return is_cut and content is not None and not any(map(is_tab_stop, _in_reading_order(content)))
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and widget.isEnabled() and not widget.focusProxy()


def _onward(window: QWidget, *, forward: bool) -> list[QWidget]:
    widgets = list(_in_reading_order(window))[:: 1 if forward else -1]
    after = widgets.index(focused) + 1 if (focused := window.focusWidget()) in widgets else 0
    return widgets[after:] + widgets[:after]


def _in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in sorted((each for each in children if each.isVisible() and not each.isWindow()), key=_BY_PLACE):
        yield from _in_reading_order(child)


def _compare_places(one: QWidget, other: QWidget) -> int:
    are_in_a_row = one.y() < other.y() + other.height() and other.y() < one.y() + one.height()
    return one.x() - other.x() if are_in_a_row else one.y() - other.y()


_BY_PLACE = cmp_to_key(_compare_places)


def _focus(widget: QWidget | None, *, forward: bool) -> bool:
    if widget is None:
        return False
    widget.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    scroll_into_view(widget)
    return True


def scroll_into_view(widget: QWidget, kind: type[QScrollArea] = QScrollArea) -> None:
    for area in lineage(widget.parentWidget()):
        if isinstance(area, kind):
            area.ensureWidgetVisible(widget, 0, 0)


class FocusRings(QObject):
    """Rings whichever control has the keyboard, from the first Tab until the mouse moves the focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        application().focusChanged.connect(self._follow)

    def _follow(self) -> None:
        widget = QApplication.focusWidget()
        if widget is None:
            return
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            widget.window().setAttribute(_BY_KEYBOARD, False)
        else:
            scroll_into_view(widget, Overflow)  # the panes see to their own
        has_caret = isinstance(widget, QLineEdit | QPlainTextEdit) and not widget.isReadOnly()
        if widget.window().testAttribute(_BY_KEYBOARD) and not has_caret:
            _Ring(widget).show()


class _Ring(QWidget):
    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(control, QWidget):
            self.resize(control.size())
        elif event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        control, around = self.parentWidget(), self.rect()
        if isinstance(control, QCheckBox):  # it has no margin, so a ring around it all would cover the box
            option = QStyleOptionButton()
            option.initFrom(control)
            around = control.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, control)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for inset, colour in ((1.5, colours().card), (1, colours().accent_text)):  # the first, for a blue button
                painter.setPen(QPen(QColor(colour), 2 * inset))
                painter.drawRoundedRect(QRectF(around).adjusted(inset, inset, -inset, -inset), 5, 5)
