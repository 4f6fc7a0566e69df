"""Renders the project after each edit, away from the event loop, so that typing never waits."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from workbench.calls.compose import Composition, compose
from workbench.calls.prepare import Call
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.core.layers import Layer
from workbench.project.checks import templates_of
from workbench.project.schema import ModelEntry, Project, split_model
from workbench.rendering.prompt import RenderedPrompt, count_tokens
from workbench.rendering.render import render
from workbench.rendering.scene import Scene
from workbench.rendering.templates import Templates
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks


@dataclass(frozen=True, slots=True)
class ColumnState:
    composition: Composition | None = None
    call: Call | None = None  # None until its connection is known
    obstacle: str = ""  # why there is no call
    fingerprint: str = ""
    needs_setting_up: bool = False  # its connection is missing, or lacks an address or a key


@dataclass(frozen=True, slots=True)
class Snapshot:
    project: Project
    prompt: RenderedPrompt  # as it is written in the editor, for no model in particular
    tokens: Counter[tuple[Layer, str]]
    columns: Mapping[str, ColumnState]
    checked: frozenset[str]  # the variables that checks read


class LiveRendering(QObject):
    updated = Signal(object)  # a Snapshot

    def __init__(self, context: Context, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._services, self._document = context.services, document
        self._templates = Templates(context.services.workers, remember_faults=True)
        self._tasks, self._scene = Tasks(self), Scene(vectors=context.services.vectors.known)
        self._connections: dict[str, Connection | str] = {}  # a text says why there is none
        self._stale = self._rendering = self._stopped = False
        self.snapshot: Snapshot | None = None
        for signal in (document.changed, document.files_changed, document.session_changed):
            signal.connect(self.refresh)
        context.connections_changed.connect(self._look_up_all)

    def refresh(self) -> None:
        self._stale = True
        for name in self._connection_names() - self._connections.keys():
            self._connections[name] = ""
            self._tasks.start(self._look_up(name))
        if not self._rendering and not self._stopped:
            self._rendering = True
            self._tasks.start(self._render_until_current())

    async def stop(self) -> None:
        self._stopped = True
        await self._tasks.stop()

    def _connection_names(self) -> set[str]:
        return {split_model(entry.model)[0] for entry in self._document.project.columns()}

    def _look_up_all(self) -> None:
        self._connections = {name: self._connections.get(name, "") for name in self._connection_names()}
        for name in self._connections:
            self._tasks.start(self._look_up(name))

    async def _look_up(self, name: str) -> None:
        """Apart from rendering, which must not wait for a locked keyring."""
        try:
            self._connections[name] = await asyncio.to_thread(self._services.connections.get, name)
        except InputError as error:
            self._connections[name] = error.message
        self.refresh()

    async def _render_until_current(self) -> None:
        try:
            while self._stale:
                self._stale = False
                self.snapshot = await asyncio.to_thread(self._snapshot, self._document.project, self._document.stored)
                self._document.files = self.snapshot.prompt.files
                self.updated.emit(self.snapshot)
        finally:
            self._rendering = False

    def _snapshot(self, project: Project, stored: Project) -> Snapshot:
        prompt = render(project, self._document.folder, self._templates, None, self._scene)
        columns = {entry.key: self._column_state(stored, entry) for entry in project.columns()}
        sources = (source for check in project.checks for source in templates_of(check))
        outcomes = (self._templates.render("jinja2", source, {}, self._document.folder) for source in sources)
        checked = (name for outcome in outcomes for name in outcome["variables"])
        return Snapshot(project, prompt, count_tokens(prompt.spans()), columns, frozenset(checked))

    def _column_state(self, project: Project, entry: ModelEntry) -> ColumnState:
        connection = self._connections.get(split_model(entry.model)[0], "")
        composition, fingerprint = None, ""
        unready = bool(connection) if isinstance(connection, str) else not connection.is_ready
        try:
            composition = compose(project, entry, self._document.folder, self._templates, None, self._scene)
            if self._document.answers(entry.key):  # an answer's fingerprint is made without embeddings
                plain = composition.brief.compose(self._templates) if composition.project.needs_vectors else composition
                fingerprint = plain.fingerprint()
            if isinstance(connection, str):
                return ColumnState(composition, None, connection, fingerprint, unready)
            return ColumnState(composition, self._services.prepare(composition, connection), "", fingerprint, unready)
        except InputError as error:
            return ColumnState(composition, None, error.message, fingerprint, unready)
