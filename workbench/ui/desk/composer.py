"""Where the next purpose is typed, with the prompt that it would make."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.agent.rounds import setting_of
from workbench.calls.compose import Brief
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.desk import Desk
from workbench.rendering.prompt import RenderedPrompt, estimate_size
from workbench.ui.author.preview.token_bar import TokenBar
from workbench.ui.context import Context
from workbench.ui.desk.work import Work
from workbench.ui.keys import run_keys_text
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.controls import button, label, restyle
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.sizing import lines, with_text_size


class Composer(QWidget):
    previewed = Signal(object, str)  # a RenderedPrompt, and why it cannot be sent

    def __init__(self, context: Context, document: Document, work: Work, send: Callable[[], object]) -> None:
        super().__init__()
        self._services, self._work, self.tasks = context.services, work, Tasks(self)
        self._is_stale = False
        self.field = text_field(tr("The next purpose"), most_lines=8)
        self.field.setUndoRedoEnabled(True)
        self.field.setPlaceholderText(tr("What should happen next?"))
        with_text_size(self.field, lambda field: field.setMinimumHeight(lines(field, 3) + 12))
        self.send = button(f"▶  {tr('Send')}   {run_keys_text()}", send, "primary", name=tr("Send"))
        self.token_bar, self.size_text = TokenBar(), label(role="muted")
        typing = row(self.field, self.send, spacing=8)
        typing.setStretch(0, 1)
        typing.setAlignment(self.send, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(
            column(row(self.token_bar, self.size_text, spacing=8), typing, margins=(PADDING, 6, PADDING, PADDING))
        )
        self.setFocusProxy(self.field)
        for signal in (work.changed, document.changed, document.files_changed, context.connections_changed):
            signal.connect(self.refresh)
        self.field.edited.connect(lambda _: self.refresh())

    def unanswered_text(self) -> str:
        """What was typed here and is in no finished round: the purpose of one under way, and the next."""
        running = self._work.turn.so_far().purpose if self._work.turn else ""
        return "\n".join(text for text in (running, self.field.text()) if text.strip())

    def refresh(self) -> None:
        self._is_stale = True
        if self.isVisible() and self.tasks.is_idle:
            self.tasks.start(self._preview_until_current())

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    async def _preview_until_current(self) -> None:
        while self._is_stale:
            self._is_stale, work = False, self._work
            prompt, context_size, obstacle = await asyncio.to_thread(
                self._preview, work.brief(), work.desk, self.field.text()
            )
            size = estimate_size(prompt)
            self.token_bar.show_prompt(prompt, filled=size / context_size if context_size else 1)
            self.size_text.setText(
                tr("≈{share:.0%} of context", share=size / context_size)
                if context_size
                else tr("≈{n:,} tokens", n=size)
            )
            restyle(self.size_text, role="error" if context_size and size > context_size else "muted")
            self.previewed.emit(prompt, obstacle)

    def _preview(self, brief: Brief, desk: Desk, purpose: str) -> tuple[RenderedPrompt, int | None, str]:
        brief, scene = setting_of(brief, desk, desk.head, purpose)
        composition = brief.compose(self._services.templates, replace(scene, vectors=self._services.vectors.known))
        try:
            call = self._services.prepare(composition)
        except InputError as error:
            return composition.prompt, None, error.message
        return call.prompt, call.context_size, "\n".join(map(str, call.prompt.problems))
