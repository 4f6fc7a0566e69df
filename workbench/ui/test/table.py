"""How the table of cases looks, and what its keys do."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QStyleOptionViewItem, QTableView

from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.ui.test.model import CasesModel
from workbench.ui.theme.theme import colours, wash
from workbench.ui.widgets.cell_editing import CellEditing, Index, Store, spreadsheet_text
from workbench.ui.widgets.controls import pop_up
from workbench.ui.widgets.painting import INSET, TableHeader, mark_selection, set_up_rows, underline, write
from workbench.ui.widgets.text_edit import ENTER_KEYS

_MEASURED_CASES = 40
_LEAST_VALUE, _LEAST_LONG_VALUE, _LEAST_RESULT, _RESULT, _MOST = 11, 24, 15, 32, 60  # widths, in characters


class _Cells(CellEditing):
    def __init__(self, table: "CasesTable", store_for: Callable[[Index], Store]) -> None:
        super().__init__(table, tr("Value"), table.cases.value_at, store_for)
        self._own, self._cases = table, table.cases

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        table = self._own
        was_editing, is_handled = table.is_editing, super().eventFilter(editor, event)
        if was_editing and not table.is_editing and isinstance(event, QKeyEvent):
            if event.key() in ENTER_KEYS:
                table.step_down(table.currentIndex().column())
            elif event.key() == Qt.Key.Key_Tab:  # past the last value
                table.step_down(table.first_value)
        return is_handled

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shades, area, shown = colours(), option.rect, self._cases.result_at(index)
        ink = shades.muted if index.column() == 0 else shades.text
        text = self._cases.text_at(index)
        painter.save()
        mark_selection(painter, option, index.column())
        if shown and shown.status in ("failed", "error"):
            is_failed = shown.status == "failed"
            ink = shades.danger if is_failed else shades.warning
            painter.fillRect(area, wash(shades.danger_wash if is_failed else shades.warning_wash, 0.6))
        elif shown and shown.status == "passed":
            ink = shades.good
        elif index.column() == self._own.first_value and self._cases.case_at(index.row()) is None:
            ink, text = shades.muted, tr("Type or paste a new case")
        underline(painter, area)
        write(painter, area.adjusted(INSET, 0, -INSET, -1), text, ink)
        if index == self._table.currentIndex():
            painter.setPen(QColor(shades.accent_text if self._table.hasFocus() else shades.outline))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        painter.restore()


class CasesTable(QTableView):
    paste_wanted = Signal()
    delete_wanted = Signal()
    open_wanted = Signal()

    def __init__(
        self, cases: CasesModel, store_for: Callable[[Index], Store], fill_menu: Callable[[QMenu], None]
    ) -> None:
        super().__init__()
        self.setAccessibleName(tr("Cases"))
        self.cases, self._fill_menu = cases, fill_menu
        self._fitted: object = None
        self._hidden = frozenset[str]()
        self.setHorizontalHeader(TableHeader(self))
        self.setModel(cases)
        self.setItemDelegate(_Cells(self, store_for))
        set_up_rows(self)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        triggers = self.EditTrigger
        self.setEditTriggers(triggers.AnyKeyPressed | triggers.EditKeyPressed | triggers.DoubleClicked)
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionPressed.disconnect()  # a click sorts, and does not select the column
        self.clicked.connect(lambda index: self._aim_at_new_case(index))
        self.doubleClicked.connect(lambda index: None if cases.is_typed(index) else self.open_wanted.emit())

    @property
    def is_editing(self) -> bool:
        return self.state() == self.State.EditingState

    @property
    def first_value(self) -> int:
        """The section in which a new case starts."""
        return next((at for at, name in enumerate(self.cases.names, 1) if name not in self._hidden), 1)

    def chosen(self) -> list[int]:
        """The selected cases."""
        selection = self.selectionModel().selection()
        ranges = (selection.at(index) for index in range(selection.count()))
        return sorted({case for each in ranges for case in self.cases.rows[each.top() : each.bottom() + 1]})

    def choose(self, cases: list[int], current: int | None) -> None:
        """After the rows have moved."""
        wanted, selection, section = set(cases), QItemSelection(), max(self.currentIndex().column(), 0)
        top = None
        for row, case in enumerate([*self.cases.rows, -1]):
            if case == current:
                self.selectionModel().setCurrentIndex(
                    self.cases.index(row, section), QItemSelectionModel.SelectionFlag.NoUpdate
                )
            if case in wanted and top is None:
                top = row
            elif case not in wanted and top is not None:
                selection.select(self.cases.index(top, 0), self.cases.index(row - 1, self.cases.columnCount() - 1))
                top = None
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def stop_editing(self) -> None:
        if self.is_editing and (editor := self.indexWidget(self.currentIndex())):
            self.closeEditor(editor, self.itemDelegate().EndEditHint.NoHint)

    def step_down(self, section: int) -> None:
        """As in a spreadsheet, or the next thing typed would replace the last."""
        row = min(self.currentIndex().row() + 1, len(self.cases.rows))
        self.setCurrentIndex(self.cases.index(row, section if row < len(self.cases.rows) else self.first_value))

    def fit_columns(self, hidden: frozenset[str]) -> None:
        """Only when the columns or the room have changed, so that a width that the user set stays."""
        model, character = self.cases, self.fontMetrics().horizontalAdvance("0")
        state = (tuple(model.names), tuple(model.titles), self.viewport().width(), model.cases.file, character, hidden)
        if state == self._fitted:
            return
        self._fitted, self._hidden, some = state, hidden, model.cases.cases[:_MEASURED_CASES]
        for section in range(1, model.columnCount()):
            self.setColumnHidden(section, model.name_at(section) in hidden)
        names = [name for name in model.names if name not in hidden]
        lengths = ([len(name), *(len(as_text(case.values.get(name, ""))) for case in some)] for name in names)
        wanted = [min(max(_LEAST_VALUE, *each), _MOST) if some else _MOST // 2 for each in lengths]
        least = [min(width, _LEAST_LONG_VALUE) for width in wanted] + [_LEAST_RESULT] * len(model.titles)
        wanted += [max(_RESULT, len(title)) for title in model.titles]
        self.setColumnWidth(0, (len(str(len(model.cases.cases))) + 5) * character)
        room = (self.viewport().width() - self.columnWidth(0)) / character
        if room < sum(wanted):  # the long ones give way
            share = max(0, room - sum(least)) / max(1, sum(wanted) - sum(least))
            widths = [low + (high - low) * share for low, high in zip(least, wanted, strict=True)]
        else:
            widths = [width * room / sum(wanted) for width in wanted]
        sections = (section for section in range(1, model.columnCount()) if not self.isColumnHidden(section))
        for section, width in zip(sections, widths, strict=False):  # while columns come and go, the counts differ
            self.setColumnWidth(section, int(width * character))

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_F2
        ):
            event.accept()  # it edits the cell here, and renames a block elsewhere
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns(self._hidden)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._fill_menu, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = QKeySequence.StandardKey
        if event.text():
            self._aim_at_new_case(self.currentIndex())
        if event.matches(keys.Copy):
            self.copy()
        elif event.matches(keys.Paste):
            self.paste_wanted.emit()
        elif event.matches(keys.Delete):
            self.delete_wanted.emit()
        elif event.key() in ENTER_KEYS and not self.is_editing:
            if self.cases.is_typed(index := self.currentIndex()):
                self.edit(index, self.EditTrigger.EditKeyPressed, event)
            else:
                self.open_wanted.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would ask the model for every row. The filter does this job."""

    def copy(self) -> None:
        model = self.cases
        rows = (
            [as_text(model.cases.cases[case].values.get(name, "")) for name in model.names] for case in self.chosen()
        )
        QGuiApplication.clipboard().setText(spreadsheet_text(rows))

    def _aim_at_new_case(self, index: Index) -> None:
        """It opens no editor, which would take a whole pasted sheet as one value."""
        if self.cases.case_at(index.row()) is None and not self.cases.is_typed(index):
            self.setCurrentIndex(self.cases.index(index.row(), self.first_value))
