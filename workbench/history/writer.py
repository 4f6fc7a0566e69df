"""The one thread that writes, in the order in which it was asked to."""

import logging
import math
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from workbench.core.files import file_stamp
from workbench.history.database import BUSY_SECONDS, LockedError, explained, locked, open_for_writing, transaction

logger = logging.getLogger(__name__)

Change = Callable[[sqlite3.Connection], object]

_PATIENCE_SECONDS = 60.0
_PAUSE_SECONDS = 0.05


class Writer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "history")
        self._database: sqlite3.Connection | None = None
        self._opened_file: object = None
        self._last: Future[None] | None = None
        self._last_try = math.inf
        self.is_held_up = False  # another process has kept its lock for long, so nobody should wait for a write

    def submit(self, change: Change, *, scrub: bool = False) -> Future[None]:
        """Returns at once. With `scrub`, what the change removes is wiped from the disk."""
        self._last = self._thread.submit(self._write, change, scrub, time.monotonic() + _PATIENCE_SECONDS)
        return self._last

    def catch_up(self) -> None:
        last = self._last
        while last and not last.done() and not self.is_held_up:
            wait([last], _PAUSE_SECONDS)

    def close(self) -> None:
        if self._last and self._last_try == math.inf:
            self._last_try = time.monotonic() + BUSY_SECONDS
            self._thread.submit(self._disconnect)
        self._thread.shutdown()

    def _write(self, change: Change, scrub: bool, deadline: float) -> None:
        try:
            while not self.is_held_up or time.monotonic() < min(deadline, self._last_try):
                began = time.monotonic()
                try:
                    return self._try(change, scrub)
                except LockedError:
                    # SQLite gives up at once when two processes switch a new file to WAL together.
                    self.is_held_up = self.is_held_up or time.monotonic() - began > BUSY_SECONDS / 2
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(_PAUSE_SECONDS)
            raise locked(self._path)
        except Exception as error:
            logger.info("The history was not written: %s", error)
            self._disconnect()  # the user may put the file right, or move it away
            raise

    def _try(self, change: Change, scrub: bool) -> None:
        with explained(self._path):
            if self._database is None or self._file_at_path() != self._opened_file:  # it may have been moved away
                self._disconnect()
                self._database = open_for_writing(self._path)
                self._opened_file = self._file_at_path()
            database = self._database
            with transaction(database, self._path):
                self.is_held_up = False
                change(database)
        if scrub:
            with suppress(sqlite3.Error):  # the change is made, and the next checkpoint finishes this
                database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def _file_at_path(self) -> object:
        stamp = file_stamp(self._path)
        return stamp and stamp[0]  # its inode

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
            self._database = None
