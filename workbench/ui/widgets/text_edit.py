"""Editors that give back exactly the text that they were given, and leave undo to the project."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from workbench.core.i18n import tr
from workbench.ui.widgets.controls import add_item, pop_up
from workbench.ui.widgets.offsets import common_ends, units
from workbench.ui.widgets.stand_ins import StandIns

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_KEYSTROKE = 12  # an input method may commit several characters at once


def _is_undo_or_redo(event: QEvent) -> bool:
    keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    overriding = event.type() == QEvent.Type.ShortcutOverride
    return overriding and isinstance(event, QKeyEvent) and any(map(event.matches, keys))


class LineEdit(QLineEdit):
    def event(self, event: QEvent) -> bool:
        if _is_undo_or_redo(event):
            event.ignore()
            return True
        return super().event(event)


class TextEdit(QPlainTextEdit):
    """As tall as its text, up to `most_lines`. For a text that is no part of the project, switch its own undo on."""

    height_changed = Signal()
    edited = Signal(bool)  # by the user; true if it was a keystroke, which joins the undo step before it

    def __init__(self, name: str, *, most_lines: int = 6, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(2)
        self.composing = self.single_line = False
        self._most_lines, self._text_height = most_lines, 0
        self._text, self._shown, self._stand_ins = "", "", StandIns("")
        self._setting = False
        self.textChanged.connect(self._read_back)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        """Changes only what differs, and leaves the cursor there."""
        if text is self._text or text == self._text:
            return
        self._text, self._stand_ins = text, StandIns(text)
        old, self._shown = self._shown, self._stand_ins.to_screen(text)
        self._setting = True
        if old:
            start, end = common_ends(old, self._shown)
            cursor = self._cursor_at(units(old[:start]), units(old[: len(old) - end]))
            cursor.insertText(self._shown[start : len(self._shown) - end])
            self.setTextCursor(cursor)
        else:
            self.setPlainText(self._shown)
        self._setting = False
        self._fit()

    def cursor_for(self, start: int, end: int) -> QTextCursor:
        """Selects `text()[start:end]`."""
        return self._cursor_at(*(units(self._stand_ins.to_screen(self._text[:at])) for at in (start, end)))

    def selected_text(self) -> str:
        return self._stand_ins.to_real(self.textCursor().selectedText().replace("\u2029", "\n"))

    def clear_selection(self) -> None:
        if (cursor := self.textCursor()).hasSelection():
            cursor.clearSelection()
            self.setTextCursor(cursor)

    def set_most_lines(self, lines: int) -> None:
        self._most_lines = lines
        self._fit()

    def sizeHint(self) -> QSize:
        margins = self.contentsMargins()
        frame = margins.top() + margins.bottom() + 2 * math.ceil(self.document().documentMargin())
        return QSize(80, max(self._text_height, self.fontMetrics().lineSpacing()) + frame + 1)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        is_the_projects = _is_undo_or_redo(event) and not self.isUndoRedoEnabled()
        if event.type() == QEvent.Type.ShortcutOverride and (self.composing or is_the_projects):
            event.setAccepted(self.composing)  # while composing, Esc and Enter belong to the input method
            return True
        return super().event(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)
        self._fit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.composing = False
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.clear_selection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.single_line:
            event.ignore()
        elif event.key() in ENTER_KEYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")  # Qt would insert U+2028
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            self._fit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, partial(fill_clipboard_menu, self), event.globalPos())

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self.selected_text())
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is left to the window."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        # Pasted lines take the line ends of the text that they join.
        self.insertPlainText(self._stand_ins.to_screen(source.text().replace("\r\n", "\n"), self._shown))
        self.ensureCursorVisible()

    def _cursor_at(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _read_back(self) -> None:
        if self._setting:
            return
        # toPlainText() would turn a no-break space into a space.
        shown = self.document().toRawText().replace("\u2029", "\n")
        if shown != self._shown:
            keystroke = abs(len(shown) - len(self._shown)) <= _KEYSTROKE
            self._shown, self._text = shown, self._stand_ins.to_real(shown)
            self._fit()
            self.edited.emit(keystroke)

    def _fit(self) -> None:
        most, height, block = self._most_lines * self.fontMetrics().lineSpacing(), 0.0, self.document().firstBlock()
        while block.isValid() and height < most:
            height += self.blockBoundingRect(block).height()
            block = block.next()
        if not block.isValid():
            height -= self.document().documentMargin()  # the last block includes it
        if (fitted := math.ceil(min(height, most))) != self._text_height:
            self._text_height = fitted
            self.updateGeometry()
            self.height_changed.emit()
        bar = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(bar.ScrollBarAsNeeded if height >= most else bar.ScrollBarAlwaysOff)


@contextmanager
def selection_kept(editor: QPlainTextEdit | QTextEdit) -> Iterator[None]:
    """While the same text is written anew. So is the place to which it was scrolled."""
    anchor, position = editor.textCursor().anchor(), editor.textCursor().position()
    scrolled = editor.verticalScrollBar().value()
    yield
    cursor = editor.textCursor()
    cursor.setPosition(anchor)
    cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
    editor.setTextCursor(cursor)
    editor.document().size()  # which lays it out, or there would be nothing to scroll yet
    editor.verticalScrollBar().setValue(scrolled)


def fill_clipboard_menu(editor: QPlainTextEdit, menu: QMenu) -> None:
    selected = editor.textCursor().hasSelection()
    if not editor.isReadOnly():
        add_item(menu, tr("Cut"), editor.cut, enabled=selected)
    add_item(menu, tr("Copy"), editor.copy, enabled=selected)
    if not editor.isReadOnly():
        add_item(menu, tr("Paste"), editor.paste, enabled=editor.canPaste())
    add_item(menu, tr("Select all"), editor.selectAll)
