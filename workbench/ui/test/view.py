"""The Test view. It lays the panes out and passes between them what the user asks for."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.test.advice import Advice
from workbench.ui.test.case_commands import CaseCommands
from workbench.ui.test.cases_pane import CasesPane
from workbench.ui.test.details import Details
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.test.progress import ProgressStrip
from workbench.ui.test.result_commands import ResultCommands
from workbench.ui.test.run_commands import RunCommands
from workbench.ui.test.summary.charts import ChartsPane
from workbench.ui.test.summary.pane import SummaryPane
from workbench.ui.theme.theme import GAP
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.notice import Link, Notice, Tone
from workbench.ui.widgets.splitter import ACROSS, DOWN, splitter
from workbench.ui.widgets.zoom import Zoom


class TestView(QWidget):
    status_changed = Signal()
    author_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self.setAccessibleName(tr("Test"))
        self._document, self._tasks = document, Tasks(self)
        self.live = live = LiveEvaluation(context, document, self)
        self.commands = CaseCommands(context, document, live, self)
        self.runs = RunCommands(context, document, live, self)
        self.results = ResultCommands(context, document, live, self)
        self.summary, self.charts = SummaryPane(live, self.results.fill_against_menu), ChartsPane(live)
        self.cases, self.details = CasesPane(document, live, self.commands), Details(document, live)
        self.advice, self.notice = Advice(document, live, self.commands), Notice()
        self.progress, self.zoom = ProgressStrip(live), Zoom(self)
        split = partial(splitter, context.preferences)
        left = split("test/left", DOWN, {self.summary: 230, self.cases: 540})
        right = split("test/right", DOWN, {self.charts: 230, self.details: 540})
        layout = column(self.advice, self.notice, spacing=GAP)
        layout.addWidget(split("test/main", ACROSS, {left: 1050, right: 365}), 1)
        layout.addWidget(self.progress)
        self.setLayout(layout)
        self.setFocusProxy(self.cases.table)
        self._connect()

    def start(self, work: Coroutine[Any, Any, Any]) -> None:
        self._tasks.start(self.reporting(lambda: work))

    async def reporting(self, work: Callable[[], Awaitable[Any]]) -> None:
        try:
            await work()
        except InputError as error:
            self.say(error.message, "danger")

    def say(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        self.notice.announce(text, tone, links)

    def show_account(self, text: str) -> None:
        self.progress.show_account(text)

    def fill_columns_menu(self, kind: str, menu: QMenu) -> None:
        """`kind` is "variant" or "model"."""
        chosen = self.live.chosen(kind)
        for name in self.live.choices(kind):
            toggle = partial(self.live.toggle, kind, name)
            add_item(menu, name, toggle, enabled=chosen != [name] and not self.live.run, checked=name in chosen)

    async def shut_down(self) -> None:
        self.hide()
        for tasks in (self._tasks, self.runs.tasks):
            await tasks.stop()
        await self.live.stop()
        for tasks in (self.cases.tasks, self.details.tasks, self.charts.tasks):
            await tasks.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self.live.set_watched(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.live.set_watched(False)

    def _connect(self) -> None:
        table, details = self.cases.table, self.details
        self.live.changed.connect(self.status_changed)
        self.cases.current_changed.connect(lambda: details.show_place(self.cases.current))
        self.cases.widened.connect(self.summary.table.clearSelection)
        self.cases.widened.connect(lambda: self.charts.show_column(None))
        self.summary.column_chosen.connect(self._follow_column)
        self.summary.export.clicked.connect(self.export_wanted)
        self.charts.labels.cases_chosen.connect(
            lambda title, cases: self.cases.narrow(title, only=cases, showing="all")
        )
        table.paste_wanted.connect(self.commands.paste)
        table.delete_wanted.connect(self.commands.remove_selected)
        for source in (table, details):
            source.open_wanted.connect(self.results.open_in_author)
        details.example_wanted.connect(self.results.add_example)
        details.request_wanted.connect(self.results.show_request)
        self._document.changed.connect(lambda: self.commands.follow_edit())

    def _follow_column(self) -> None:
        chosen, results = self.summary.table.chosen, self.live.results
        self.charts.show_column(chosen)
        if chosen is not None and results and chosen < len(results.columns):
            self.cases.narrow(results.columns[chosen].title, column=chosen)
