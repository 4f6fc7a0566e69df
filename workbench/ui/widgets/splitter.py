"""Panes side by side, whose sizes are remembered."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.ui.preferences import Preferences
from workbench.ui.theme.theme import GAP
from workbench.ui.widgets.controls import lineage

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def splitter(preferences: Preferences, name: str, orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    panes = QSplitter(orientation, childrenCollapsible=False)
    for index, (widget, size) in enumerate(sizes.items()):
        panes.addWidget(widget)
        panes.setStretchFactor(index, size)
    panes.setSizes([size * 10 for size in sizes.values()])  # more than there is, so they count as shares
    panes.restoreState(preferences.state(name))
    panes.setHandleWidth(GAP)
    panes.splitterMoved.connect(lambda: preferences.set(name, panes.saveState()))
    return panes


def resize_pane(inside: QWidget | None, orientation: Qt.Orientation, pixels: int) -> None:
    """Gives the pane around a widget more room or less, as dragging its edge would."""
    for pane in lineage(inside):
        panes = pane.parentWidget()
        if isinstance(panes, QSplitter) and panes.orientation() == orientation:
            at = panes.indexOf(pane)
            index, pixels = (at, -pixels) if at == panes.count() - 1 else (at + 1, pixels)
            edge = panes.handle(index)
            panes.moveSplitter((edge.x() if orientation == ACROSS else edge.y()) + pixels, index)
            return
