"""A project file in which git has left conflict markers."""

import os
import re
import subprocess
from pathlib import Path

from workbench.core.encodings import decode
from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.core.programs import installed_program
from workbench.project.encode import is_same
from workbench.project.files import parse_project
from workbench.project.schema import Project, Session

_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)
_SECONDS = 20


def has_markers(path: Path) -> bool:
    try:
        return bool(_MARKER.search(read_bytes(path)))
    except InputError:
        return False


def own_side(path: Path) -> Project:
    """The version that was checked out when git began. Raises `InputError`."""
    return _staged(path, 2)


def other_side(path: Path, known: Project) -> tuple[Project, Project]:
    """The version from which both of git's sides began, and the side that is not `known`. Raises `InputError`."""
    base, *sides = (_staged(path, stage) for stage in (1, 2, 3))
    for own, other in (sides, sides[::-1]):  # a rebase and a stash have them the other way round
        if is_same(*(each.model_copy(update={"session": Session()}) for each in (own, known))):
            return base, other
    raise FileError(tr("Neither side of git's conflict is the version that is open here. Resolve it with git."))


def _staged(path: Path, stage: int) -> Project:
    path, git = path.resolve(), installed_program("git")
    failure = FileError(tr("git did not give the versions of {name} that clash. Resolve it with git.", name=path.name))
    if git is None:
        raise failure
    # A repository's own settings could otherwise start a file monitor, or a program that fetches the blob.
    command = [git, "-c", "core.fsmonitor=false", "cat-file", "blob", f":{stage}:./{path.name}"]
    environment = {**os.environ, "GIT_ALLOW_PROTOCOL": "none"}
    try:
        done = subprocess.run(
            command,
            cwd=path.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.SubprocessError):
        raise failure from None
    return parse_project(decode(done.stdout, path.name)[0], path.name)[0]
