"""`home-1` is all that the first release stores for a user. It is never edited; see docs/development.md."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.connections import vault


class Keyring(dict):
    def get_password(self, _service, entry):
        return self.get(entry)

    def set_password(self, _service, entry, value):
        self[entry] = value

    def delete_password(self, _service, entry):
        del self[entry]


@pytest.fixture(autouse=True)
def keyring(home, monkeypatch):
    """Lays the sample out as the user's home, and gives the keyring's entries."""
    shutil.copytree(Path(__file__).parent / "home-1", home, dirs_exist_ok=True)
    for dump in home.rglob("*.sql"):
        with closing(sqlite3.connect(dump.with_suffix(".sqlite"))) as database:
            database.executescript(dump.read_text(encoding="utf-8"))
    entries = Keyring(json.loads((home / "keyring.json").read_bytes()))
    monkeypatch.setattr(vault, "_safe_backend", lambda: entries)
    return entries
