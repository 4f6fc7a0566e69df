"""The history, as the rest of the program uses it."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from workbench.core.answer import Answer
from workbench.core.folders import Folders
from workbench.history import changes, queries
from workbench.history.database import explained, open_for_reading, schema_version, transaction
from workbench.history.records import Asked, Owner, Search, StoredRun, Summary, Totals
from workbench.history.schema import STEPS
from workbench.history.tape import Pricing, Tape
from workbench.history.writer import Writer

_STEPS_BETWEEN_CHECKS = 200_000


class History:
    """Writes return at once, with a future that holds any `HistoryError`.

    Reads block, so the window makes them in a thread. They see the writes that were asked for before them, and raise
    `HistoryError`. The file is opened on first use, and made by the first write.
    """

    def __init__(self, folders: Folders) -> None:
        self.path = folders.data / "history.sqlite"
        self._writer = Writer(self.path)
        self._tapes: list[Tape] = []

    @property
    def is_held_up(self) -> bool:
        return self._writer.is_held_up

    def begin(self, asked: Asked, prompt: str, project_path: Path | None, pricing: Pricing) -> Tape:
        """Starts a run of one call. `prompt` is the rendered text, for searches."""
        tape = Tape(self._writer, asked, prompt, project_path, pricing)
        self._tapes = [*(each for each in self._tapes if not each.is_ended), tape]
        return tape

    def add_spending(self, project_id: str | None, project_path: Path | None, answers: Iterable[Answer]) -> None:
        """For calls that are not kept as runs, such as an evaluation's."""
        self._writer.submit(partial(changes.add_spending, project_id=project_id, path=project_path, answers=answers))

    def set_starred(self, run_id: str, starred: bool) -> Future[None]:
        return self._writer.submit(partial(changes.set_starred, run_id=run_id, starred=starred))

    def set_note(self, run_id: str, note: str) -> Future[None]:
        return self._writer.submit(partial(changes.set_note, run_id=run_id, note=note))

    def set_limit(self, most_bytes: int) -> Future[None]:
        return self._writer.submit(partial(changes.set_limit, most_bytes=most_bytes), scrub=True)

    def delete(self, numbers: Iterable[int]) -> Future[None]:
        return self._writer.submit(partial(changes.delete, numbers=list(numbers)), scrub=True)

    def find(self, search: Search, most: int | None = None, unwanted: threading.Event | None = None) -> list[int]:
        """The numbers of the runs, newest first. Setting `unwanted` breaks the search off."""
        with self._reading() as database:
            if unwanted:
                database.set_progress_handler(unwanted.is_set, _STEPS_BETWEEN_CHECKS)
            return queries.find(database, search, most)

    def summaries(self, numbers: Sequence[int]) -> list[Summary]:
        with self._reading() as database:
            return queries.summaries(database, numbers)

    def resolve(self, name: str) -> Summary:
        """`name` is a run's id, the start of one, or "last"."""
        with self._reading() as database:
            return queries.resolve(database, name)

    def load(self, number: int) -> StoredRun | None:
        with self._reading() as database:
            return queries.load(database, number)

    def totals(self, project_id: str | None, path: Path | None) -> Totals:
        """All that a project has used, in runs that were since deleted too."""
        with self._reading() as database:
            return queries.totals(database, Owner(project_id or None, path))

    def grand_totals(self) -> Totals:
        with self._reading() as database:
            return queries.totals(database, None)

    def revision(self) -> int:
        """Changes with every write, by any process."""
        with self._reading() as database:
            return queries.revision(database)

    def size(self) -> tuple[int, int]:
        """The bytes in use, and their limit."""
        with self._reading() as database:
            return queries.size(database)

    def close(self) -> None:
        """Keeps what the calls that are still going have so far, and waits for the writes."""
        for tape in self._tapes:
            tape.end()
        self._writer.close()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        self._writer.catch_up()
        with explained(self.path):
            if self.path.exists():
                with closing(open_for_reading(self.path)) as database:
                    if 0 < schema_version(database, self.path) < len(STEPS):
                        self._writer.submit(lambda _: None).result()  # any write upgrades the schema
                    database.execute("BEGIN")  # so that all statements see one state
                    if schema_version(database, self.path):
                        yield database
                        return
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
                with transaction(empty, self.path):
                    pass
                empty.execute("UPDATE state SET revision = 0")
                yield empty
