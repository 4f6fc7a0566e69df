"""Makes and saves an export, off the window's thread."""

import asyncio
import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.calls.compose import Composition
from workbench.calls.prepare import Call
from workbench.connections.connection import Connection
from workbench.core.errors import FileError
from workbench.core.i18n import tr, trn
from workbench.evaluation.job import Bench
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import export
from workbench.exchange.exports.result import Export, save, stale_files
from workbench.ui.projects.document import Document
from workbench.ui.widgets.dialogs import ask

_MOST_NAMED = 12


class _UnwantedError(Exception):
    """Ends the thread of an export that nobody waits for."""


async def make_export(format_name: str, order: Order, bench: Bench) -> Export:
    """Raises `InputError`. Once cancelled, an export of many cases stops at the next one."""
    unwanted = threading.Event()

    def prepare(composition: Composition, connection: Connection) -> Call:
        if unwanted.is_set():
            raise _UnwantedError
        return bench.prepare(composition, connection)

    try:
        return await asyncio.to_thread(export, format_name, order, replace(bench, prepare=prepare))
    finally:
        unwanted.set()


def refuse_open_projects(paths: Iterable[Path], documents: Iterable[Document]) -> None:
    projects = {document.path.resolve() for document in documents if document.path}
    for path in (path for path in paths if path.resolve() in projects):
        raise FileError(tr("{name} is an open project. Choose another name for the export.", name=path.name))


async def save_export(parent: QWidget, made: Export, path: Path, document: Document) -> bool:
    """The user has agreed to replace `path`, but not yet the files beside it. Raises `InputError`."""
    differing = await asyncio.to_thread(stale_files, made, path)
    if taken := [each.relative_to(path.parent).as_posix() for each in differing if each != path and each.exists()]:
        title = trn("Replace {n} file beside the export?", "Replace {n} files beside the export?", len(taken))
        names = "\n".join([*taken[:_MOST_NAMED], *["…"] * (len(taken) > _MOST_NAMED)])
        if await ask(parent, title, names, [tr("Replace"), tr("Cancel")]) != 0:
            return False
    await asyncio.to_thread(save, made, path, document.stored, document.path and document.path.resolve())
    return True
