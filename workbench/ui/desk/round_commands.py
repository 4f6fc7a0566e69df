"""What can be done with a round. Each change makes a branch, and the round itself stays."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from workbench.agent.events import call_text
from workbench.agent.rounds import up_to_result, with_answer
from workbench.core.i18n import tr
from workbench.project.desk import Round
from workbench.ui.cases.editing import save_as_case
from workbench.ui.connections.dialog import edit_connections
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.connections.remedies import model_remedy
from workbench.ui.context import Context
from workbench.ui.desk.prompt_dialog import show_prompts
from workbench.ui.desk.work import Work
from workbench.ui.projects.document import Document
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import ask_long_text
from workbench.ui.widgets.notice import Link

if TYPE_CHECKING:
    from workbench.ui.desk.view import DeskView


class RoundCommands:
    def __init__(self, context: Context, document: Document, work: Work, view: "DeskView") -> None:
        self._context, self._document, self._work, self._view = context, document, work, view

    def fill_menu(self, done: Round, menu: QMenu) -> None:
        begin, is_idle = self._view.begin, not self._view.is_busy
        add_item(menu, tr("Run again"), partial(self._run_again, done), enabled=is_idle)
        add_item(menu, tr("Run with another model…"), partial(begin, partial(self._with_model, done)), enabled=is_idle)
        menu.addSeparator()
        add_item(menu, tr("Edit the purpose…"), partial(begin, partial(self._edit_purpose, done)), enabled=is_idle)
        results = menu.addMenu(tr("Edit a tool's result"))
        for step, each in enumerate(done.steps):
            for index, use in enumerate(each.uses if all(use.result is not None for use in each.uses) else ()):
                add_item(results, call_text(use)[:70], partial(begin, partial(self._edit_result, done, step, index)))
        results.setEnabled(is_idle and not results.isEmpty())
        add_item(menu, tr("Edit the answer…"), partial(begin, partial(self._edit_answer, done)), enabled=is_idle)
        menu.addSeparator()
        add_item(menu, tr("Copy the answer"), partial(QGuiApplication.clipboard().setText, done.answer.text))

    def remedies(self, done: Round) -> list[Link]:
        """For a round that failed."""
        view = self._view
        remedy = model_remedy(
            done.answer,
            partial(view.begin, partial(self._with_model, done)),
            lambda name: view.start(partial(edit_connections, self._context, view, name)),
        )
        return [*remedy, (tr("Run again"), partial(self._run_again, done))]

    def fork(self, done: Round) -> None:
        self._work.change(head=done.id)
        self._view.setFocus()

    def show_next_version(self, done: Round) -> None:
        """Of the rounds that follow the same one."""
        versions = [each.id for each in self._work.desk.rounds if each.parent == done.parent]
        self._work.follow_branch(versions[(versions.index(done.id) + 1) % len(versions)])

    def save_as_case(self, done: Round) -> None:
        self._view.start(partial(self._save_as_case, done))

    def see_prompt(self, done: Round) -> None:
        work = self._work
        self._view.start(
            lambda: show_prompts(self._view, self._context.services, work.brief(done.answer.model), work.desk, done)
        )

    def _run_again(self, done: Round) -> None:
        self._view.begin(partial(self._work.play, done.parent, done.purpose))

    async def _with_model(self, done: Round) -> None:
        if model := await pick_model(self._context, self._view, done.answer.model):
            await self._work.play(done.parent, done.purpose, model=model)

    async def _edit_purpose(self, done: Round) -> None:
        question = tr("The round runs again with this purpose, as a new branch.")
        if (text := await ask_long_text(self._view, tr("Edit the purpose"), question, done.purpose)) and text.strip():
            await self._view.play_typed(done.parent, text)

    async def _edit_result(self, done: Round, step: int, index: int) -> None:
        question, old = tr("The model goes on from this result, in a new branch."), done.steps[step].uses[index].result
        if (text := await ask_long_text(self._view, tr("Edit the result"), question, old or "")) is not None:
            await self._work.play(
                done.parent, done.purpose, steps=up_to_result(done, step, index, text), links=done.links
            )

    async def _edit_answer(self, done: Round) -> None:
        question = tr("A new branch goes on as if the model had answered this. Nothing is sent.")
        if (text := await ask_long_text(self._view, tr("Edit the answer"), question, done.answer.text)) is not None:
            self._work.add(await asyncio.to_thread(with_answer, self._document.project, self._work.desk, done, text))

    async def _save_as_case(self, done: Round) -> None:
        """The case plays the branch from its start. What it is expected to end with is this round's outcome."""
        document, desk, answer = self._document, self._work.desk, done.answer
        turns = tuple(each.purpose for each in desk.counted(done.parent))
        asked = document.stored.model_copy(update={"variables": {**document.stored.variables, "input": done.purpose}})
        if len(files := self._work.files_at(done.id)) == 1 and done.changes:
            answer = answer.model_copy(update={"text": next(iter(files.values()))})
        await save_as_case(self._view, self._context, document, asked, answer, turns=turns, desk=desk.original or None)
