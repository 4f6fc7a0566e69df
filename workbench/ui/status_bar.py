"""The line at the bottom: the file's state, the problems, and what the project has spent."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.core.i18n import tr, trn
from workbench.history.records import HistoryError
from workbench.history.store import History
from workbench.history.wording import describe_totals
from workbench.ui.projects.document import Document
from workbench.ui.projects.page import ProjectPage
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import ElidedLabel, button, label, plain_tip
from workbench.ui.widgets.layouts import row
from workbench.ui.widgets.sizing import with_text_size

_TOLD_MS = 2500
_COUNT_MS = 1500


class StatusLine(QWidget):
    def __init__(self, history: History, go_to_problem: Callable[[], object]) -> None:
        super().__init__()
        self._history, self._tasks = history, Tasks(self)
        self._document: Document | None = None
        self._count_task: asyncio.Task[None] | None = None
        self._counting = QTimer(self, interval=_COUNT_MS)  # the command line spends too
        self._counting.timeout.connect(self._count_again)
        self._counting.start()
        self.file, self.spending, self._message = (
            label(role="muted"),
            label(role="muted"),
            ElidedLabel(to_the_right=True),
        )
        self.spending.setToolTip(tr("All of this project's calls on this machine"))
        self.problems = button("", go_to_problem, "link")
        self.problems.setProperty("tone", "danger")
        self.setLayout(row(self.file, self.problems, self._message, self.spending, margins=(8, 0, 10, 0), spacing=14))
        # As tall with the link as without.
        with_text_size(self.file, lambda file: file.setMinimumHeight(file.fontMetrics().height() + 3))
        self._timer = QTimer(self, singleShot=True, interval=_TOLD_MS)
        self._timer.timeout.connect(self._message.clear)

    def show_page(self, page: ProjectPage) -> None:
        document, obstacles = page.document, page.author.obstacles()
        state = (
            tr("unsaved edits") if document.is_edited else tr("new answers") if document.is_modified else tr("saved")
        )
        if page.storage.conflict and not document.is_edited:
            state = tr("differs from the disk")
        self.file.setText(f"{document.path.name} · {state}" if document.path else tr("not saved to a file yet"))
        self.problems.setText(trn("{n} problem", "{n} problems", len(obstacles)))
        self.problems.setToolTip(plain_tip("\n".join(obstacle.text for obstacle in obstacles[:10])))
        self.problems.setVisible(bool(obstacles) and page.view in ("author", "history"))  # others have their own values
        if document is not self._document:
            self._document = document
            self.spending.clear()
            self._count_again()

    async def shut_down(self) -> None:
        self._counting.stop()
        await self._tasks.stop()

    def tell(self, text: str) -> None:
        self._message.setText(text)
        self._timer.start()

    def _count_again(self) -> None:
        # One at a time, or a busy database would gather threads that the preview needs.
        if self._document and (self._count_task is None or self._count_task.done()):
            self._count_task = self._tasks.start(self._count(self._document))

    async def _count(self, document: Document) -> None:
        try:
            totals = await asyncio.to_thread(self._history.totals, document.stored.id, document.path)
        except HistoryError:
            self.spending.clear()  # the History view says why
        else:
            self.spending.setText(describe_totals(totals) if totals.calls and document is self._document else "")
