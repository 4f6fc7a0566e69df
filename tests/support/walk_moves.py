"""Finds what a user could do next, from the widgets that are on show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QHelpEvent, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMainWindow,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QSplitterHandle,
    QTabBar,
    QTextEdit,
    QWidget,
)

from tests.support.walk_world import NUMBERS, TEXTS
from tests.support.window import drop, press, type_text
from workbench.ui.author.editor.block_header import BLOCK_KEY_TYPE, Heading

_KEYS = (
    *("Tab", "Shift+Tab", "Return", "Esc", "Space", "Delete", "Backspace", "Up", "Down", "Left", "Right", "Home"),
    *("End", "PgDown", "Shift+Down", "Shift+End", "F2", "Ctrl+A", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+Z", "Ctrl+Space"),
)  # fmt: skip
_SIZES = ((1440, 900), (1024, 700), (640, 480), (200, 150), (1900, 500))
_ASKING_TO_RUN_CODE = ("Allow this code to run?", "Run this command?")


@dataclass(frozen=True)
class Move:
    name: str
    make: Callable[[], object]
    weight: float = 1


class Moves:
    def __init__(self, chance, files, note):
        self._chance, self._files, self._note = chance, files, note

    def on(self, surface, boredom):
        """Groups of moves, each with the share of the steps that it should get."""
        if isinstance(surface, QMenu):
            return [(9, list(self._of_menu(surface))), (1, [Move("close the menu", surface.close)])]
        if isinstance(surface, QFileDialog):
            return [
                (5, [Move("pick a file", partial(self._pick_file, surface))]),
                (1, [Move("cancel", surface.reject)]),
            ]
        if surface.windowTitle() in _ASKING_TO_RUN_CODE:
            return [(1, [Move("refuse", surface.reject)])]
        widgets = [move for widget in _usable(surface) for move in self._of(widget)]
        anywhere = [Move("press keys", self._press_keys, 3), Move("resize", partial(self._resize, surface))]
        if isinstance(surface, QMainWindow):
            anywhere.append(Move("drop a file", lambda: drop(surface, self._choose(sorted(self._files.iterdir())))))
            return [(66, widgets), (26, list(self._of_menu_bar(surface.menuBar()))), (8, anywhere)]
        leaving = [Move("close", surface.close)]
        if isinstance(surface, QDialog):
            leaving += [Move("confirm", partial(press, keys)) for keys in ("Return", "Ctrl+Return")]
            return [(85, widgets), (7, anywhere), (2 + boredom / 2, leaving)]
        return [(70, widgets), (20, [Move("press keys", self._press_keys), Move("type", self._type)]), (10, leaving)]

    def run(self, page):
        if page.view == "desk":
            page.desk.composer.field.setFocus()
            type_text("Go on")
        press("Ctrl+Shift+Return" if page.view == "test" else "Ctrl+Return")

    def _of_menu(self, menu):
        for action in menu.actions():
            if action.isEnabled() and action.isVisible() and not action.isSeparator():
                yield Move(f"choose {_short(action.text())}", partial(_choose_item, menu, action))

    def _of_menu_bar(self, bar):
        for menu in filter(None, map(QMenu.menuInAction, bar.actions())):
            yield from self._of_menu_bar(menu)
            for action in menu.actions():
                if action.isEnabled() and not action.isSeparator():
                    name = "Undo" if action.text().startswith("Undo") else action.text()
                    name = "Redo" if name.startswith("Redo") else name
                    yield Move(f"command {name}", partial(self._command, menu, action))

    def _command(self, menu, action):
        shortcuts = [each.toString() for each in action.shortcuts() if not each.isEmpty()]
        if shortcuts and self._chance.random() < 0.7:
            press(self._choose(shortcuts))
        else:
            text = action.text()
            menu.popup(QPoint(20, 20))  # which makes the items of some menus anew
            same = [each for each in menu.actions() if each.text() == text and each.isEnabled()]
            _choose_item(menu, same[0]) if same else menu.close()

    def _of(self, widget):
        def move(verb, make, weight=1.0):
            return Move(f"{verb} {_name(widget)}", partial(make, widget), weight)

        if isinstance(widget, QAbstractButton):
            yield move("click", self._push, 4 if widget.property("role") == "primary" else 2)
        elif isinstance(widget, QComboBox):
            yield move("pick in", self._pick, 2)
        elif isinstance(widget, QAbstractSlider):
            yield move("slide", self._slide, 0.2)
        elif isinstance(widget, QSplitterHandle):
            yield move("drag", self._drag, 0.1)
        elif isinstance(widget, QLineEdit | QPlainTextEdit | QTextEdit | QAbstractSpinBox):
            if not widget.isReadOnly():
                yield move("write in", self._write, 1.5)
            yield move("point at", self._point, 0.5)
        elif isinstance(widget, QAbstractItemView):
            yield move("point at", self._point, 1 if isinstance(widget, QHeaderView) else 5)
            if not isinstance(widget, QHeaderView):
                yield move("write in a cell of", self._write_in_cell, 2)
        elif isinstance(widget, QTabBar):
            yield move("point at", self._point)
        elif type(widget).__module__.startswith("workbench") and _heeds_the_mouse(type(widget)):
            yield move("point at", self._point, 0.5)
        if isinstance(widget, Heading) and widget.block_key:
            yield move("move the block of", self._move_block, 0.3)

    def _choose(self, choices):
        chosen = self._chance.choice(choices)
        self._note(repr(chosen)[:70])
        return chosen

    def _spot(self, widget):
        """Where there is content, more often than not."""
        area = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        for attempt in range(8):
            spot = QPoint(self._chance.randrange(area.width() or 1), self._chance.randrange(area.height() or 1))
            if not isinstance(widget, QAbstractItemView) or widget.indexAt(spot).isValid() or attempt == 7:
                break
        self._note(f"at {spot.toTuple()}")
        return area, spot

    def _push(self, button):
        for _ in range(2 if self._chance.random() < 0.1 else 1):  # an impatient second click
            if button.isVisible() and button.window() is top_surface(button.window()):
                QTest.mouseClick(button, Qt.LeftButton, pos=QPoint(min(8, button.width() // 2), button.height() // 2))

    def _pick(self, box):
        box.setFocus()
        if box.count():
            index = self._choose(range(box.count()))
            box.setCurrentIndex(index)
            box.activated.emit(index)

    def _slide(self, slider):
        slider.setValue(self._chance.randint(slider.minimum(), slider.maximum()))

    def _drag(self, widget):
        area, start = self._spot(widget)
        end = start + QPoint(self._chance.randint(-300, 300), self._chance.randint(-300, 300))
        QTest.mousePress(area, Qt.LeftButton, pos=start)
        QTest.mouseMove(area, end)
        QTest.mouseRelease(area, Qt.LeftButton, pos=end)

    def _point(self, widget):
        how = self._choose(["click", "click", "extend", "double", "menu", "menu", "hover", "drag"])
        if how == "drag" and not isinstance(widget, Heading):
            return self._drag(widget)
        area, spot = self._spot(widget)
        if how == "hover":
            QTest.mouseMove(area, spot)
            QApplication.sendEvent(area, QHelpEvent(QEvent.ToolTip, spot, area.mapToGlobal(spot)))
        elif how == "menu":
            QTest.mouseClick(area, Qt.RightButton, pos=spot)
            QApplication.sendEvent(area, QContextMenuEvent(QContextMenuEvent.Mouse, spot, area.mapToGlobal(spot)))
        else:
            QTest.mouseClick(area, Qt.LeftButton, Qt.ShiftModifier if how == "extend" else Qt.NoModifier, spot)
            if how == "double" and area.isVisible() and area.window() is top_surface(area.window()):
                QTest.mouseDClick(area, Qt.LeftButton, pos=spot)
        return None

    def _write(self, field):
        field.setFocus()
        if self._chance.random() < 0.5:
            press("Ctrl+A")
        self._type(NUMBERS if field.width() < 130 and self._chance.random() < 0.7 else TEXTS)

    def _write_in_cell(self, table):
        table.setFocus()
        area, spot = self._spot(table)
        QTest.mouseClick(area, Qt.LeftButton, pos=spot)
        if table.isVisible() and table.window() is top_surface(table.window()):
            if self._chance.random() < 0.7:
                type_text("w")
            self._type()
            if self._chance.random() < 0.6:
                press(self._choose(["Return", "Tab"]))

    def _type(self, texts=TEXTS):
        text, how = self._choose(texts), self._choose(["type", "type", "paste", "paste", "compose"])
        if how == "compose" and (field := QApplication.focusWidget()):
            QApplication.sendEvent(field, QInputMethodEvent("zhuo", []))
            done = QInputMethodEvent()
            done.setCommitString(text)
            QApplication.sendEvent(field, done)
        elif how == "type" and len(text) < 20 and text.isprintable():
            type_text(text) if text else press("Backspace")
        else:
            QApplication.clipboard().setText(text)
            press("Ctrl+V")

    def _press_keys(self):
        press(self._choose(_KEYS))

    def _resize(self, surface):
        surface.resize(*self._choose(_SIZES))

    def _move_block(self, heading):
        window, data = heading.window(), QMimeData()
        data.setData(BLOCK_KEY_TYPE, heading.block_key.encode())
        panes = [each for each in _usable(window) if type(each).__name__ == "LayerPane"]
        pane, spot = self._spot(self._chance.choice(panes))
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            QApplication.sendEvent(pane, kind(QPointF(spot), Qt.MoveAction, data, Qt.LeftButton, Qt.NoModifier))

    def _pick_file(self, chooser):
        """Only ever in the walk's own folder."""
        names = sorted(each.name for each in self._files.iterdir() if each.is_file())
        if chooser.acceptMode() == QFileDialog.AcceptSave and self._chance.random() < 0.9:
            names = [f"saved {self._chance.randrange(30)}"]
        chooser.findChild(QLineEdit, "fileNameEdit").setText(str(self._files / self._choose(names)))
        chooser.accept()


def top_surface(window):
    return QApplication.activePopupWidget() or QApplication.activeModalWidget() or window


def _usable(parent):
    for child in parent.children():
        if isinstance(child, QWidget) and child.isVisible() and child.isEnabled() and not child.isWindow():
            yield child
            yield from _usable(child)


@cache
def _heeds_the_mouse(kind):
    own = [each for each in kind.__mro__ if each.__module__.startswith("workbench")]
    handlers = (name for each in own for name in vars(each) if name.startswith(("mouse", "contextMenu", "event")))
    return not issubclass(kind, QScrollArea) and any(handlers)


def _choose_item(menu, action):
    menu.setActiveAction(action)
    QTest.keyClick(menu, Qt.Key_Return)


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return _short(widget.accessibleName() or text or type(widget).__name__)


def _short(text):
    return "".join(each for each in text[:32] if each.isprintable() and not each.isdigit())
