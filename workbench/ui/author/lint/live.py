"""Lints the editor's variant on a thread, once the preview has caught up and the typing pauses."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.connections.connection import Connection
from workbench.project.schema import Project, split_model
from workbench.rendering.templates import Templates
from workbench.ui.author.live import Snapshot
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks

if TYPE_CHECKING:
    from workbench.tuning.lint.linter import Linter, Report

_PAUSE_MS = 400


class LiveLint(QObject):
    updated = Signal(object)  # a Report, always of the project as it is now

    def __init__(self, context: Context, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._services, self._document, self._tasks = context.services, document, Tasks(self)
        self._linter: Linter | None = None
        self._connections: Mapping[str, Connection] = {}
        self._stale = self._linting = self._stopped = False
        self.linted: Project | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)

    def follow(self, snapshot: Snapshot) -> None:
        calls = (state.call for state in snapshot.columns.values() if state.call)
        self._connections = {split_model(call.model)[0]: call.connection for call in calls}
        self._pause.start()

    def refresh(self) -> None:
        self._stale = True
        if not self._linting and not self._stopped:
            self._linting = True
            self._tasks.start(self._lint_until_current())

    async def stop(self) -> None:
        self._stopped = True
        await self._tasks.stop()

    async def _lint_until_current(self) -> None:
        document = self._document
        try:
            while self._stale:
                self._stale, project = False, document.project
                report = await asyncio.to_thread(self._lint, document.stored, document.variant)
                if project is document.project:  # or else another pause is on its way
                    self.linted = project
                    self.updated.emit(report)
        finally:
            self._linting = False

    def _lint(self, stored: Project, variant: str) -> "Report":
        from workbench.tuning.lint.linter import Linter, Scope

        services = self._services
        if self._linter is None:
            self._linter = Linter(
                Templates(services.workers, remember_faults=True), services.prepare, lambda: services.checks
            )
        return self._linter.lint(stored, Scope(self._document.folder, variant, self._connections))
