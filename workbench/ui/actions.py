"""Turns declared actions into menus and shortcuts. The command palette lists the same actions."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

# macOS moves these into the application's menu. Qt would guess them from the text, and only in English.
_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    text: str
    do: Callable[[], object]  # may return a coroutine, which is then run
    keys: Sequence[str | QKeySequence.StandardKey] = ()
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    views: Sequence[str] = ("author",)  # where it acts; from any other, the first comes forward. Empty means any


@dataclass(frozen=True, slots=True)
class Submenu:
    """Its items are made each time it opens."""

    text: str
    fill: Callable[[QMenu], None]


@dataclass(frozen=True, slots=True)
class Group:
    text: str
    items: Sequence["Item"]


Item = Action | Group | Submenu | None  # None is a separator


def texts_by_id(items: Iterable[Item]) -> Iterator[tuple[str, str]]:
    for item in items:
        if isinstance(item, Group):
            yield from texts_by_id(item.items)
        elif isinstance(item, Action):
            yield item.id, item.text


class Commands:
    def __init__(self, window: "MainWindow", menus: Mapping[str, Sequence[Item]]) -> None:
        self._window = window
        self._declared: list[Action] = []
        self.actions: dict[str, QAction] = {}
        for title, items in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for item in items:
                self._add(menu, item)

    def refresh(self) -> None:
        for declared in self._declared:
            if declared.enabled:
                self.actions[declared.id].setEnabled(declared.enabled())
            if declared.checked:
                self.actions[declared.id].setChecked(declared.checked())

    def _add(self, menu: QMenu, item: Item) -> None:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, Group):
            submenu = menu.addMenu(item.text)
            for each in item.items:
                self._add(submenu, each)
        elif isinstance(item, Submenu):
            submenu = menu.addMenu(item.text)
            submenu.aboutToShow.connect(partial(item.fill, submenu))
        else:
            action = self.actions[item.id] = menu.addAction(item.text)
            action.setShortcuts([QKeySequence(keys) for keys in item.keys])
            action.setMenuRole(_ROLES.get(item.id, QAction.MenuRole.NoRole))
            action.setCheckable(item.checked is not None)
            action.triggered.connect(lambda: self._do(item))
            self._declared.append(item)

    def _do(self, action: Action) -> None:
        page = self._window.workspace.current
        if action.views and page.view not in action.views:
            page.show_view(action.views[0])
        result = action.do()
        if inspect.iscoroutine(result):
            self._window.tasks.start(result)
        self.refresh()
