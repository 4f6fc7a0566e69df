"""The projects that are open in a window, as tabs."""

import asyncio
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QTabBar

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.attachments import copy_files, place_files
from workbench.project.drafts import Draft, DraftSlot, abandoned_drafts
from workbench.project.edits import model_entry, update
from workbench.project.files import load_project
from workbench.project.named_files import named_files
from workbench.project.schema import Project
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.projects.page import ProjectPage
from workbench.ui.projects.storage import Storage
from workbench.ui.widgets.controls import literal, named, plain_tip
from workbench.ui.widgets.overflow import Pages


class Workspace(QObject):
    changed = Signal()  # which page is current, or anything about it that the window shows
    told = Signal(str)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._drafts = context.services.folders.data / "drafts"
        self.pages: list[ProjectPage] = []
        self.stack = Pages()
        self.tabs = named(QTabBar(tabsClosable=True, drawBase=False, expanding=False), tr("Open projects"))
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(self._show_current)

    @property
    def current(self) -> ProjectPage:
        return self.pages[max(self.tabs.currentIndex(), 0)]

    def select(self, page: ProjectPage) -> None:
        self.tabs.setCurrentIndex(self.pages.index(page))

    def step(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % len(self.pages))

    def page_of(self, path: Path) -> ProjectPage | None:
        return next((page for page in self.pages if page.storage.path and _same(page.storage.path, path)), None)

    def new(self, project: Project | None = None) -> ProjectPage:
        slot = DraftSlot.create(self._drafts)
        slot.claim()
        return self._add(Storage(Document(project or self._blank(), slot.files_folder), slot, None, None))

    def open_unsaved(self, project: Project, files: Mapping[str, bytes]) -> ProjectPage:
        """Its files wait with its draft until it is saved. Raises `InputError` if they cannot be written."""
        slot = DraftSlot.create(self._drafts)
        slot.claim()
        try:
            place_files(files, slot.files_folder)
        except InputError:
            slot.discard()
            raise
        page = self._add(Storage(Document(project, slot.files_folder), slot, None, None))
        page.document.undo_stack.resetClean()
        return page

    def open_example(self, path: Path) -> ProjectPage:
        """An example opens as a copy that has no file yet."""
        project, slot = load_project(path).project, DraftSlot.create(self._drafts)
        # With a data folder that is read-only or full the example still opens, reading its files where they are.
        folder = slot.files_folder if slot.claim() else path.parent
        try:
            copy_files(named_files(project, path.parent), path.parent, folder)
        except InputError:
            folder = path.parent
        page = self._add(Storage(Document(project, folder), slot, None, None))
        if project.session.desk.original:
            page.show_view("desk")
        return page

    def open(self, path: Path) -> ProjectPage:
        """Raises `InputError`."""
        path = path.absolute()
        if page := self.page_of(path):
            self.select(page)
        else:
            loaded = load_project(path)
            document = Document(loaded.project, path.resolve().parent)
            page = self._add(Storage(document, DraftSlot.create(self._drafts), path, loaded.version))
            page.warn(loaded.warnings)
        self._context.preferences.note_recent(path)
        return page

    def open_unmerged(self, path: Path, own: Project) -> ProjectPage:
        """`own` is one side of the conflict that git has left in the file."""
        path = path.absolute()
        page = self._add(Storage(Document(own, path.resolve().parent), DraftSlot.create(self._drafts), path, None))
        page.storage.check_file()
        self._context.preferences.note_recent(path)
        return page

    def restore_drafts(self) -> list[str]:
        """Returns a warning for each that cannot be read."""
        unreadable: list[str] = []
        for slot, draft in abandoned_drafts(self._drafts, unreadable.append):
            try:
                self._restore(slot, draft)
            except Exception as error:  # or this draft would keep the window from ever opening again
                sys.excepthook(type(error), error, error.__traceback__)
        return unreadable

    async def close(self, page: ProjectPage, *, keep_draft: bool = False) -> None:
        """It leaves the window at once, so that nothing new is started in it while its work comes to an end."""
        if page not in self.pages:
            return  # it was closed twice
        index = self.pages.index(page)
        del self.pages[index], self._context.documents[index]
        self.tabs.removeTab(index)
        self.stack.removeWidget(page)
        ending = asyncio.ensure_future(_end(page, keep_draft=keep_draft))
        try:
            await asyncio.shield(ending)
        finally:
            await ending  # also when the window quits meanwhile

    def remember_open(self) -> None:
        self._context.preferences.set("open", [page.storage.path for page in self.pages if page.storage.path])

    def _blank(self) -> Project:
        """On the model in use, so that whoever has a better one need not leave the demo each time."""
        blank = Project.blank()
        model = (self.current.document.stored if self.pages else blank).columns()[0].model
        return blank if model == blank.columns()[0].model else update(blank, models=(model_entry(model),))

    def _restore(self, slot: DraftSlot, draft: Draft) -> None:
        page = self._add(_storage_from(slot, draft))
        page.say(
            tr("Unsaved work was restored, as the program did not close normally. Save to keep it.")
            if draft.is_modified
            else tr("The purpose that you had typed was restored, as the program did not close normally.")
        )
        if draft.purpose:
            field = page.desk_view().composer.field
            field.set_text(draft.purpose)
            field.moveCursor(QTextCursor.MoveOperation.End)
            page.show_view("desk")
        page.storage.check_file()

    def _add(self, storage: Storage) -> ProjectPage:
        page = ProjectPage(self._context, storage)
        storage.unsent_purpose = partial(_unsent_purpose, page)
        self.pages.append(page)
        self._context.documents.append(page.document)
        self.stack.addWidget(page)
        for signal in (page.document.changed, page.document.state_changed, storage.changed, page.author.status_changed):
            signal.connect(self._show_titles)
        page.document.undo_stack.indexChanged.connect(self._show_titles)
        page.view_changed.connect(self._show_titles)
        page.author.told.connect(self.told)
        page.conflict_notice.both_versions_wanted.connect(self._open_both_versions)
        self.tabs.setCurrentIndex(self.tabs.addTab(""))
        page.author.layers.focus_first_gap()
        return page

    def _open_both_versions(self) -> None:
        original = self.current
        mine = original.document.to_save().model_copy(
            update={"name": tr("{name} (mine)", name=original.document.title)}
        )
        copy = self.new(mine)
        copy.document.undo_stack.resetClean()
        try:
            original.storage.copy_files_to(copy.document.folder)
        except InputError as error:
            copy.warn([error.message])
        original.storage.take_disk_version()

    def _show_current(self) -> None:
        if self.pages:
            self.stack.setCurrentWidget(self.current)
            self._show_titles()

    def _show_titles(self) -> None:
        for index, page in enumerate(self.pages):
            title = literal(page.document.title) + (" •" if page.document.is_modified else "")
            if title != self.tabs.tabText(index):
                self.tabs.setTabText(index, title)
            self.tabs.setTabToolTip(index, plain_tip(str(page.storage.path or "")))
        if self.pages:
            self.changed.emit()


async def _end(page: ProjectPage, *, keep_draft: bool) -> None:
    try:
        await page.shut_down()
    finally:
        page.storage.close(keep_draft=keep_draft)
    page.document.undo_stack.blockSignals(True)
    page.deleteLater()


def _storage_from(slot: DraftSlot, draft: Draft) -> Storage:
    """It keeps the version that the edits began from, so a file that has changed since shows as a conflict."""
    document = Document(draft.project, draft.path.resolve().parent if draft.path else slot.files_folder)
    if draft.is_modified:
        document.undo_stack.resetClean()
    return Storage(document, slot, draft.path, draft.base_version, draft)


def _unsent_purpose(page: ProjectPage) -> str:
    return page.desk.composer.unanswered_text() if page.desk else ""


def _same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()
