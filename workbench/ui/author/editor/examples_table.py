"""The editable table of an example block. Its last row is empty, and typing there adds an example."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QSizePolicy,
    QTableView,
)

from workbench.core.i18n import tr
from workbench.project.blocks import Example, ExamplesBlock
from workbench.project.search import SIDES
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import code_font, colours
from workbench.ui.widgets.cell_editing import CellEditing, Index, Store, spreadsheet_text
from workbench.ui.widgets.controls import add_item, plain_tip, pop_up
from workbench.ui.widgets.sizing import lines, with_text_size
from workbench.ui.widgets.text_edit import ENTER_KEYS, TextEdit

Role = Qt.ItemDataRole


class _Examples(QAbstractTableModel):
    def __init__(self, document: Document, block: ExamplesBlock, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.block = document, block
        self.sent: Sequence[int] | None = None  # the rows that were chosen for the present input

    def show(self, block: ExamplesBlock) -> None:
        # Rows come and go at the end, and the rest is repainted; a reset would close the cell that is being typed in.
        old, new = len(self.block.examples), len(block.examples)
        if new > old:
            self.beginInsertRows(QModelIndex(), old + 1, new)
        elif new < old:
            self.beginRemoveRows(QModelIndex(), new + 1, old)
        self.block = block
        if new != old:
            self.endInsertRows() if new > old else self.endRemoveRows()
        self.dataChanged.emit(self.index(0, 0), self.index(new, 1))

    def text(self, index: Index) -> str:
        examples = self.block.examples
        return str(getattr(examples[index.row()], SIDES[index.column()])) if index.row() < len(examples) else ""

    def store_for(self, index: Index) -> Store:
        row, side = index.row(), SIDES[index.column()]

        def store(text: str, typing: bool) -> None:
            self.document.edit_block(tr("Edit example"), self.block.with_cell(row, side, text), typing=typing)

        return store

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.block.examples) + 1

    def columnCount(self, parent: Index | None = None) -> int:
        return len(SIDES)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return (tr("Input"), tr("Output"))[section] if wanted else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_chosen = index.row() in self.sent if self.block.select and self.sent is not None else None
        if role == Role.DisplayRole:
            mark = "● " if is_chosen and index.column() == 0 else ""
            return mark + self.text(index)[:300].replace("\n", " ↵ ") or (tr("+ Input"), tr("+ Output"))[index.column()]
        if role == Role.ToolTipRole:
            return plain_tip(self.text(index)[:2000])
        if role == Role.ForegroundRole and (is_chosen is False or not self.text(index)):
            return QColor(colours().muted)
        return None


class ExamplesTable(QTableView):
    def __init__(self, document: Document, block: ExamplesBlock) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(tr("Examples"))
        self.examples = _Examples(document, block, self)
        self._most_rows = 4
        self.setFont(code_font())
        self.setModel(self.examples)
        self.setItemDelegate(CellEditing(self, tr("Example"), self.examples.text, self.examples.store_for))
        self.setEditTriggers(self.EditTrigger.AnyKeyPressed | self.EditTrigger.EditKeyPressed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        with_text_size(self, ExamplesTable._fit_rows)
        self.verticalHeader().sectionResized.connect(self._resized)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.clicked.connect(self._edit_clicked)

    def show_block(self, block: ExamplesBlock) -> None:
        self.examples.show(block)
        for editor in self.viewport().findChildren(TextEdit):
            if editor.isVisible():
                self.itemDelegate().setEditorData(editor, self.currentIndex())
        self.updateGeometry()

    def set_most_rows(self, rows: int) -> None:
        self._most_rows = rows
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        header = self.verticalHeader()
        editing = header.length() - header.count() * header.defaultSectionSize()
        return QSize(80, min(header.count(), self._most_rows) * header.defaultSectionSize() + editing)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self._selection_as_text())
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._remove_selected()
        elif event.key() in ENTER_KEYS and self.state() != self.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._fill_menu, event.globalPos())

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(lines(self, 1) + 8)
        self.updateGeometry()

    def _resized(self) -> None:
        self.updateGeometry()

    def _edit_clicked(self, index: QModelIndex) -> None:
        if len(self.selectedIndexes()) <= 1 and self.state() != self.State.EditingState:
            self.edit(index)

    def _fill_menu(self, menu: QMenu) -> None:
        row, count = self.currentIndex().row(), len(self.examples.block.examples)
        add_item(menu, tr("Move up"), lambda: self._move(row, row - 1), enabled=0 < row < count)
        add_item(menu, tr("Move down"), lambda: self._move(row, row + 1), enabled=0 <= row < count - 1)
        add_item(menu, tr("Paste rows"), self._paste)
        add_item(menu, tr("Remove example"), self._remove_selected, enabled=0 <= row < count)

    def _set(self, title: str, examples: list[Example]) -> None:
        if tuple(examples) != self.examples.block.examples:
            self.examples.document.edit_block(title, self.examples.block.edited(examples=tuple(examples)))

    def _move(self, row: int, to: int) -> None:
        examples = list(self.examples.block.examples)
        examples.insert(to, examples.pop(row))
        self._set(tr("Move example"), examples)
        self.setCurrentIndex(self.examples.index(to, 0))

    def _remove_selected(self) -> None:
        rows = {index.row() for index in self.selectedIndexes()}
        self._set(
            tr("Remove example"), [each for row, each in enumerate(self.examples.block.examples) if row not in rows]
        )

    def _selection_as_text(self) -> str:
        rows: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda index: (index.row(), index.column())):
            rows.setdefault(index.row(), []).append(self.examples.text(index))
        return spreadsheet_text(rows.values())

    def _paste(self) -> None:
        """Two columns from a spreadsheet become new examples; any other text goes into the current cell."""
        text, block, index = QGuiApplication.clipboard().text(), self.examples.block, self.currentIndex()
        try:
            rows = [row for row in csv.reader(io.StringIO(text, newline=""), csv.excel_tab) if any(row)]
        except csv.Error:
            rows = []
        if rows and all(len(row) == len(SIDES) for row in rows):
            self._set(tr("Paste examples"), [*block.examples, *(Example(input=a, output=b) for a, b in rows)])
        elif text and index.isValid():
            self._set(tr("Edit example"), list(block.with_cell(index.row(), SIDES[index.column()], text).examples))
