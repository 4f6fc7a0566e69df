"""Opens the database file. One that is damaged, newer or somebody else's is refused and left as it is."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.i18n import tr
from workbench.history.records import HistoryError
from workbench.history.schema import APPLICATION_ID, STEPS

BUSY_SECONDS = 2.0

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL)
_BAD_CONTENT = ("Could not decode", "malformed JSON", "unsupported file format")
_LEAST_ROOM = 2**16


class LockedError(HistoryError):
    """Another process is writing, so a later try may succeed."""


def connect(path: Path) -> sqlite3.Connection:
    # "rw" does not make a file that is missing.
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", BUSY_SECONDS, isolation_level=None, uri=True)


def open_for_reading(path: Path) -> sqlite3.Connection:
    """Even a reader makes files beside the database. Where it cannot, nobody writes, and the file is read as it is."""
    database = connect(path)
    try:
        database.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        database.close()
        log = path.with_name(f"{path.name}-wal")
        if _code(error) not in _UNWRITABLE or (log.exists() and log.stat().st_size):
            raise
        return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", isolation_level=None, uri=True)
    return database


def open_for_writing(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    database = connect(path)
    try:
        if schema_version(database, path) == 0:
            database.execute("PRAGMA auto_vacuum = INCREMENTAL")
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
            database.execute(f"PRAGMA {setting}")
    except BaseException:
        database.close()
        raise
    return database


@contextmanager
def transaction(database: sqlite3.Connection, path: Path) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked every time, as a newer program may have upgraded the file since it was opened.
        found = schema_version(database, path)
        for number, step in enumerate(STEPS[found:], found + 1):
            for statement in step.split(";"):  # executescript would commit
                database.execute(statement)
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {number}")
        yield
        database.execute("UPDATE state SET revision = revision + 1")


def schema_version(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise HistoryError(tr("{name} belongs to another program. Move it away to start a history.", name=path))
    if version > len(STEPS):
        raise HistoryError(tr("{name} was written by a newer version. Update Prompt Workbench to use it.", name=path))
    return int(version)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        if _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise locked(path) from error
        if is_damage(error):
            raise damaged(path) from error
        raise HistoryError(tr("{name} cannot be used: {cause}.", name=path, cause=cause_of(error, path))) from error


def is_damage(error: Exception) -> bool:
    """SQLite checks the structure of its pages only. Damage within a row shows in what is done with the row."""
    is_bad_row = isinstance(error, sqlite3.IntegrityError | UnicodeDecodeError) or str(error).startswith(_BAD_CONTENT)
    return is_bad_row or _code(error) in _DAMAGED


def cause_of(error: Exception, path: Path) -> str:
    """SQLite calls a full disk an I/O error, and a read-only folder a file that it cannot open."""
    if _code(error) in _UNWRITABLE:
        with suppress(OSError):
            if not os.access(path.parent, os.W_OK):
                return tr("its folder is read-only")
            if shutil.disk_usage(path.parent).free < _LEAST_ROOM:
                return tr("the disk is full")
    return str(getattr(error, "strerror", None) or error)


def damaged(path: Path) -> HistoryError:
    message = tr("{name} is damaged. Move it away, with any -wal and -shm file beside it, to start a new history.")
    return HistoryError(message.format(name=path))


def locked(path: Path) -> LockedError:
    return LockedError(tr("{name} is locked by another program.", name=path))


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
