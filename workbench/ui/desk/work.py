"""The desk of one project, and the round that is under way. The rounds are kept in the project's session."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.agent.events import Event, Streamed
from workbench.agent.links import code_to_allow
from workbench.agent.rounds import next_turn
from workbench.agent.turn import Turn
from workbench.calls.compose import Brief
from workbench.core.chunks import Progress
from workbench.project.desk import Desk, Files, Link, Round, Step, files_after
from workbench.project.edits import model_entry
from workbench.ui.consent import ask_consent
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.user import WindowUser


class Work(QObject):
    changed = Signal()
    happened = Signal(object)  # an Event

    def __init__(self, context: Context, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._services, self._document, self._widget = context.services, document, parent
        self._user = WindowUser(parent)
        self.turn: Turn | None = None
        self.progress: Progress | None = None
        self.picked: dict[str, Path] = {}  # files from outside the project's folder, which a project may not name
        self.written: Files | None = None  # what the user's files hold, if they were opened or written since the start
        self._chosen: str | None = None
        self._seen = self.desk
        document.session_changed.connect(self._follow_session)

    @property
    def desk(self) -> Desk:
        return self._document.session.desk

    @property
    def line(self) -> list[Round]:
        """The branch on show, with the round that is under way."""
        if self.turn:
            running = self.turn.so_far()
            return [*self.desk.line(running.parent), running]
        return self.desk.line(self.desk.head)

    @property
    def chosen(self) -> Round | None:
        line = self.line
        return next((each for each in line if each.id == self._chosen), line[-1] if line else None)

    @property
    def model(self) -> str:
        return self.desk.model or self._document.stored.columns()[0].model

    def files_at(self, last: str | None) -> Files:
        return files_after(self.desk.original, self.desk.line(last))

    def brief(self, model: str | None = None) -> Brief:
        """The editor's variant, with the settings of a column that has this model."""
        document, model = self._document, model or self.model
        columns = sorted(document.stored.columns(), key=lambda entry: entry.variant_name != document.variant)
        entry = next((entry for entry in columns if entry.model == model), None) or model_entry(model)
        variant = document.variant if document.variant in document.stored.variants else None
        return Brief.of(document.stored, entry.model_copy(update={"variant": variant}), document.folder)

    def choose(self, round_id: str | None) -> None:
        self._chosen = round_id
        self.changed.emit()

    def follow_branch(self, round_id: str) -> None:
        """Shows the latest branch that has this round."""
        end = next(end for end in reversed(self.desk.ends()) if any(r.id == round_id for r in self.desk.line(end.id)))
        self._chosen = round_id
        self.change(head=end.id)

    def change(self, **changes: Any) -> None:
        self.keep(self.desk.model_copy(update=changes))

    def keep(self, desk: Desk) -> None:
        self._document.record(desk=desk)

    def add(self, new: Round) -> None:
        """Without the odds of tokens, which would swamp the file. The history has them."""
        self._chosen = None
        self.keep(self.desk.with_round(new.model_copy(update={"answer": new.answer.model_copy(update={"tokens": ()})})))

    async def play(
        self,
        parent: str | None,
        purpose: str,
        *,
        model: str | None = None,
        steps: Sequence[Step] = (),
        links: Sequence[Link] = (),
    ) -> bool:
        """False if nothing was sent, for want of consent. Raises `InputError`."""
        services, brief = self._services, self.brief(model)
        codes = await asyncio.to_thread(code_to_allow, brief.project, brief.folder, services.scripts)
        if not await ask_consent(self._widget, services.consents, codes):
            return False
        stage = services.stage(self._document.path, self._user, self._hear)
        self.turn = turn = next_turn(stage, brief, self.desk, parent, purpose, steps=steps, links=links)
        self.choose(None)
        try:
            done = await turn.complete()
        except asyncio.CancelledError:
            self._end(turn.so_far())
            raise
        except BaseException:
            self._end(None)
            raise
        self._end(done)
        return True

    def _end(self, done: Round | None) -> None:
        self.turn = self.progress = None
        self.add(done) if done else self.changed.emit()

    def _hear(self, event: Event) -> None:
        self.progress = event.chunk if isinstance(event, Streamed) and isinstance(event.chunk, Progress) else None
        self.happened.emit(event)

    def _follow_session(self) -> None:
        if self.desk is not self._seen:
            self._seen = self.desk
            self.changed.emit()
