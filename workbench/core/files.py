"""The risky things that are done to files, each in one place."""

import errno
import os
import secrets
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench.core.errors import FileError
from workbench.core.i18n import tr

MAX_FILE_BYTES = 32 * 2**20


def read_bytes(path: Path, name: str | None = None, *, most: int = MAX_FILE_BYTES) -> bytes:
    """Read an ordinary file of a sane size. `name` is what an error calls it."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(tr("{name} is not a file.", name=name))
        if status.st_size > most:
            raise FileError(tr("{name} is larger than the limit of {mb} MB.", name=name, mb=most >> 20))
        return path.read_bytes()
    except FileNotFoundError:
        raise FileError(tr("{name} does not exist.", name=name)) from None
    except OSError as error:
        raise FileError(tr("{name} cannot be read: {cause}.", name=name, cause=error.strerror)) from error


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does, without reading it. None if it is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def path_inside(folder: Path, name: str) -> Path:
    """The file that a project calls `name`, which must lie in the project's folder once links are followed."""
    try:
        root = folder.resolve()
        path = (root / name.replace("\\", "/")).resolve()
    except (OSError, ValueError, RuntimeError):
        raise FileError(tr("“{name}” is not a usable file name.", name=name)) from None
    if not path.is_relative_to(root):
        raise FileError(tr("{name} is outside the project's folder, so it is not read.", name=name))
    return path


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Leave the file wholly old or wholly new, whatever happens. Links and permissions are kept."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, tr("the file is read-only"))
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            if mode is not None:
                temporary.chmod(mode)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise FileError(tr("{name} was not saved: {cause}.", name=path, cause=error.strerror)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
