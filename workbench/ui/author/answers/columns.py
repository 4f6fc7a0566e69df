"""The row of output columns, one for each of the project's models."""

import asyncio
import math

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.schema import MOST_COLUMNS
from workbench.ui.author.answers.column import AnswerColumn
from workbench.ui.author.live import Snapshot
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import GAP, scaled
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.layouts import discard, row, scrolling
from workbench.ui.widgets.sizing import with_text_size

_FLUSH_MS = 33
_MOST_A_FLUSH = 4  # more columns take turns, as a key press would have to wait for them all
_TWO_ROWS_HEIGHT = 520


class AnswerColumns(QWidget):
    run_wanted = Signal(str, int)  # a column's key, and how many times
    parameters_wanted = Signal(str)
    running_changed = Signal()

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self._context, self._document = context, document
        self._tasks = Tasks(self)
        self.columns: dict[str, AnswerColumn] = {}
        self._is_scrolling = False
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self._in_a_row = self._flushes = 0
        area = scrolling(self._grid)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = button("+", self.add_column, "tile", name=tr("Add a model"))
        self.add.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.setLayout(row(area, self.add, spacing=GAP))
        with_text_size(self, lambda columns: columns.setMinimumHeight(scaled(190)))
        self._timer = QTimer(self, interval=_FLUSH_MS)
        self._timer.timeout.connect(self._flush)
        self._show_entries()
        document.changed.connect(self._show_entries)
        document.session_changed.connect(self._refresh)

    @property
    def is_running(self) -> bool:
        return any(column.run for column in self.columns.values())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        for key in self.columns.keys() & snapshot.columns.keys():
            self.columns[key].show_state(snapshot.columns[key])

    def stop(self) -> None:
        for column in self.columns.values():
            column.stop()

    async def shut_down(self) -> None:
        await asyncio.gather(self._tasks.stop(), *(column.shut_down() for column in self.columns.values()))

    def add_column(self) -> None:
        self._tasks.start(self._add_column())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    async def _add_column(self) -> None:
        from workbench.ui.connections.model_picker import pick_model

        if model := await pick_model(self._context, self, self._document.project.columns()[-1].model):
            self._document.edit(tr("Add column"), edits.add_column(self._document.project, model))

    def _show_entries(self) -> None:
        entries = {entry.key: entry for entry in self._document.project.columns()}
        if list(entries) != list(self.columns):
            for key in self.columns.keys() - entries.keys():
                gone = self.columns.pop(key)
                gone.stop()
                discard(gone)
            self.columns = {key: self.columns.get(key) or self._new_column(key) for key in entries}
            self._in_a_row = 0
            self._arrange()
        for key, entry in entries.items():
            self.columns[key].show_entry(entry)
        self.add.setVisible(len(entries) < MOST_COLUMNS)

    def _arrange(self) -> None:
        """In two rows when one would not fit, if there is the height for it."""
        count = len(self.columns)
        too_wide = sum(column.minimumWidth() + GAP for column in self.columns.values()) > self.width()
        in_a_row = math.ceil(count / 2) if too_wide and self.height() >= _TWO_ROWS_HEIGHT else count
        if in_a_row != self._in_a_row:
            self._in_a_row = in_a_row
            for index, column in enumerate(self.columns.values()):
                self._grid.removeWidget(column)
                self._grid.addWidget(column, *divmod(index, in_a_row))
            for index in range(self._grid.columnCount()):
                self._grid.setColumnStretch(index, int(index < in_a_row))
            for index in range(2):
                self._grid.setRowStretch(index, int(index * in_a_row < count))

    def _new_column(self, key: str) -> AnswerColumn:
        entry = next(entry for entry in self._document.project.columns() if entry.key == key)
        column = AnswerColumn(self._context, self._document, entry)
        column.commands.run_wanted.connect(self.run_wanted)
        column.commands.parameters_wanted.connect(self.parameters_wanted)
        column.body.text.verticalScrollBar().valueChanged.connect(lambda: self._scroll_with(column))
        column.running_changed.connect(self._follow_runs)
        return column

    def _scroll_with(self, leader: AnswerColumn) -> None:
        """To the same share of each answer, as their lengths differ."""
        bar = leader.body.text.verticalScrollBar()
        if self._document.session.scroll_together and not (self._is_scrolling or leader.run) and bar.maximum():
            self._is_scrolling = True
            for other in (column.body.text.verticalScrollBar() for column in self.columns.values()):
                other.setValue(round(other.maximum() * bar.value() / bar.maximum()))
            self._is_scrolling = False

    def _follow_runs(self) -> None:
        self._timer.start() if self.is_running else self._timer.stop()
        self.running_changed.emit()

    def _flush(self) -> None:
        running = [column for column in self.columns.values() if column.run]
        turns, self._flushes = math.ceil(len(running) / _MOST_A_FLUSH) or 1, self._flushes + 1
        for column in running[self._flushes % turns :: turns]:
            column.flush()

    def _refresh(self) -> None:
        for column in self.columns.values():
            column.refresh()
