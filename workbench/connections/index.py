"""The file that lists connections by name. It holds a connection's settings only if the keyring could not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from workbench.core.encodings import decode
from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes, write_atomically
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json, parse_json

_FORMAT = 1

Entries = dict[str, dict[str, Any] | None]  # None: the settings are in the keyring


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> Entries:
        if not self.path.exists():
            return {}
        text = decode(read_bytes(self.path), str(self.path)).text
        try:
            data = parse_json(text)
        except InputError as error:
            raise FileError(f"{self.path}: {error.message}") from None
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            cause = tr("{name} is damaged, or was written by a newer version: its “format” is not the number {known}.")
            raise FileError(cause.format(name=self.path, known=_FORMAT))
        entries = data.get("connections")
        if not isinstance(entries, dict) or not all(isinstance(entry, dict | None) for entry in entries.values()):
            cause = tr("{name} is damaged: “connections” must be an object that gives each name an object or null.")
            raise FileError(cause.format(name=self.path))
        return entries

    @contextmanager
    def editing(self) -> Iterator[Entries]:
        """Other processes wait, so that no change of theirs is lost."""
        try:
            lock = FileLock(self.path.with_suffix(".lock"), timeout=60).acquire()
        except OSError as error:
            raise FileError(
                tr("{name} was not saved: {cause}.", name=self.path, cause=error.strerror or error)
            ) from error
        with lock:
            entries = self.read()
            yield entries
            text = format_json({"format": _FORMAT, "connections": dict(sorted(entries.items()))})
            write_atomically(self.path, f"{text}\n".encode())
