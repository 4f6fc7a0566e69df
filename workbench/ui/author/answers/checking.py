"""The checks' results under an answer. A judge is asked, or code run for the first time, only on request."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.calls.compose import Composition
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks.marks import Mark
from workbench.ui.checks.marks import MarkList
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.layouts import STRETCH, column, row, scrolling

if TYPE_CHECKING:
    from workbench.evaluation.one_answer import Marked

_MOST_LINES = 5


class AnswerChecks(QWidget):
    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self._context, self._document, self.tasks = context, document, Tasks(self)
        self._subject: tuple[Answer, Composition] | None = None
        self._shown: object = None
        self.marks = MarkList()
        self.finish = button(tr("Make the remaining checks"), self._finish, "link")
        self._area = scrolling(column(self.marks, row(self.finish, STRETCH), STRETCH, spacing=2))
        self.setLayout(column(self._area, margins=(PADDING, 0, PADDING - 4, 4)))
        self.hide()

    def show_answer(self, answer: Answer | None, asked: Composition | None) -> None:
        """`asked` is what `answer` answers, if the prompt is still that."""
        checks, project = self._document.checks, self._document.project
        is_scored = answer and checks and answer.finish not in ("error", "cancelled")
        shown = (answer.id, checks, project.variables, asked.prompt) if answer and asked and is_scored else None
        if shown != self._shown:
            self._shown, self._subject = shown, (answer, asked) if answer and asked and shown else None
            self.tasks.restart(self._show(offline=True))
            self.setVisible(self.isVisible() and shown is not None)

    def _finish(self) -> None:
        self.finish.setEnabled(False)
        self.tasks.restart(self._show(offline=False))

    async def _show(self, *, offline: bool) -> None:
        if self._subject is None:
            return
        marked = await self._marked(*self._subject, offline=offline)
        marks = [*marked.marks, *(Mark(tr("unchecked"), "noted", problem) for problem in marked.problems)]
        self.marks.show_marks(marks)
        self.finish.setVisible(marked.is_waiting)
        self.finish.setEnabled(True)
        self.setVisible(bool(marks))
        self._fit()

    async def _marked(self, answer: Answer, asked: Composition, *, offline: bool) -> "Marked":
        services, document = self._context.services, self._document
        bench = await asyncio.to_thread(lambda: services.bench)
        from workbench.evaluation.job import Job
        from workbench.evaluation.matrix import checker_for
        from workbench.evaluation.one_answer import Marked, mark_answer
        from workbench.evaluation.scoring import question_of

        job, checks = Job(document.stored, document.folder, document.path), document.checks
        try:
            if not offline:
                codes = await asyncio.to_thread(checker_for(bench, job).unallowed, checks)
                offline = not await ask_consent(self, services.consents, codes)
        except InputError as error:
            return Marked(problems=[error.message])
        return await mark_answer(bench, job, checks, answer, question_of(asked.prompt), offline=offline)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if content := self._area.widget():
            most = _MOST_LINES * (self.fontMetrics().height() + 4)
            self._area.setFixedHeight(max(0, min(content.heightForWidth(self._area.width()), most)))
