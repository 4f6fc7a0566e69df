"""Copies of unsaved work, from which it comes back after a crash."""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import WorkbenchError
from workbench.core.files import write_atomically
from workbench.core.formats import NewerFormatError, refuse_newer
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.project import schema
from workbench.project.encode import encode
from workbench.project.schema import Project

if TYPE_CHECKING:
    from filelock import BaseFileLock

logger = logging.getLogger(__name__)

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Draft:
    project: Project
    path: Path | None  # None if the project was never saved
    base_version: str | None  # the version of the file that the edits started from
    purpose: str = ""  # typed in the Desk view, and not yet part of a round
    is_modified: bool = True  # false if only the purpose is unsaved
    base: Project | None = None  # what the edits started from, to merge them with a file that has changed since


class DraftSlot:
    """The folder of one open project. Its lock dies with the process, which is how a crash shows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "draft.json"
        self._base_file = folder / "base.json"  # apart, as it changes only with a save
        self._written_base: str | None = None  # its version
        self._lock: BaseFileLock | None = None

    @classmethod
    def create(cls, drafts_folder: Path) -> "DraftSlot":
        return cls(drafts_folder / f"{time.time_ns():x}-{secrets.token_hex(4)}")  # sorted as they were opened

    @property
    def files_folder(self) -> Path:
        """Stands in for the project's folder until the project is first saved."""
        return self._folder / "files"

    def claim(self) -> bool:
        from filelock import FileLock  # slow to load, and a start with no drafts needs none

        self._lock = self._lock or FileLock(self._folder / "lock", thread_local=False, blocking=False)
        try:
            if not self._lock.is_locked:
                self._lock.acquire()
        except OSError:  # filelock's Timeout is one
            return False
        return True

    def write(self, draft: Draft) -> None:
        self.claim()
        record = {"format": FORMAT, "path": draft.path and str(draft.path), "base_version": draft.base_version}
        extras = {"purpose": draft.purpose, "is_modified": draft.is_modified}
        text = format_json({**record, **extras, "project": encode(draft.project)}, indent=None)
        write_atomically(self._file, text.encode())
        if draft.base and draft.base_version != self._written_base:
            base = {"version": draft.base_version, "project": encode(draft.base) | {"session": {}}}
            with suppress(WorkbenchError):  # the edits are safe without it
                write_atomically(self._base_file, format_json(base, indent=None).encode())
                self._written_base = draft.base_version

    def read(self) -> Draft | None:
        if not self._file.exists():
            return None
        record = dict(json.loads(self._file.read_bytes()))
        refuse_newer(record.get("format"), FORMAT)
        refuse_newer(dict(record["project"]).get("format"), schema.FORMAT)
        path = Path(record["path"]) if record["path"] else None
        purpose, is_modified = str(record.get("purpose", "")), bool(record.get("is_modified", True))
        project, version = Project.model_validate(record["project"]), record["base_version"]
        return Draft(project, path, version, purpose, is_modified, self._read_base(version))

    def _read_base(self, version: str | None) -> Project | None:
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError, WorkbenchError):
            record = json.loads(self._base_file.read_bytes())
            if record["version"] == version:
                return Project.model_validate(record["project"])
        return None

    def clear(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            self._file.unlink()

    def release(self) -> None:
        """Leave the draft for the next start."""
        if self._lock:
            self._lock.release()

    def discard(self) -> None:
        with suppress(OSError):
            self.clear()
        self.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def abandoned_drafts(drafts_folder: Path, warn: Callable[[str], None]) -> Iterator[tuple[DraftSlot, Draft]]:
    """Claims the drafts that no running window holds. `warn` is told of each that cannot be read."""
    for folder in sorted(drafts_folder.glob("*/")):
        slot = DraftSlot(folder)
        if not slot.claim():
            continue
        try:
            draft = slot.read()
        except (OSError, ValueError, KeyError, TypeError, RecursionError, WorkbenchError) as error:
            logger.warning("The draft in %s cannot be read and is left there: %s", folder, error)
            slot.release()
            warn(_warning(folder, error))
            continue
        if draft is None:
            slot.discard()
        else:
            yield slot, draft


def _warning(folder: Path, error: Exception) -> str:
    if isinstance(error, NewerFormatError):
        return tr(
            "Unsaved work in {folder} is from a newer version. Update Prompt Workbench to restore it.", folder=folder
        )
    return tr("Unsaved work in {folder} cannot be restored. Take what you need, and delete that folder.", folder=folder)
