"""The risky things that are done to files, each in one place."""

import errno
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePath

from workbench.core.errors import FileError
from workbench.core.i18n import tr

MAX_FILE_BYTES = 32 * 2**20

_TURN_SECONDS = 2
# Windows cannot replace a file while another program reads it, as a virus scanner does with each new one.
_REPLACING_TRIES = 10 if sys.platform == "win32" else 1
_RETRY_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 60  # a temporary file that is untouched for longer has lost its writer


def read_bytes(path: Path, name: str | None = None, *, most: int = MAX_FILE_BYTES) -> bytes:
    """Read an ordinary file of a sane size. `name` is what an error calls it."""
    name = name or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(tr("{name} is not a file.", name=name))
        if status.st_size <= most:
            with path.open("rb") as file:
                data = file.read(status.st_size + 1)
                if len(data) > status.st_size:  # it is growing, or its size was not true
                    data += file.read(most + 1 - len(data))
            if len(data) <= most:
                return data
        raise FileError(tr("{name} is larger than the limit of {mb} MB.", name=name, mb=most >> 20))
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
        if is_on_another_drive(root, name):
            raise _outside(name)
        path = (root / name.replace("\\", "/")).resolve()
    except (OSError, ValueError, RuntimeError):
        raise FileError(tr("“{name}” is not a usable file name.", name=name)) from None
    if not path.is_relative_to(root):
        raise _outside(name)
    return path


def is_on_another_drive(folder: PurePath, name: str) -> bool:
    """Ask this first: merely looking at //server/share makes Windows send that server the user's login."""
    return (folder / name).drive.casefold() != folder.drive.casefold()


def _outside(name: str) -> FileError:
    return FileError(tr("{name} is outside the project's folder, so it is not read.", name=name))


def write_atomically(
    path: Path, data: bytes | Iterable[bytes], *, last_check: Callable[[], object] | None = None
) -> None:
    """Leave the file wholly old or wholly new, whatever happens. Links and permissions are kept.

    `last_check` may raise to keep the old file. No other write comes between it and the replacing.
    """
    target = Path(os.path.realpath(path))
    stem = f".{target.name[:40]}."
    temporary = target.with_name(f"{stem}{secrets.token_hex(4)}.tmp")
    try:
        mode = _mode_to_keep(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_leftovers(target.parent, stem)
        with temporary.open("xb") as file:
            _try_lock(file.fileno())
            if mode is not None:
                temporary.chmod(mode)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
            with _locking(target.parent, _TURN_SECONDS):  # without its turn, the write still goes ahead
                file.close()  # Windows cannot rename an open file, nor can a folder that it shares
                _replace(temporary, target, last_check)
    except OSError as error:
        raise FileError(tr("{name} was not saved: {cause}.", name=path, cause=error.strerror)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    with suppress(OSError), _opened(target.parent) as folder:
        os.fsync(folder)  # so that the rename survives a power cut, on the systems that can


def _replace(temporary: Path, target: Path, last_check: Callable[[], object] | None) -> None:
    for tries_left in reversed(range(_REPLACING_TRIES)):
        if last_check:
            last_check()
        try:
            temporary.replace(target)
            return
        except PermissionError:
            if not tries_left:
                raise
            time.sleep(_RETRY_SECONDS)


def _mode_to_keep(target: Path) -> int | None:
    if not target.exists():
        return None
    mode = target.stat().st_mode
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):  # a pipe or a device would be replaced, not written to
        raise OSError(errno.EINVAL, tr("it is not an ordinary file"))
    if not mode & 0o222:
        raise PermissionError(errno.EACCES, tr("the file is read-only"))
    if not os.access(target, os.W_OK):
        is_only_the_file = os.access(target.parent, os.W_OK)
        cause = tr("the file is read-only") if is_only_the_file else tr("its folder is read-only")
        raise PermissionError(errno.EACCES, cause)
    return stat.S_IMODE(mode)


def _remove_leftovers(folder: Path, stem: str) -> None:
    """The temporary files of writers that were killed."""
    is_temporary = re.compile(re.escape(stem) + r"[0-9a-f]{8}\.tmp").fullmatch
    with suppress(OSError):
        for name in filter(is_temporary, os.listdir(folder)):  # noqa: PTH208, as a Path for each name is slow
            if _is_abandoned(folder / name):
                (folder / name).unlink()


def _is_abandoned(temporary: Path) -> bool:
    """A writer locks its file before it writes to it, and the folder before it closes it. Without locks, age tells."""
    status = temporary.lstat()
    is_old = time.time() - status.st_mtime > _LONGEST_PAUSE_SECONDS
    if not (stat.S_ISREG(status.st_mode) and (status.st_size or is_old)):
        return False
    with _locking(temporary.parent) as has_folder, _locking(temporary) as has_file:
        return all(is_old if has_lock is None else has_lock for has_lock in (has_folder, has_file))


@contextmanager
def _locking(path: Path, seconds: float = 0) -> Iterator[bool | None]:
    """Waits that long for `_try_lock`. A lock on a folder itself leaves no file behind."""
    deadline, has_lock = time.monotonic() + seconds, None
    with ExitStack() as held:
        with suppress(OSError):
            descriptor = held.enter_context(_opened(path))
            while (has_lock := _try_lock(descriptor)) is False and time.monotonic() < deadline:
                time.sleep(0.002)
        yield has_lock


def _try_lock(descriptor: int) -> bool | None:
    """False if it is held, and None where there are no locks. One ends with its descriptor, and so with its process."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            return True
    return None


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
