"""The History view: it keeps the list current, and carries out what the user asks of runs."""

import asyncio
import threading
from concurrent.futures import Future

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.calls.replay import replayed
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import sentences
from workbench.history.records import HistoryError, Owner, Search, StoredRun, Summary, Totals
from workbench.history.restore import as_asked, is_of_project, restored, variant_of
from workbench.project.schema import MAIN_VARIANT
from workbench.ui.context import Context
from workbench.ui.history.details import Details
from workbench.ui.history.listing import Listing
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import GAP
from workbench.ui.widgets.dialogs import ask
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.splitter import ACROSS, splitter

_WATCH_MS = 700  # other processes write too, and SQLite tells nobody


class HistoryView(QWidget):
    restored = Signal()

    def __init__(self, context: Context, document: Document) -> None:
        super().__init__()
        self.setAccessibleName(tr("History"))
        self._context, self._history, self._document = context, context.services.history, document
        self._tasks, self._searches = Tasks(self), Tasks(self)
        self._shown: tuple[int, Search] | None = None  # with the database's revision
        self._search: asyncio.Task[None] | None = None
        self._is_shut = False
        self.notice, self.listing, self.details = Notice(), Listing(self._history), Details(self._history, document)
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._selection = QTimer(self, singleShot=True, interval=0)  # one look, however many signals
        panes = splitter(context.preferences, "history/main", ACROSS, {self.listing: 585, self.details: 415})
        layout = column(self.notice, spacing=GAP)
        layout.addWidget(panes, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.listing.table)
        self._connect()

    def refresh(self) -> None:
        if not self._is_shut:
            self._shown = None
            self._searches.cancel()
            self._search = self._searches.start(self._look())

    async def shut_down(self) -> None:
        self._is_shut = True
        self._watch.stop()
        self.hide()  # or painting would fetch rows again
        await self.details.shut_down()
        for tasks in (self._searches, self._tasks, self.listing.runs.tasks):
            await tasks.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()
        self._shown = None

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()
        self.details.note.save()
        if self.listing.table.chosen() == self.listing.runs.numbers[:1]:
            # Who leaves at the newest run comes back to the newest.
            self.listing.table.selectionModel().clear()

    def _connect(self) -> None:
        self._watch.timeout.connect(self._look_again)
        self._selection.timeout.connect(self._show_selection)
        self._document.changed.connect(self._selection.start)
        self.listing.search_changed.connect(self.refresh)
        self.listing.runs.failed.connect(self._complain)
        self.listing.table.selectionModel().selectionChanged.connect(lambda: self._selection.start())
        self.details.restore_wanted.connect(lambda run: self._tasks.start(self._restore(run)))
        self.details.case_wanted.connect(lambda run: self._tasks.start(self._save_as_case(run)))
        self.details.note.written.connect(self._annotate)
        for source in (self.listing.table, self.details):
            source.star_toggled.connect(self._toggle_star)
            source.delete_wanted.connect(lambda: self._tasks.start(self._delete()))

    def _look_again(self) -> None:
        if not self._is_shut and (self._search is None or self._search.done()):
            self._search = self._searches.start(self._look())

    async def _look(self) -> None:
        project = self._document.stored
        answered = self._answered()
        search, unwanted = self.listing.search(Owner(project.id, self._document.path, answered)), threading.Event()
        try:
            state = (await asyncio.to_thread(self._history.revision), search)
            if state == self._shown:
                return
            self.listing.show_runs(*await asyncio.to_thread(self._find, search, unwanted))
            self._shown = state
        except HistoryError as error:
            self._shown = None
            self.listing.show_fault(error.message)
        finally:
            unwanted.set()
        self._selection.start()

    def _find(self, search: Search, unwanted: threading.Event) -> tuple[list[int], Totals]:
        owner = search.owner
        totals = self._history.totals(owner.id, owner.path) if owner else self._history.grand_totals()
        return self._history.find(search, unwanted=unwanted), totals

    def _show_selection(self) -> None:
        if self.isVisible() and not self._is_shut:
            self.details.show_runs(self.listing.table.chosen())

    def _toggle_star(self, run: Summary) -> None:
        self._document.set_favourite(run.id, not run.starred)
        self._tasks.start(self._follow(self._history.set_starred(run.id, not run.starred)))

    def _annotate(self, run_id: str, note: str) -> None:
        self._tasks.start(self._follow(self._history.set_note(run_id, note)))

    async def _delete(self) -> None:
        if not (numbers := self.listing.table.chosen()):
            return
        try:
            starred = set(numbers) & set(await asyncio.to_thread(self._history.find, Search(starred_only=True)))
        except HistoryError as error:
            self._complain(error.message)
            return
        title = trn("Delete {n:,} run?", "Delete {n:,} runs?", len(numbers))
        text = tr("Prompts, answers and notes are erased from the history for good. Project files keep their answers.")
        if starred:
            text += " " + trn("{n:,} starred run is among them.", "{n:,} starred runs are among them.", len(starred))
        if await ask(self, title, text, [tr("Delete"), tr("Cancel")]) == 0:
            await self._follow(self._history.delete(numbers))

    async def _follow(self, write: Future[None]) -> None:
        try:
            await asyncio.shield(asyncio.wrap_future(write))  # closing the view must not call the write off
        except HistoryError as error:
            self._complain(tr("The change was not saved. {cause}", cause=error.message))
        self.refresh()

    def _is_own(self, run: StoredRun) -> bool:
        return is_of_project(run, self._document.stored, self._document.path) or run.summary.id in self._answered()

    def _answered(self) -> tuple[str, ...]:
        """The runs that the columns show, which is all that ties them to a project without an id or a file."""
        document = self._document
        return tuple(answer.id for entry in document.stored.columns() for answer in document.answers(entry.key))

    async def _save_as_case(self, run: StoredRun) -> None:
        from workbench.ui.cases.editing import save_as_case

        call = run.calls[-1]
        await save_as_case(self, self._context, self._document, as_asked(call.asked.version), replayed(call))

    async def _restore(self, run: StoredRun) -> None:
        version = run.calls[-1].asked.version
        if not self._is_own(run):
            text = tr(
                "That run is of another project. Its prompt would replace that of “{name}”.", name=self._document.title
            )
            if await ask(self, tr("Restore into this project?"), text, [tr("Restore"), tr("Cancel")]) != 0:
                return
        name = variant_of(version)
        try:
            project = restored(self._document.stored, version)
            self._document.edit_variants(tr("Restore from history"), project, name or MAIN_VARIANT)
        except InputError as error:
            self._complain(error.message)
            return
        self.restored.emit()
        if self.isVisible():
            said = tr("The variant “{name}” is restored.", name=name) if name else tr("The prompt is restored.")
            self.notice.announce(sentences(said, tr("Undo takes it back.")))

    def _complain(self, text: str) -> None:
        self.notice.announce(text, "danger")
