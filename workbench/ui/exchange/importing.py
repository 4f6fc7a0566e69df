"""The ways into an import. Each ends in a new project that has no file yet."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.exchange.imports.reading import Imported, import_file
from workbench.ui.exchange.connecting import proposed_connection, through
from workbench.ui.exchange.import_notes import announce, show_import_notes
from workbench.ui.exchange.import_words import discreetly, format_title
from workbench.ui.exchange.paste_dialog import PasteDialog
from workbench.ui.widgets.dialogs import ask, choose_files, shown, tell

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_PATTERNS = "*.prompty *.prompt *.yaml *.yml *.json *.jsonl *.txt *.md *.sh *Modelfile* *.modelfile"


class Importer:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    async def choose(self) -> None:
        kinds = tr("Prompts") + f" ({_PATTERNS});;" + tr("All files (*)")
        folders = [each for each in self._window.context.preferences.paths("import_folder") if each.is_dir()]
        folder = folders[0] if folders else self._window.files.usual_folder()
        if paths := await choose_files(self._window, tr("Import"), folder, kinds, several=True):
            self._window.context.preferences.set("import_folder", [paths[0].parent])
            await self.import_files(paths)

    async def import_files(self, paths: Iterable[Path]) -> None:
        """A project among them is opened."""
        failures = []
        for path in paths:
            try:
                self._open(await self._read(path), path.name)
            except InputError as error:
                if await asyncio.to_thread(_has_layers, path):
                    await self._window.files.open([path])
                else:
                    failures.append(error.message)
        if failures:
            await tell(self._window, tr("The file was not imported"), "\n\n".join(failures))

    async def paste(self, text: str = "") -> None:
        """A given text is imported at once, unless there is something wrong with it."""
        dialog = PasteDialog(self._window, lambda imported: self._open(imported, tr("the pasted text")))
        if text:
            dialog.box.take(text)
            dialog.accept()
        async with shown(dialog, dialog.tasks.stop):
            pass

    async def show_notes(self) -> None:
        await show_import_notes(self._window, self._window.workspace.current)

    async def import_if_a_prompt(self, path: Path) -> bool:
        """Any text could be imported, so plain text does not count."""
        with suppress(InputError):
            if (imported := await self._read(path)).format != "text":
                self._open(imported, path.name)
                return True
        return False

    async def import_instead(self, path: Path, failure: str, *, asking: bool) -> str:
        """For a file that did not open as a project. Returns what is left to say about it."""
        is_project = await asyncio.to_thread(_has_layers, path)
        if is_project is None:
            return failure
        try:
            imported = await self._read(path)
            if is_project and imported.format == "text":
                return failure
            if not asking or await self._agrees(path, imported):
                self._open(imported, path.name)
        except InputError as error:
            if is_project or error.message == failure:
                return failure
            return tr("It is not a project, and could not be imported either. {cause}", cause=error.message)
        return ""

    async def _agrees(self, path: Path, imported: Imported) -> bool:
        text = tr(
            "It is not a project, but {format}. Importing makes a new project of it, and leaves the file as it is.",
            format=format_title(imported),
        )
        return await ask(self._window, tr("Import {name}?", name=path.name), text, [tr("Cancel"), tr("Import")]) == 1

    async def _read(self, path: Path) -> Imported:
        self._window.status.tell(tr("Reading {name}…", name=path.name))
        try:
            return await asyncio.to_thread(discreetly, partial(import_file, path))
        finally:
            self._window.status.tell("")

    def _open(self, imported: Imported, source: str) -> None:
        window, proposed = self._window, imported.server and proposed_connection(imported.server)
        imported = through(imported, proposed.name) if proposed else imported
        page = window.workspace.open_unsaved(imported.project, imported.files)
        announce(page, imported, source, window.commands.actions["import_notes"].trigger)
        if proposed:
            window.context.proposed_connections[proposed.name] = proposed
        window.commands.refresh()


def _has_layers(path: Path) -> bool | None:
    """Also true of a project that is too damaged to parse. None if the file cannot be read."""
    try:
        return b'"layers"' in read_bytes(path).replace(b"\0", b"")  # which covers UTF-16
    except FileError:
        return None
