"""What a window does when large text or a small screen leaves it too little room."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from workbench.ui.theme.theme import scaled, theme

_FRAME = QSize(8, 32)  # which the desktop adds, and tells of only once the window is shown
_BARS = 60  # of menus and status
# Every screen is made to fit this room with text of up to this size.
_SMALLEST_ROOM, _FITTING_TEXT_SIZE = QSize(1272, 565), 125


def room_on_screen(widget: QWidget) -> QSize:
    return widget.screen().availableSize() - _FRAME


def lacking_room(widget: QWidget) -> QSize:
    """What the present size of text calls for, if the screen cannot give that. Otherwise nothing."""
    wanted = _SMALLEST_ROOM * (theme().text_size / _FITTING_TEXT_SIZE)
    is_lacking = theme().text_size > _FITTING_TEXT_SIZE and wanted.boundedTo(room_on_screen(widget)) != wanted
    return wanted if is_lacking else QSize(0, 0)


class Pages(QStackedWidget):
    """It needs only the room of the page on show. A hidden one may need more, or still reckon with larger text."""

    def minimumSizeHint(self) -> QSize:
        return page.minimumSizeHint() if (page := self.currentWidget()) else QSize(0, 0)


class Overflow(QScrollArea):
    """Scrolls only if its content cannot shrink to the screen. `widgetResizable` would scroll for any wrapped text."""

    def __init__(self, content: QWidget, least: Callable[[], QSize] = lambda: QSize(0, 0)) -> None:
        """`least` gives a size below which the content is not squeezed, even if it could be."""
        super().__init__()
        self._content, self._least = content, least
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content.setObjectName("scrolled")
        self.setWidget(content)

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSizeHint().boundedTo(room_on_screen(self) - QSize(0, scaled(_BARS)))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().viewportEvent(event)

    def _fit(self) -> None:
        least = self._content.minimumSizeHint().expandedTo(self._least())
        is_roomy = least.boundedTo(self.maximumViewportSize()) == least
        self._content.resize(self.maximumViewportSize() if is_roomy else self.viewport().size().expandedTo(least))
        self.updateGeometry()
