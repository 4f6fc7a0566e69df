"""Brings the files that a project reads into its folder."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from workbench.core.errors import FileError
from workbench.core.files import MAX_FILE_BYTES, path_inside, read_bytes, write_atomically
from workbench.core.i18n import tr


def adopt_file(folder: Path, picked: Path) -> str:
    """The name by which a project reads `picked`. A file from elsewhere is copied in, never over another."""
    if picked.resolve().is_relative_to(folder.resolve()):
        return picked.resolve().relative_to(folder.resolve()).as_posix()
    return adopt_bytes(folder, picked.name, read_bytes(picked))


def adopt_bytes(folder: Path, name: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:  # it could not be read again
        raise FileError(tr("{name} is larger than the limit of {mb} MB.", name=name, mb=MAX_FILE_BYTES >> 20))
    picked = Path(name)
    names = (picked.name if number == 1 else f"{picked.stem}-{number}{picked.suffix}" for number in count(1))
    return next(name for name in names if _place(folder / name, data))


def copy_files(names: Iterable[str], source: Path, target: Path) -> None:
    """Copy a project's files along with it. Refuses before it copies any if one would replace another."""
    contents = {}
    for name in names:
        try:
            contents[name] = read_bytes(path_inside(source, name))
        except FileError:
            continue  # the preview already reports it
    place_files(contents, target)


def place_files(contents: Mapping[str, bytes], target: Path) -> None:
    """Refuses before it writes any if one would replace another."""
    for name, data in contents.items():
        if _is_taken(path_inside(target, name), data):
            message = tr(
                "The project reads {name}, and {folder} has a different file of that name. Choose another folder."
            )
            raise FileError(message.format(name=name, folder=target))
    for name, data in contents.items():
        _place(path_inside(target, name), data)


def _is_taken(path: Path, data: bytes) -> bool:
    return path.exists() and not (path.is_file() and path.stat().st_size == len(data) and read_bytes(path) == data)


def _place(path: Path, data: bytes) -> bool:
    if path.is_symlink() or _is_taken(path, data):
        return False
    if not path.exists():
        write_atomically(path, data)
    return True
