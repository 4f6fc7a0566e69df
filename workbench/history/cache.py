"""The finished answers of evaluations, by the digest of their request."""

import asyncio
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from workbench.core.answer import Answer
from workbench.core.errors import FileError
from workbench.core.i18n import tr
from workbench.core.phrases import appended
from workbench.history.database import cause_of, is_damage, open_for_reading

FORMAT = 1
MOST_BYTES = 2**30

_BUSY_SECONDS = 10
_GATHERING_SECONDS = 0.02  # answers that finish this close together share a transaction
_KEYS_A_QUERY = 500
_TABLE = "CREATE TABLE IF NOT EXISTS answers (key BLOB NOT NULL UNIQUE, answer TEXT NOT NULL)"


class AnswerCache:
    """If its file cannot be used, answers go to a temporary one, and `trouble` says why. Any thread may read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.trouble = ""
        self._lock = threading.Lock()
        self._file: sqlite3.Connection | None = None
        self._temporary: sqlite3.Connection | None = None
        self._waiting: list[tuple[bytes, str]] = []
        self._writing: asyncio.Task[None] | None = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Answer]:
        """Blocks. An entry that cannot be read counts as missing."""
        answers = {}
        for start in range(0, len(keys), _KEYS_A_QUERY):
            for key, text in self._rows(keys[start : start + _KEYS_A_QUERY]):
                with suppress(ValueError):
                    answers[key] = Answer.model_validate_json(text)
        return answers

    async def put(self, key: bytes, answer: Answer) -> None:
        """Returns once it is written. Cancelling the caller does not call the write off."""
        self._waiting.append((key, answer.model_dump_json(exclude_defaults=True)))
        if self._writing is None:
            self._writing = asyncio.ensure_future(self._write_soon())
        await asyncio.shield(self._writing)

    def clear(self) -> None:
        """Blocks. Removing the file also mends a damaged one."""
        self._waiting = []
        self.close()
        try:
            for ending in ("", "-wal", "-shm"):
                self.path.with_name(self.path.name + ending).unlink(missing_ok=True)
        except OSError as error:
            raise FileError(tr("{name} was not removed: {cause}.", name=self.path, cause=error.strerror)) from error
        self.trouble = ""

    def close(self) -> None:
        self._write(self._take_waiting())
        with self._lock:
            for database in filter(None, (self._file, self._temporary)):
                database.close()
            self._file = self._temporary = None

    async def _write_soon(self) -> None:
        try:
            await asyncio.sleep(_GATHERING_SECONDS)
        finally:
            self._writing = None
        await asyncio.to_thread(self._write, self._take_waiting())

    def _take_waiting(self) -> list[tuple[bytes, str]]:
        rows, self._waiting = self._waiting, []
        return rows

    def _write(self, rows: list[tuple[bytes, str]]) -> None:
        if not rows:
            return None
        with self._lock:
            if self._temporary is None:
                try:
                    return _insert(self._opened(), rows)
                except (sqlite3.Error, OSError) as error:
                    self._note(error)
                    self._temporary = sqlite3.connect("", check_same_thread=False)
                    self._temporary.execute(_TABLE)
            try:
                _insert(self._temporary, rows)
            except sqlite3.Error as error:
                self._note(error)

    def _rows(self, keys: Sequence[bytes]) -> list[tuple[bytes, str]]:
        query = f"SELECT key, answer FROM answers WHERE key IN ({','.join('?' * len(keys))})"
        rows: list[tuple[bytes, str]] = []
        with self._lock:
            try:
                rows += self._opened().execute(query, keys) if self._file or self.path.exists() else []
            except (sqlite3.Error, OSError) as error:
                self._note(error)
                # A full or read-only disk can still be read, which saves paying for those answers again.
                with suppress(sqlite3.Error, OSError), closing(open_for_reading(self.path)) as database:
                    _checked_format(database)
                    rows += database.execute(query, keys)
            rows += self._temporary.execute(query, keys) if self._temporary else []
        return rows

    def _opened(self) -> sqlite3.Connection:
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)
            database = sqlite3.connect(self.path, _BUSY_SECONDS, check_same_thread=False)
            try:
                is_new = _checked_format(database) == 0
                with suppress(sqlite3.OperationalError):  # another process may be switching it at this moment
                    database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(_TABLE)
                if is_new:
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                _drop_oldest_beyond_limit(database)
            except BaseException:
                database.close()
                raise
            self._file = database
        return self._file

    def _note(self, error: Exception) -> None:
        message = tr("The cache {name} cannot be used ({cause}), so answers will not be there next time.")
        self.trouble = message.format(name=self.path, cause=cause_of(error, self.path))
        if is_damage(error):
            self.trouble += appended(tr("Delete the file, or empty the cache in the Test view."))


def _checked_format(database: sqlite3.Connection) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise sqlite3.NotSupportedError(tr("it is from a newer version of Prompt Workbench"))
    return int(version)


def _insert(database: sqlite3.Connection, rows: list[tuple[bytes, str]]) -> None:
    with database:
        database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)


def _drop_oldest_beyond_limit(database: sqlite3.Connection) -> None:
    """Only on opening, so that a run never loses its own answers."""
    size = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    oldest = "SELECT rowid FROM answers ORDER BY rowid LIMIT 1 + (SELECT count(*) / 10 FROM answers)"
    while database.execute(size).fetchone()[0] > MOST_BYTES:
        with database:
            if not database.execute(f"DELETE FROM answers WHERE rowid IN ({oldest})").rowcount:
                return
