"""Imports a file or pasted text. A few lines of another tool's format can stand for gigabytes, so a process does it."""

import logging
import time
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workbench.core.child import Child
from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.core.i18n import tr
from workbench.core.phrases import labelled
from workbench.project.attachments import place_files
from workbench.project.files import parse_project, save_project
from workbench.project.schema import Project

logger = logging.getLogger(__name__)

TIME_LIMIT_SECONDS = 30
MEMORY_LIMIT_BYTES = 2**30


class Server(NamedTuple):
    """Where a request went that no preset is for. It is no part of the project, and holds no secret."""

    address: str
    protocol: str
    key_variable: str
    proxy: str = ""
    ca_file: str = ""


@dataclass(frozen=True, slots=True)
class Imported:
    project: Project
    format: str
    dropped: tuple[str, ...]  # sentences on what was left out or changed
    files: Mapping[str, bytes]  # these must lie beside the project, by their relative paths
    server: Server | None = None


def import_file(path: Path) -> Imported:
    """Blocks. Raises `InputError`."""
    return _imported({"file": str(path)}, path.name)


def import_text(text: str) -> Imported:
    """Blocks. Raises `InputError`."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(tr("The text is larger than the limit of {mb} MB.", mb=MAX_FILE_BYTES >> 20))
    return _imported({"text": text}, tr("The text"))


def save_imported(imported: Imported, path: Path, *, replacing: str | None = None) -> str:
    """Write the project and its files, and return its version. No other file is overwritten.

    A file that is at `path` must be the version `replacing`, as for `save_project`.
    """
    if replacing is None and path.exists():
        raise InputError(tr("{name} already exists.", name=path))
    place_files(imported.files, path.parent)
    return save_project(imported.project, path, replacing=replacing)


def _imported(job: dict[str, str], source: str) -> Imported:
    started, worker = time.monotonic(), Child("workbench.exchange.imports.worker")
    try:
        worker.send({**job, "seconds": TIME_LIMIT_SECONDS, "memory": MEMORY_LIMIT_BYTES})
        reply = worker.receive()
    finally:
        worker.kill()
    if reply is None:
        reply = {"exceeds": "time" if time.monotonic() - started >= TIME_LIMIT_SECONDS else None}
    if "exceeds" in reply:
        raise InputError(labelled(source, _why_it_stopped(reply["exceeds"])))
    if "refusal" in reply:
        raise InputError(reply["refusal"])
    if "fault" in reply:
        logger.error("%s in the import's process\n%s", reply["fault"], reply["place"])
        raise RuntimeError(f"{reply['fault']} in the import's process")
    files = {name: b64decode(data) for name, data in reply["files"].items()}
    project, server = parse_project(reply["project"], source)[0], reply["server"] and Server(*reply["server"])
    return Imported(project, reply["format"], tuple(reply["dropped"]), files, server)


def _why_it_stopped(limit: str | None) -> str:
    match limit:
        case "time":
            return tr("Importing it takes longer than the limit of {n} seconds.", n=TIME_LIMIT_SECONDS)
        case "memory":
            return tr("Importing it takes more than the limit of {mb} MB of memory.", mb=MEMORY_LIMIT_BYTES >> 20)
        case "size":
            return tr("Its project would be larger than the limit of {mb} MB.", mb=MAX_FILE_BYTES >> 20)
    return tr("The process that imports it ended unexpectedly.")
