"""The user's files: how they come onto the desk, and how they are written back."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.agent.names import safe_name
from workbench.agent.stored_text import read_text, stored_like, with_plain_ends
from workbench.core.errors import FileError, InputError
from workbench.core.files import path_inside, read_bytes, write_atomically
from workbench.core.i18n import tr
from workbench.project.desk import Desk, Files, Origin


class Opened(NamedTuple):
    desk: Desk
    paths: dict[str, Path]
    warnings: list[str]


def open_files(paths: Sequence[Path], folder: Path) -> Opened:
    # A link keeps its own name, and a file that is given twice is opened once.
    places = list({_real(path): _real(path.parent) / path.name for path in paths}.values())
    try:
        parent = os.path.commonpath([path.parent for path in places]) if places else ""
    except ValueError:
        raise FileError(tr("The files of one desk must be on the same drive.")) from None
    texts, origins, named, warnings = {}, {}, {}, []
    for path in places:
        data = read_bytes(path)
        name = safe_name(path.relative_to(parent).as_posix())
        texts[name], warning = read_text(data, name)
        origins[name], named[name] = _origin(path, data, folder), path
        warnings += [warning] if warning else []
    return Opened(Desk(original=texts, origins=origins), named, warnings)


def known_path(desk: Desk, name: str, folder: Path, picked: Mapping[str, Path]) -> Path | None:
    """None when the user has to say where the file goes."""
    if name in picked:
        return picked[name]
    with suppress(InputError):
        if (origin := desk.origins.get(name)) and origin.path:
            return _confined(folder, origin.path)
        if name not in desk.original and origin is None:
            return next((_confined(parent, name) for parent in _parents(desk, folder, picked)), None)
    return None


def write_files(desk: Desk, files: Files, targets: Mapping[str, Path], folder: Path) -> Desk:
    """Writes those of `targets` that are on the desk. One that is gone from it stays on the disk."""
    targets = {name: path for name, path in targets.items() if name in files}
    _check_apart(list(targets.values()))
    planned = {name: _plan(path, files[name], desk.origins.get(name)) for name, path in targets.items()}
    origins = dict(desk.origins)
    for name, (data, is_there) in planned.items():
        if not is_there:
            write_atomically(targets[name], data)
        origins[name] = _origin(targets[name], data, folder)
    return desk.model_copy(update={"origins": origins})


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _origin(path: Path, data: bytes, folder: Path) -> Origin:
    path, folder = _real(path), _real(folder)
    if path.is_relative_to(folder):
        return Origin(path=path.relative_to(folder).as_posix(), digest=_digest(data))
    return Origin(path=None, digest=_digest(data))


def _confined(folder: Path, name: str) -> Path:
    path = path_inside(folder, safe_name(name))
    safe_name(path.relative_to(folder.resolve()).as_posix())  # a link may lead into .git
    return path


def _parents(desk: Desk, folder: Path, picked: Mapping[str, Path]) -> Iterator[Path]:
    """The folder that the desk's names start from, by each opened file that tells it."""
    for name in desk.original:
        parts, path = PurePosixPath(name).parts, known_path(desk, name, folder, picked)
        if name in desk.origins and path and 0 < len(parts) < len(path.parts) and path.parts[-len(parts) :] == parts:
            parent = path.parents[len(parts) - 1]
            if name in picked or parent.is_relative_to(_real(folder)):
                yield parent


def _check_apart(paths: Sequence[Path]) -> None:
    """Case is ignored, as it is by many file systems."""
    keys = [Path(str(_real(path)).casefold()) for path in paths]
    folders, seen = {parent for key in keys for parent in key.parents}, set()
    for path, key in zip(paths, keys, strict=True):
        if key in seen or key in folders:
            raise FileError(tr("Nothing was written: two files of the desk need the name {name}.", name=path))
        seen.add(key)


def _plan(path: Path, text: str, origin: Origin | None) -> tuple[bytes, bool]:
    """The bytes that the file is to have, and whether it has them already."""
    name, text = str(path), with_plain_ends(text)
    old = read_bytes(path) if os.path.exists(path) else None  # noqa: PTH110  (Path.exists raises in a closed folder)
    if old is not None:
        with suppress(FileError):
            if read_text(old, name).text == text:
                return old, True
        if origin is None:
            raise FileError(tr("Nothing was written: {name} exists, and was not opened on this desk.", name=name))
        if _digest(old) != origin.digest:
            raise FileError(tr("Nothing was written: {name} has changed since it was opened.", name=name))
    _check_writable(_real(path), exists=old is not None)
    return stored_like(old or b"", text, name), False


def _check_writable(path: Path, *, exists: bool) -> None:
    parent = next(filter(os.path.exists, path.parents), path.parent)
    is_read_only = exists and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
    if is_read_only or not (parent.is_dir() and os.access(parent, os.W_OK | os.X_OK)):
        raise FileError(tr("Nothing was written: {name} is read-only, or its folder cannot be written to.", name=path))
