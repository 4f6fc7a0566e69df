"""A folder with a copy of the desk, in which programs work in place of the user's files."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from workbench.agent.names import safe_name
from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes
from workbench.project.desk import Changes, Files

MOST_BYTES = 2**20
MOST_NEW_FILES = 200
_CACHES = frozenset(
    {"__pycache__", "node_modules", "venv", ".venv", ".git", ".hg", ".svn", ".tox", ".hypothesis", ".cache"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache"}
)


class Scratch:
    """Every method blocks, and any thread may call it. The folder is made when it is first needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        self._closed = False
        self._held: dict[str, bytes | None] = {}  # each file of the desk as it is here; None if it was spoilt
        self._surplus: set[str] = set()  # new files beyond the limit, which would otherwise trickle in

    def lay_out(self, files: Files) -> Path:
        """Brings the copy up to date. What else programs have left here, such as a build, stays."""
        with self._lock:
            if self._closed:
                raise RuntimeError("The round is over.")
            self._temporary = self._temporary or tempfile.TemporaryDirectory(
                prefix="workbench-desk-", ignore_cleanup_errors=True
            )
            root = self._root
            root.mkdir(exist_ok=True)
            for name in self._held.keys() - files.keys():
                if path := _reached(root, name):
                    _remove(path)
                del self._held[name]
            for name, text in files.items():
                if self._held.get(name) != (data := text.encode(errors="replace")):
                    _write(root, name, data)
                    self._held[name] = data
            return root

    def changes(self) -> Changes:
        """What programs have done to text files since it was laid out."""
        with self._lock:
            changes: Changes = {}
            for name, old in list(self._held.items()):
                path = _reached(self._root, name)
                if path and not os.path.lexists(path):
                    changes[name] = None
                    del self._held[name]
                elif (data := _read(path, max(MOST_BYTES, 2 * len(old or b"")))) != old:
                    self._take(name, data, changes)
            known, added = {safe_name(name) for name in self._held} | self._surplus, 0
            for name in (name for name in _names(self._root) if name not in known):
                if added >= MOST_NEW_FILES:
                    self._surplus.add(name)
                elif _text(data := _read(self._root / name, MOST_BYTES)) is not None:
                    self._take(name, data, changes)
                    added += 1
            return changes

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._temporary:
                self._temporary.cleanup()

    @property
    def _root(self) -> Path:
        assert self._temporary
        return Path(self._temporary.name).resolve()

    def _take(self, name: str, data: bytes | None, changes: Changes) -> None:
        text = _text(data)
        self._held[name] = None if text is None else data
        if text is not None:
            changes[name] = text


def _reached(root: Path, name: str) -> Path | None:
    """None if the way to it leads through a link."""
    path = root / safe_name(name)
    return path if Path(os.path.realpath(path.parent)) == path.parent else None


def _write(root: Path, name: str, data: bytes) -> None:
    path = root / safe_name(name)
    for above in reversed(path.relative_to(root).parents[:-1]):
        if (root / above).is_symlink() or not (root / above).is_dir():
            _remove(root / above)
            (root / above).mkdir()
    mode = path.stat().st_mode if path.is_file() and not path.is_symlink() else None
    _remove(path)  # writing into it would follow a link
    path.write_bytes(data)
    if mode is not None:
        path.chmod(mode)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def _read(path: Path | None, most: int) -> bytes | None:
    try:
        return None if path is None or path.is_symlink() else read_bytes(path, most=most)
    except FileError:
        return None


def _text(data: bytes | None) -> str | None:
    try:
        return None if data is None or b"\0" in data else data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None


def _names(root: Path) -> Iterator[str]:
    for place, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name not in _CACHES)
        for name in ((Path(place) / file).relative_to(root).as_posix() for file in sorted(files)):
            try:
                name.encode()
                if safe_name(name) == name:
                    yield name
            except (InputError, UnicodeError):
                continue
