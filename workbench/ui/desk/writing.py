"""Writes the desk's files back to the user's own."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.agent.desk_files import known_path, write_files
from workbench.core.diff import count_changed
from workbench.core.errors import FileError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import excerpt, sentences
from workbench.project.desk import Desk, Files
from workbench.ui.desk.work import Work
from workbench.ui.projects.document import Document
from workbench.ui.widgets.dialogs import ask, choose_new_file

if TYPE_CHECKING:
    from workbench.ui.desk.view import DeskView


async def write_desk(view: "DeskView", document: Document, *, elsewhere: bool = False) -> None:
    """It names every file first, as the names may be a model's or a stranger's."""
    work, desk = view.work, view.work.desk
    files, targets, asked = work.files_at(desk.head), {}, set()
    touched = {name for each in desk.rounds for name in each.changes}
    for name in (name for name in files if name in touched or name not in desk.origins):
        path = known_path(desk, name, document.folder, work.picked)
        if path is None or elsewhere:
            suggestion = path.with_stem(f"{path.stem}-desk") if path else document.picking_folder / Path(name).name
            title = tr("Write {name}", name=name)
            path = await choose_new_file(view, title, suggestion, "", may_replace=name in desk.origins)
            asked.add(name)
        if path is None:
            return
        targets[name] = path
    if not targets:
        view.say(tr("No file has changed."))
    elif asked == targets.keys() or await _confirm(view, work, files, targets):
        # A thread cannot be stopped, and without its outcome the next write would take these files for newer ones.
        await asyncio.shield(view.start(partial(_store, view, document, desk, files, targets)))


async def _confirm(view: "DeskView", work: Work, files: Files, targets: dict[str, Path]) -> bool:
    """It names the round, as another one may be on show."""
    before = work.desk.original if work.written is None else work.written
    counts = await asyncio.to_thread(lambda: [count_changed(before.get(name, ""), files[name]) for name in targets])
    lines = [f"{path}   +{added} −{removed}" for path, (added, removed) in zip(targets.values(), counts, strict=True)]
    if line := work.line:
        purpose = excerpt(line[-1].purpose, 80)
        lines = [tr("As the desk is after round {n}, “{purpose}”:", n=len(line), purpose=purpose), "", *lines]
    title = trn("Write {n} file?", "Write {n} files?", len(targets))
    return await ask(view, title, "\n".join(lines), [tr("Cancel"), tr("Write")]) == 1


async def _store(view: "DeskView", document: Document, desk: Desk, files: Files, targets: dict[str, Path]) -> None:
    work = view.work
    try:
        written = await asyncio.to_thread(write_files, desk, files, targets, document.folder)
    except FileError as error:
        elsewhere = partial(view.begin, partial(write_desk, view, document, elsewhere=True))
        view.say(error.message, "danger", [(tr("Write to another file…"), elsewhere)])
        return
    work.picked |= targets
    work.written = files
    work.change(origins=written.origins)
    kept = [
        tr("{name} is gone from the desk, but its file was not deleted.", name=name)
        for name in desk.original.keys() - files.keys()
    ]
    view.say(sentences(*(tr("{name} is saved.", name=path) for path in targets.values()), *kept))
