"""The file that lists connections by name. It holds a connection's settings only if the keyring could not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench.core.errors import FileError, InputError
from workbench.core.files import write_atomically
from workbench.core.formats import read_settings
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json

FORMAT = 1  # of this file, and of the entries in the keyring

Entries = dict[str, dict[str, Any] | None]  # None: the settings are in the keyring


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> Entries:
        return read_settings(self.path, FORMAT, _entries) if self.path.exists() else {}

    @contextmanager
    def editing(self) -> Iterator[Entries]:
        """Other processes wait, so that no change of theirs is lost."""
        from filelock import FileLock

        try:
            lock = FileLock(self.path.with_suffix(".lock"), timeout=60).acquire()
        except OSError as error:
            raise FileError(
                tr("{name} was not saved: {cause}.", name=self.path, cause=error.strerror or error)
            ) from error
        with lock:
            entries = self.read()
            yield entries
            text = format_json({"format": FORMAT, "connections": dict(sorted(entries.items()))})
            write_atomically(self.path, f"{text}\n".encode())


def _entries(data: dict[str, Any]) -> Entries:
    entries = data.get("connections")
    if not isinstance(entries, dict) or not all(isinstance(entry, dict | None) for entry in entries.values()):
        raise InputError(tr("“connections” must be an object that gives each name an object or null."))
    return entries
