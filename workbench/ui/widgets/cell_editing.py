"""Typing in a table's cells, and copying them for a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from workbench.ui.widgets.text_edit import ENTER_KEYS, TextEdit

Index = QModelIndex | QPersistentModelIndex
Store = Callable[[str, bool], None]  # the text, and whether it came from a keystroke

_EDITING_LINES = 6
_LEAVING_KEYS = {
    **dict.fromkeys(ENTER_KEYS, QAbstractItemDelegate.EndEditHint.NoHint),
    Qt.Key.Key_Tab: QAbstractItemDelegate.EndEditHint.EditNextItem,
    Qt.Key.Key_Backtab: QAbstractItemDelegate.EndEditHint.EditPreviousItem,
}


class CellEditing(QStyledItemDelegate):
    """Each keystroke reaches the project at once, so that a run or a save never misses the open cell."""

    def __init__(
        self, table: QTableView, name: str, text_of: Callable[[Index], str], store_for: Callable[[Index], Store]
    ) -> None:
        super().__init__(table)
        self._table, self._name, self._text_of, self._store_for = table, name, text_of, store_for

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = TextEdit(self._name, most_lines=_EDITING_LINES, parent=parent)
        editor.setProperty("role", "cell")
        editor.setFont(self._table.font())
        row, store = index.row(), self._store_for(index)
        editor.edited.connect(lambda typing: store(editor.text(), typing))
        editor.height_changed.connect(lambda: self._table.setRowHeight(row, self._height_for(editor)))
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        height = editor.height()
        super().updateEditorGeometry(editor, option, index)
        if isinstance(editor, TextEdit) and editor.height() > height:  # it scrolled to the cursor before it had room
            editor.verticalScrollBar().setValue(0)
            editor.ensureCursorVisible()

    def destroyEditor(self, editor: QWidget, index: Index) -> None:
        editor.blockSignals(True)
        self._table.setRowHeight(index.row(), self._table.verticalHeader().defaultSectionSize())
        super().destroyEditor(editor, index)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, TextEdit) and editor.text() != self._text_of(index):
            editor.set_text(self._text_of(index))
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: Any, index: Index) -> None:
        pass

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and isinstance(editor, TextEdit):
            is_line_break = event.key() in ENTER_KEYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if event.key() in _LEAVING_KEYS and not is_line_break and not editor.composing:
                self.closeEditor.emit(editor, _LEAVING_KEYS[Qt.Key(event.key())])
                return True
        return super().eventFilter(editor, event)

    def _height_for(self, editor: TextEdit) -> int:
        return max(editor.sizeHint().height(), self._table.verticalHeader().defaultSectionSize())


def spreadsheet_text(rows: Iterable[Sequence[str]]) -> str:
    """A single cell is copied as it is."""
    rows = list(rows)
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    text = io.StringIO()
    csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(rows)
    return text.getvalue()
