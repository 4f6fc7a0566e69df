"""Ties a document to its file: saving, drafts, and changes that other programs make."""

import logging
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand

from workbench.core.errors import FileError, InputError
from workbench.core.files import file_stamp
from workbench.core.i18n import tr
from workbench.project.attachments import copy_files
from workbench.project.drafts import Draft, DraftSlot
from workbench.project.files import ChangedOnDiskError, Loaded, load_project, save_project, version_on_disk
from workbench.project.named_files import named_files
from workbench.project.schema import Project
from workbench.project.unmerged import has_markers
from workbench.ui.projects.document import Document
from workbench.ui.widgets.dialogs import is_dialog_open

logger = logging.getLogger(__name__)

_DRAFT_DELAY_MS = 800
# Polling, unlike a watcher, survives a file being replaced and works on network drives.
_POLL_MS = 700


@dataclass(frozen=True, slots=True)
class Conflict:
    """The file is no longer the version that the document came from."""

    version: str | None  # None if it is gone
    loaded: Loaded | None  # None if it is gone or damaged
    message: str
    has_markers: bool = False  # git's, of a merge that it could not finish


class _Start(NamedTuple):
    """What the edits began from."""

    version: str | None
    project: Project | None  # None if a draft does not have it


class _Restart(QUndoCommand):
    """Undoing a merge brings its conflict back, so that the next save does not drop the other side unasked."""

    def __init__(self, move: Callable[[_Start, _Start], None], old: _Start, new: _Start) -> None:
        super().__init__()
        self._move, self._old, self._new = move, old, new

    def redo(self) -> None:
        self._move(self._old, self._new)

    def undo(self) -> None:
        self._move(self._new, self._old)


class Storage(QObject):
    changed = Signal()  # the path or the conflict
    reloaded = Signal(object)  # with the warnings of the new version
    merged = Signal()
    draft_failed = Signal(str)

    def __init__(
        self, document: Document, slot: DraftSlot, path: Path | None, version: str | None, draft: Draft | None = None
    ) -> None:
        """`draft` is the one that the document was restored from."""
        super().__init__(document)
        self.document = document
        document.path = path
        self.conflict: Conflict | None = None
        self.unsent_purpose: Callable[[], str] = str  # no part of the project, but kept in its draft
        self._slot, self._version = slot, version
        self.base = draft.base if draft else document.stored if path else None  # the project of that version
        self._drafted_purpose, self._is_draft_behind = draft.purpose if draft else "", False
        self._file_stamp: object = ()  # unlike any, so that the first poll looks
        self._read_stamps: dict[str, object] = {}
        self._writer = ThreadPoolExecutor(1, "draft")  # one thread keeps the writes in order
        self._draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_DELAY_MS)
        self._draft_timer.timeout.connect(self.write_draft)
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self._poll)
        self._poll_timer.start()
        document.changed.connect(self._schedule_draft)
        document.state_changed.connect(self._schedule_draft)

    @property
    def path(self) -> Path | None:
        return self.document.path

    @property
    def can_merge(self) -> bool:
        return bool(self.base and self.conflict and (self.conflict.loaded or self.conflict.has_markers))

    def save(self) -> None:
        """Raises `FileError`. A save without changes leaves every byte as it is."""
        assert self.path is not None
        self.check_file()
        if self.document.is_modified:
            try:
                self._saved(self.path, save_project(self.document.to_save(), self.path, replacing=self._version))
            except ChangedOnDiskError:
                self.check_file()
                raise

    def save_as(self, path: Path) -> None:
        """The user has agreed to replace what is there. The files that the project reads go along."""
        folder = path.resolve().parent
        if folder != self.document.folder:
            self.copy_files_to(folder)
        self._saved(path, save_project(self.document.to_save(), path, replacing=version_on_disk(path)))
        self.document.folder = folder
        self.document.changed.emit()

    def copy_files_to(self, folder: Path) -> None:
        document = self.document
        names = {*document.files, *named_files(document.stored, document.folder)}
        if self.path is None:  # its stand-in folder will be deleted, and undo may still come back to these
            kept = self._slot.files_folder
            names |= {path.relative_to(kept).as_posix() for path in kept.rglob("*")}
        copy_files(names, document.folder, folder)

    def check_file(self) -> None:
        if self.path is None:
            return
        self._file_stamp = file_stamp(self.path)
        conflict = self._find_conflict(self.path)
        if conflict and conflict.loaded and not self.document.is_edited:
            self._load(conflict.loaded)
        elif conflict != self.conflict:
            self._set_conflict(conflict)

    def take_disk_version(self) -> None:
        if self.conflict and self.conflict.loaded:
            self._load(self.conflict.loaded)

    def take_merged(self, merged: Project, theirs: Project) -> None:
        """It settles the conflict, as one step of undo."""
        assert self.conflict is not None
        conflict, stack, title = self.conflict, self.document.undo_stack, tr("Merge with the disk")
        stack.beginMacro(title)
        self.document.take(title, merged.model_copy(update={"session": theirs.session}))
        stack.push(_Restart(self._move_start, _Start(self._version, self.base), self._start_after(conflict)))
        stack.endMacro()
        stack.resetClean()
        self._set_conflict(None)
        self.merged.emit()

    def keep_own_version(self) -> None:
        """The next save replaces what is on disk."""
        if self.conflict:
            self._version, self.base = self._start_after(self.conflict)
            self.document.undo_stack.resetClean()
            self._set_conflict(None)
            self._schedule_draft()

    def write_draft(self) -> Future[bool]:
        """The future says whether it worked."""
        self._draft_timer.stop()
        document, purpose = self.document, self.unsent_purpose()
        self._drafted_purpose = purpose
        draft = Draft(document.to_save(), self.path, self._version, purpose, document.is_modified, self.base)
        return self._writer.submit(self._store, draft if document.is_modified or purpose else None)

    def close(self, *, keep_draft: bool) -> None:
        if keep_draft:
            self.write_draft()
        self.document.changed.disconnect(self._schedule_draft)
        self.document.state_changed.disconnect(self._schedule_draft)
        self._draft_timer.stop()
        self._poll_timer.stop()
        self._writer.shutdown()
        if keep_draft and (self.document.is_modified or self._drafted_purpose):
            self._slot.release()
        else:
            self._slot.discard()

    def _start_after(self, conflict: Conflict) -> _Start:
        return _Start(conflict.version, conflict.loaded.project if conflict.loaded else self.base)

    def _move_start(self, old: _Start, new: _Start) -> None:
        if self._version == old.version:  # not after a save
            self._version, self.base = new
            self._file_stamp = ()

    def _saved(self, path: Path, version: str) -> None:
        self.document.path, self._version, self.base = path, version, self.document.stored
        self.document.mark_saved()
        self.write_draft()
        self._set_conflict(None)

    def _load(self, loaded: Loaded) -> None:
        self._version, self.base = loaded.version, loaded.project
        self.document.reload(loaded.project)
        self._set_conflict(None)
        self.reloaded.emit(loaded.warnings)

    def _find_conflict(self, path: Path) -> Conflict | None:
        version = None
        try:
            version = version_on_disk(path)
            if version == self._version:
                return None
            if version is None:
                message = tr(
                    "{name} was deleted or renamed, or this branch lacks it. Nothing here is lost. "
                    "Save to write it again."
                )
                return Conflict(None, None, message.format(name=path.name))
            loaded = load_project(path)
        except InputError as error:
            if has_markers(path):
                message = tr("git could not merge {name}, and left conflict markers in it.", name=path.name)
                return Conflict(version, None, message, has_markers=True)
            return Conflict(
                version, None, tr("The file changed on disk and cannot be read. {cause}", cause=error.message)
            )
        return Conflict(
            loaded.version, loaded, tr("{name} changed on disk, and you have unsaved edits.", name=path.name)
        )

    def _set_conflict(self, conflict: Conflict | None) -> None:
        self.conflict = conflict
        self.document.set_only_copy(conflict is not None and conflict.loaded is None)
        self.changed.emit()

    def _poll(self) -> None:
        if self.unsent_purpose() != self._drafted_purpose:
            self.write_draft()
        elif self._is_draft_behind:  # the disk may have room again
            self._schedule_draft()
        # A dialog edits the version that it opened on, so its OK would silently undo a reload.
        if self.path and not is_dialog_open() and file_stamp(self.path) != self._file_stamp:
            self.check_file()
        old = self._read_stamps
        self._read_stamps = {name: file_stamp(self.document.folder / name) for name in self.document.files}
        # A file seen for the first time may have changed since it was rendered, so that counts too.
        if not self._read_stamps.items() <= old.items():
            self.document.files_changed.emit()

    def _schedule_draft(self) -> None:
        if not self._draft_timer.isActive():  # not restarted, or steady typing would never be saved
            self._draft_timer.start()

    def _store(self, draft: Draft | None) -> bool:
        was_behind, self._is_draft_behind = self._is_draft_behind, False
        try:
            self._slot.write(draft) if draft else self._slot.clear()
        except (FileError, OSError) as error:
            self._is_draft_behind = True
            if not was_behind:
                logger.warning("The draft was not written: %s", error)
                self.draft_failed.emit(tr("Unsaved edits would not survive a crash. {cause}", cause=error))
            return False
        except Exception as error:  # the future would swallow it
            sys.excepthook(type(error), error, error.__traceback__)
            return False
        return True
