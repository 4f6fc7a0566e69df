"""A finished export, and its files on the disk."""

import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes, write_atomically
from workbench.core.i18n import tr
from workbench.project.named_files import named_files
from workbench.project.schema import Project

_OUR_MARK = b"Written by `workbench export`"


@dataclass(frozen=True, slots=True)
class Export:
    text: str
    beside: Mapping[str, bytes] = field(default_factory=dict)  # further files, which are named after the export
    dropped: tuple[str, ...] = ()  # the registry takes them from the outline
    test: str | None = None  # among those beside it

    def files(self, path: Path) -> dict[Path, bytes]:
        for name in self.beside:
            path_inside(path.parent, name)
        return {path: self.text.encode(errors="backslashreplace")} | {
            path.parent / name: data for name, data in self.beside.items()
        }


def save(export: Export, path: Path, project: Project, project_path: Path | None) -> list[Path]:
    """Never over the project, or over a file that it reads."""
    files = export.files(path)
    if project_path:
        folder = project_path.parent
        own = {project_path.resolve(), *((folder / name).resolve() for name in named_files(project, folder))}
        for target in (target for target in files if target.resolve() in own):
            raise FileError(tr("{name} is part of the project. Choose another name for the export.", name=target))
    for target, data in files.items():
        write_atomically(target, data)
    if export.text.startswith("#!"):
        with suppress(OSError):  # not every file system has the bit
            path.chmod(path.stat().st_mode | stat.S_IXUSR)
    return list(files)


def refuse_foreign_test(export: Export, path: Path) -> None:
    """The user did not choose the test's name, and may well have a test of that name."""
    if export.test and (test := path.parent / export.test).is_file() and _OUR_MARK not in read_bytes(test):
        raise FileError(tr("{name} was not written by an export. Move it, or choose another name.", name=test))


def stale_files(export: Export, path: Path) -> list[Path]:
    """git may have changed the line ends of a text on checkout."""
    return [
        target
        for target, data in export.files(path).items()
        if not target.is_file()
        or read_bytes(target, most=max(2 * len(data), target.stat().st_size)).replace(b"\r\n", b"\n")
        != data.replace(b"\r\n", b"\n")
    ]
