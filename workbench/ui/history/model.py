"""The rows of the list. It knows every run's number, and fetches the rest a page at a time."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from workbench.core.i18n import tr
from workbench.core.money import money
from workbench.history.records import HistoryError, SortKey, Summary
from workbench.history.store import History
from workbench.history.wording import outcome, when
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import plain_tip

Index = QModelIndex | QPersistentModelIndex

STAR, WHEN, PROJECT, MODEL, VERSION, ANSWER, TOKENS, COST = range(8)
SORT_KEYS: dict[int, SortKey] = {
    WHEN: "time",
    PROJECT: "project",
    MODEL: "model",
    ANSWER: "answer",
    TOKENS: "tokens",
    COST: "cost",
}

_PAGE = 100
_MOST_KEPT = 3000
_ROOT = QModelIndex()


class RunsModel(QAbstractTableModel):
    failed = Signal(str)

    def __init__(self, history: History, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks = Tasks(self)
        self.numbers: list[int] = []
        self._history = history
        self._runs: dict[int, Summary] = {}
        self._fresh: set[int] = set()  # pages. The rows of the others show what is known until they are read again
        self._wanted: list[int] = []
        self._is_fetching = False
        self._titles = (
            "",
            tr("When"),
            tr("Project"),
            tr("Model"),
            tr("Version"),
            tr("Answer"),
            tr("Tokens"),
            tr("Cost"),
        )

    def show_numbers(self, numbers: list[int]) -> bool:
        """Returns whether the rows that were there have kept their selection."""
        added = len(numbers) - len(self.numbers)
        are_kept = added >= 0 and numbers[added:] == self.numbers
        self._fresh, self._wanted = set(), []
        if not are_kept:
            self.beginResetModel()
            self.numbers = numbers
            self.endResetModel()
        elif added:
            self.beginInsertRows(_ROOT, 0, added - 1)
            self.numbers = numbers
            self.endInsertRows()
        return are_kept

    def run_at(self, row: int) -> Summary | None:
        if (page := row // _PAGE) not in self._fresh and page not in self._wanted:
            # While the user drags through the list, only the pages that were seen last are worth reading.
            self._wanted = [*self._wanted[-2:], page]
            if not self._is_fetching:
                self._is_fetching = True
                self.tasks.start(self._fetch())
        return self._runs.get(self.numbers[row])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.numbers)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._titles[section] or tr("Star")
        return self._titles[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        roles = Qt.ItemDataRole
        if role not in (roles.DisplayRole, roles.AccessibleTextRole, roles.ToolTipRole):
            return None
        if (run := self.run_at(index.row())) is None:
            return None
        text = cell_text(run, index.column())
        if role == roles.DisplayRole:
            return text
        if index.column() == STAR:
            text = tr("Starred") if run.starred else tr("Not starred")
        elif index.column() == ANSWER:
            text = "\n".join(filter(None, [outcome(run), run.note[:1000], text]))
        return plain_tip(text) if role == roles.ToolTipRole else text

    async def _fetch(self) -> None:
        try:
            while self._wanted:
                start = self._wanted.pop() * _PAGE
                self._fresh.add(start // _PAGE)
                runs = await asyncio.to_thread(self._history.summaries, self.numbers[start : start + _PAGE])
                self._keep(runs, start)
        except HistoryError as error:
            self.failed.emit(error.message)
        finally:
            self._is_fetching = False

    def _keep(self, runs: Sequence[Summary], start: int) -> None:
        if len(self._runs) > _MOST_KEPT:
            self._runs, self._fresh = {}, self._fresh & {start // _PAGE}
        self._runs.update((run.number, run) for run in runs)
        if start < (end := min(start + _PAGE, len(self.numbers))):
            self.dataChanged.emit(self.index(start, 0), self.index(end - 1, COST))


def cell_text(run: Summary, column: int) -> str:
    has_usage = run.input_tokens is not None and run.output_tokens is not None
    return (
        "★" if run.starred else "☆",
        short_time(run),
        run.project_name or tr("Untitled"),
        " · ".join(filter(None, [run.model, run.variant])),
        run.version,
        run.excerpt,
        f"{run.input_tokens:,} → {run.output_tokens:,}" if has_usage else "–",
        money(run.dollars) if has_usage or run.dollars is not None else "–",
    )[column]


def short_time(run: Summary) -> str:
    started = when(run)
    return f"{started:%H:%M:%S}" if started.date() == date.today() else f"{started:%Y-%m-%d}"
