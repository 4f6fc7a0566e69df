"""The Desk view. It lays the panes out and passes between them what the user asks for."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.context import Context
from workbench.ui.desk.composer import Composer
from workbench.ui.desk.desk_commands import DeskCommands
from workbench.ui.desk.files_pane import FilesPane
from workbench.ui.desk.lower_pane import LowerPane
from workbench.ui.desk.round_commands import RoundCommands
from workbench.ui.desk.timeline import Timeline
from workbench.ui.desk.work import Work
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import GAP
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.notice import Link, Notice, Tone
from workbench.ui.widgets.splitter import ACROSS, DOWN, splitter
from workbench.ui.widgets.zoom import Zoom

Job = Callable[[], Awaitable[object]]


class DeskView(QWidget):
    status_changed = Signal()

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self.setAccessibleName(tr("Desk"))
        self._tasks, self._changing, self.is_busy = Tasks(self), Tasks(self), False
        self.work = work = Work(context, document, self)
        self.commands, self.rounds = (
            DeskCommands(context, document, work, self),
            RoundCommands(context, document, work, self),
        )
        self.composer = Composer(context, document, work, self.send)
        self.timeline, self.notice, self.zoom = (
            Timeline(work, self.commands, self.rounds, self.composer),
            Notice(),
            Zoom(self),
        )
        self.files, self.records = FilesPane(work, self.commands.write), LowerPane(document, work)
        split = partial(splitter, context.preferences)
        right = split("desk/right", DOWN, {self.files: 570, self.records: 200})
        layout = column(self.notice, spacing=GAP)
        layout.addWidget(split("desk/main", ACROSS, {self.timeline: 490, right: 925}), 1)
        self.setLayout(layout)
        self.setFocusProxy(self.composer)
        self.composer.previewed.connect(self.files.show_prompt)
        work.changed.connect(self.status_changed)

    def send(self) -> None:
        if self.composer.field.text().strip():
            self.begin(self._send)
        self.setFocus()

    def stop(self) -> None:
        self._changing.cancel()

    async def come_to_rest(self) -> None:
        """Stops, and waits until the stopped round is on the desk."""
        await self._changing.stop()

    def start(self, job: Job) -> asyncio.Task[None]:
        """For a job that Stop leaves alone."""
        return self._tasks.start(self._reporting(job))

    def begin(self, job: Job) -> None:
        """For a job that changes the desk. There is one at a time."""
        if self.is_busy:
            self.say(_busy_text())
        else:
            self.say("")
            self.setFocus()  # the button that asked may go, or have left the keyboard with its pane
            self._set_busy(True)
            self._changing.start(self._reporting(job)).add_done_callback(lambda _: self._set_busy(False))

    async def play_typed(self, parent: str | None, purpose: str) -> None:
        """A purpose that was not sent comes into the field."""
        field, count = self.composer.field, len(self.work.desk.rounds)
        try:
            await self.work.play(parent, purpose)
        finally:
            if len(self.work.desk.rounds) == count:
                field.set_text("\n".join(filter(None, [purpose, field.text()])))
                field.moveCursor(QTextCursor.MoveOperation.End)
            self.composer.refresh()

    def say(self, text: str, tone: Tone = "plain", links: Sequence[Link] = ()) -> None:
        self.notice.announce(text, tone, links)

    async def shut_down(self) -> None:
        self.hide()
        for tasks in (self._changing, self._tasks, self.composer.tasks, self.files.tasks):
            await tasks.stop()

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self.composer.send.setEnabled(not is_busy)
        if self.notice.text() == _busy_text():
            self.say("")
        self.status_changed.emit()

    async def _reporting(self, job: Job) -> None:
        try:
            await job()
        except InputError as error:
            self.say(error.message, "danger")

    async def _send(self) -> None:
        purpose = self.composer.field.text()
        self.composer.field.set_text("")
        await self.play_typed(self.work.desk.head, purpose)


def _busy_text() -> str:
    return tr("The desk is busy. Wait for the round to end, or stop it with Esc.")
