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
from workbench.ui.widgets.controls import ElidedLabel, button, label, plain_tip, row

_TOLD_MS = 2500


class StatusLine(QWidget):
    def __init__(self, history: History, go_to_problem: Callable[[], object]) -> None:
        super().__init__()
        self._history, self.tasks = history, Tasks(self)
        self._counted: object = None
        self.file, self.spending, self._message = (
            label(role="muted"),
            label(role="muted"),
            ElidedLabel(to_the_right=True),
        )
        self.spending.setToolTip(tr("All of this project's calls on this machine"))
        self.problems = button("", go_to_problem, "link")
        self.problems.setProperty("tone", "danger")
        layout = row(self.file, self.problems, self._message, self.spending, margins=(8, 0, 10, 0), spacing=14)
        layout.addStrut(self.fontMetrics().height() + 3)  # as tall with the link as without
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_TOLD_MS)
        self._timer.timeout.connect(self._message.clear)

    def show_page(self, page: ProjectPage) -> None:
        document, obstacles = page.document, page.author.obstacles()
        state = (
            tr("unsaved edits") if document.is_edited else tr("new answers") if document.is_modified else tr("saved")
        )
        self.file.setText(f"{document.path.name} · {state}" if document.path else tr("not saved to a file yet"))
        self.problems.setText(trn("{n} problem", "{n} problems", len(obstacles)))
        self.problems.setToolTip(plain_tip("\n".join(obstacle.text for obstacle in obstacles[:10])))
        self.problems.setVisible(bool(obstacles))
        latest = [answer.id for entry in document.stored.columns() for answer in document.answers(entry.key)[-1:]]
        if (counted := (document.stored.id, document.path, latest)) != self._counted:
            self._counted = counted
            self.tasks.restart(self._count(document))

    def tell(self, text: str) -> None:
        self._message.setText(text)
        self._timer.start()

    async def _count(self, document: Document) -> None:
        try:
            totals = await asyncio.to_thread(self._history.totals, document.stored.id, document.path)
        except HistoryError:
            self.spending.clear()  # the History view says why
        else:
            self.spending.setText(describe_totals(totals) if totals.calls else "")
