"""Drives the real window with key presses and clicks. It waits by awaiting, as a nested event loop would hang."""

import asyncio

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QMenu

from workbench.project.encode import encode


async def until(condition, seconds=30):
    for _ in range(seconds * 100):
        if result := condition():
            return result
        await asyncio.sleep(0.01)
    raise AssertionError(f"never became true: {getattr(condition, '__code__', condition)}")


def press(*keys):
    for each in keys:
        combination = QKeySequence(each)[0]
        QTest.keyClick(_keyboard_target(), combination.key(), combination.keyboardModifiers())


def type_text(text):
    for character in text:
        if character == "\n":
            press("Return")
        else:
            key = Qt.Key(ord(character.upper())) if character.isascii() else Qt.Key.Key_unknown
            QApplication.sendEvent(_keyboard_target(), QKeyEvent(QEvent.KeyPress, key, Qt.NoModifier, character))


def fill(field, text):
    field.setFocus()
    press("Ctrl+A", "Backspace")
    type_text(text)


def _keyboard_target():
    target = QApplication.activePopupWidget() or QApplication.focusWidget() or QApplication.activeWindow()
    assert target is not None
    return target


def click(widget, text=None):
    """Clicks the widget, or the visible button in it that has this text."""
    if text is not None:
        [widget] = [each for each in widget.findChildren(QAbstractButton) if each.text() == text and each.isVisible()]
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.LeftButton, pos=QPoint(8, widget.height() // 2))


async def choose(button, *path):
    """Opens a button's menu and picks an item, through any submenus."""
    window = button.window()
    click(button)
    top = menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    for text in path:
        [action] = [each for each in menu.actions() if each.text() == text]
        assert action.isEnabled()
        menu = QMenu.menuInAction(action)
    top.close()
    action.trigger()
    window.activateWindow()  # the offscreen platform leaves the keyboard with the menu
    await asyncio.sleep(0.02)
    await until(lambda: window.isActiveWindow() or QApplication.activeModalWidget())


def pick(box, text):
    """An item of a combo box."""
    assert box.isVisible() and box.findText(text) >= 0
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))


def words_in(widget):
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


async def dialog(title):
    def shown():
        top = QApplication.activeModalWidget()
        return top if isinstance(top, QDialog) and title in top.windowTitle() else None

    found = await until(shown)
    await activate(found)
    return found


async def activate(window):
    window.activateWindow()
    await until(lambda: QApplication.activeWindow() is window)


async def pick_file(title, path):
    chooser = await dialog(title)
    assert isinstance(chooser, QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    chooser.accept()


class Driver:
    def __init__(self, window):
        self.window = window

    @property
    def page(self):
        return self.window.workspace.current

    @property
    def author(self):
        return self.page.author

    @property
    def saved_form(self):
        return encode(self.page.document.stored)

    @property
    def column(self):
        return self.columns[0]

    @property
    def columns(self):
        return list(self.author.answers.columns.values())

    def view(self, layer, index=0):
        return self.author.layers.panes[layer].views[index]

    def editor(self, layer, index=0):
        return self.view(layer, index).body.editor

    def texts(self, layer):
        return [view.body.editor.text() for view in self.author.layers.panes[layer].views]

    async def back(self):
        """To the main window after a dialog, which a window manager would do."""
        await until(lambda: QApplication.activeModalWidget() is None)
        await activate(self.window)

    async def preview(self):
        """Its text, once it has caught up."""
        live = self.author.live

        def is_current():
            snapshot = live.snapshot
            known = snapshot and all(state.call or state.obstacle for state in snapshot.columns.values())
            return known and snapshot.project is self.page.document.project

        await until(is_current)
        return self.author.preview.text.text()

    async def run(self):
        before = self.page.document.answers(self.column.entry.key)
        press("Ctrl+Return")
        await until(
            lambda: self.page.document.answers(self.column.entry.key) != before and not self.author.answers.is_running,
            120,
        )
        return self.column.body.text.text()

    @property
    def test(self):
        return self.page.test

    @property
    def rows(self):
        """The texts of the table of cases, without the row for a new one."""
        model = self.test.cases.model
        columns = range(model.columnCount())
        return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount() - 1)]

    def cell_centre(self, row, column):
        return self.test.cases.table.visualRect(self.test.cases.model.index(row, column)).center()

    def click_cell(self, row, column):
        self.test.cases.table.setFocus()
        QTest.mouseClick(self.test.cases.table.viewport(), Qt.LeftButton, pos=self.cell_centre(row, column))

    async def settled(self):
        """Until the Test view has nothing more to do."""
        await until(lambda: not (self.test.runs.is_busy or self.test.live.is_working), 120)

    async def run_cases(self):
        press("Ctrl+Shift+Return")
        await self.settled()
