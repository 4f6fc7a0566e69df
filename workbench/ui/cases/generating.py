"""The dialog in which a model drafts cases, and the user chooses among them."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from workbench.calls.send import assembler_for
from workbench.cases.case import CaseSet
from workbench.core.answer import Answer
from workbench.core.chunks import Progress, TextDelta
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.evaluation.generation import MOST_AT_ONCE, asking_for_cases, cases_in
from workbench.evaluation.job import Job
from workbench.project import case_edits
from workbench.project.cases import TAGS
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import button, literal
from workbench.ui.widgets.dialogs import MARGINS, shown
from workbench.ui.widgets.form import form
from workbench.ui.widgets.grid import Grid
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Notice

TAG = "generated"


async def generate_cases(
    parent: QWidget, context: Context, document: Document, cases: CaseSet, names: Sequence[str]
) -> None:
    dialog = GenerationDialog(parent.window(), context, document, cases, names)
    async with shown(dialog, dialog.tasks.stop) as accepted:
        if accepted:
            new = ({**dict(zip(names, texts, strict=True)), TAGS: [TAG]} for texts in dialog.rows(only_ticked=True))
            document.edit(tr("Add generated cases"), case_edits.add_cases(document.project, new))


class GenerationDialog(QDialog):
    def __init__(
        self, parent: QWidget, context: Context, document: Document, cases: CaseSet, names: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Generate cases"))
        self.resize(820, 600)
        self._context, self._document, self._cases, self._names = context, document, cases, names
        self.tasks, self._model, self._is_running = Tasks(self), document.stored.columns()[0].model, False
        self.model = button(self._model, lambda: self.tasks.start(self._choose_model()), "field")
        self.count, self.wish = QLineEdit("10"), QLineEdit(placeholderText=tr("Optional, such as “angry, with typos”"))
        self.start, self.add = button("", self._start_or_stop), button("", self.accept, "primary")
        self.start.setDefault(True)
        self.grid, self.notice = Grid(tr("Generated cases")), Notice()
        self.grid.setEditTriggers(self.grid.EditTrigger.DoubleClicked | self.grid.EditTrigger.EditKeyPressed)
        self.grid.show_rows(names, [])
        self.grid.itemChanged.connect(self._show_buttons)
        fields = form([(tr("Model"), self.model), (tr("How many"), self.count), (tr("What kind"), self.wish)])
        buttons = row(self.start, STRETCH, button(tr("Cancel"), self.reject), self.add)
        self.setLayout(column(fields, self.grid, self.notice, buttons, margins=MARGINS, spacing=10))
        self.notice.say(tr("One call sends the prompt and a few of its cases to this model."))
        self._show_buttons()

    def rows(self, *, only_ticked: bool = False) -> list[list[str]]:
        items = [[self.grid.item(at, n) for n in range(len(self._names))] for at in range(self.grid.rowCount())]
        wanted = (
            each for each in items if not only_ticked or (each[0] and each[0].checkState() == Qt.CheckState.Checked)
        )
        return [[item.text() if item else "" for item in each] for each in wanted]

    def _show_buttons(self) -> None:
        ticked = len(self.rows(only_ticked=True))
        self.start.setText(
            tr("Stop") if self._is_running else tr("Generate more") if self.grid.rowCount() else tr("Generate")
        )
        self.add.setText(trn("Add {n} case", "Add {n} cases", ticked))
        self.add.setEnabled(ticked > 0)

    def _start_or_stop(self) -> None:
        count = self.count.text().strip()
        if self._is_running:
            self.tasks.cancel()
        elif count.isdecimal() and 0 < int(count[:9]) <= MOST_AT_ONCE:
            self.tasks.start(self._generate(int(count)))
        else:
            self.notice.say(tr("Ask for 1 to {most} cases at a time.", most=MOST_AT_ONCE), "danger")

    async def _choose_model(self) -> None:
        self._model = await pick_model(self._context, self, self._model) or self._model
        self.model.setText(literal(self._model))

    async def _generate(self, count: int) -> None:
        self._is_running, before = True, self.grid.rowCount()
        self._show_buttons()
        self.notice.say(tr("Asking {model}…", model=self._model))
        advice = tr("Read them: a model's labels can be wrong. Untick a case, or double-click to mend it.")
        try:
            answer = await self._ask(count)
        except InputError as error:
            self.notice.say(error.message, "danger")
        except asyncio.CancelledError:
            self.notice.say(advice if self.grid.rowCount() else tr("Stopped."))
            raise
        else:
            nothing = tr("The model wrote no new case with these fields. It began: {text}", text=answer.text[:200])
            problem = answer.error.message if answer.error else nothing if self.grid.rowCount() == before else ""
            self.notice.say(problem or advice, "warning" if problem else "plain")
        finally:
            self._is_running = False
            self._show_buttons()

    async def _ask(self, count: int) -> Answer:
        services, document, names = self._context.services, self._document, self._names
        known = [
            *(case.values for case in self._cases.cases),
            *(dict(zip(names, each, strict=True)) for each in self.rows()),
        ]
        seen = await asyncio.to_thread(lambda: {tuple(as_text(case.get(name, "")) for name in names) for case in known})
        job, most = Job(document.project, document.folder, document.path), self.grid.rowCount() + count
        asking = services.bench, job, self._model, names, known, count, self.wish.text()
        call = await asyncio.to_thread(lambda: services.prepare(asking_for_cases(*asking)))
        assembler = assembler_for(call)
        async with aclosing(services.send(call, document.path)) as chunks:
            async for chunk in chunks:
                assembler.add(chunk)
                if isinstance(chunk, Progress):
                    self.notice.say(chunk.line)
                elif isinstance(chunk, TextDelta) and "}" in chunk.text:
                    self._offer(assembler.text, seen, most)
        return assembler.answer()

    def _offer(self, text: str, seen: set[tuple[str, ...]], most: int) -> None:
        for texts in cases_in(text, self._names):
            if tuple(texts) not in seen and self.grid.rowCount() < most:
                seen.add(tuple(texts))
                self.grid.add_rows([texts])
                if item := self.grid.item(self.grid.rowCount() - 1, 0):
                    item.setCheckState(Qt.CheckState.Checked)
