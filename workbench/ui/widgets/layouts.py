"""Rows and columns of widgets, and the room that they get."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

Box = TypeVar("Box", bound=QBoxLayout)
Margins = tuple[int, int, int, int]
STRETCH = None


def row(*items: QWidget | QLayout | None, margins: Margins = (0, 0, 0, 0), spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: QWidget | QLayout | None, margins: Margins = (0, 0, 0, 0), spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing)


def _filled(box: Box, items: tuple[QWidget | QLayout | None, ...], margins: Margins, spacing: int) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content = holding(layout)
    content.setObjectName("scrolled")
    area.setWidget(content)
    return area


def fill_spare_room(widget: QWidget) -> None:
    """It takes what its neighbours leave, and asks for nothing, so that it never pushes them out of sight."""
    policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    policy.setVerticalStretch(1)
    widget.setSizePolicy(policy)
    widget.setMinimumHeight(24)


def discard(widget: QWidget) -> None:
    widget.hide()
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.deleteLater()
