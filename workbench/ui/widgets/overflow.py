"""What a window does when large text or a small screen leaves it too little room."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

_FRAME = QSize(8, 32)  # which the desktop adds, and tells of only once the window is shown


def room_on_screen(widget: QWidget) -> QSize:
    return widget.screen().availableSize() - _FRAME


class Pages(QStackedWidget):
    """It needs only the room of the page on show. A hidden one may need more, or still reckon with larger text."""

    def minimumSizeHint(self) -> QSize:
        return page.minimumSizeHint() if (page := self.currentWidget()) else QSize(0, 0)


class Overflow(QScrollArea):
    """Scrolls only if its content cannot shrink to the screen. `widgetResizable` would scroll for any wrapped text."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content.setObjectName("scrolled")
        self.setWidget(content)

    def minimumSizeHint(self) -> QSize:
        bars = self.window().size() - self.size() if self.isVisible() else QSize(0, 0)
        return self._content.minimumSizeHint().boundedTo(room_on_screen(self) - QSize(0, bars.height()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().viewportEvent(event)

    def _fit(self) -> None:
        least = self._content.minimumSizeHint()
        is_roomy = least.boundedTo(self.maximumViewportSize()) == least
        self._content.resize(self.maximumViewportSize() if is_roomy else self.viewport().size().expandedTo(least))
        self.updateGeometry()
