"""Lengths that follow the size of text."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from workbench.ui.theme.theme import theme

Widget = TypeVar("Widget", bound=QWidget)


def lines(widget: QWidget, count: int) -> int:
    return widget.fontMetrics().lineSpacing() * count


def digits(widget: QWidget, count: int) -> int:
    return widget.fontMetrics().horizontalAdvance("0") * count


def with_text_size(widget: Widget, fit: Callable[[Widget], object]) -> None:
    """Calls `fit` now, and whenever the size of text changes. It is given the widget, so that it need not hold it."""
    fit(widget)
    _Follower(widget, fit)


class _Follower(QObject):
    def __init__(self, widget: QWidget, fit: Callable[[Any], object]) -> None:
        super().__init__(widget)
        self._fit = fit
        theme().changed.connect(self._fit_again)

    def _fit_again(self) -> None:
        self._fit(self.parent())
