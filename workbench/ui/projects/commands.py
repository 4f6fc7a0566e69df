"""The commands of the File menu. Each reads from top to bottom: ask, work, report."""

import asyncio
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.gallery import first_example
from workbench.project.unmerged import has_markers, own_side
from workbench.ui.preferences import Preferences
from workbench.ui.projects.page import ProjectPage
from workbench.ui.projects.workspace import Workspace
from workbench.ui.widgets.controls import label, named
from workbench.ui.widgets.dialogs import ask, choose_files, choose_new_file, form_dialog, shown, tell
from workbench.ui.widgets.text_edit import TextEdit

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow


class FileCommands:
    def __init__(self, window: "MainWindow", workspace: Workspace, preferences: Preferences) -> None:
        self._window, self._workspace, self._preferences = window, workspace, preferences

    def start_with(self, paths: list[Path]) -> dict[Path, str]:
        """Opens drafts, then the given projects or else those of last time. Returns why any did not open."""
        unreadable = self._workspace.restore_drafts()
        restored = list(self._workspace.pages)
        failures = self._open_each(paths or [path for path in self._preferences.paths("open") if path.exists()])
        if restored and not paths:
            self._workspace.select(restored[-1])
        if not self._workspace.pages:
            self._workspace.open_example(first_example())
        if unreadable:
            self._workspace.current.warn(unreadable)
        return failures

    async def report(self, failures: dict[Path, str], *, asking: bool = True) -> None:
        """Another tool's prompt is imported instead, after `asking`."""
        importer = self._window.importer
        causes = [
            await self._merge_instead(path, cause)
            if path.suffix == ".json" and has_markers(path)  # a prompt in plain text may be about such marks
            else await importer.import_instead(path, cause, asking=asking)
            for path, cause in failures.items()
        ]
        if text := "\n\n".join(filter(None, causes)):
            await tell(self._window, tr("The project was not opened, and its file is untouched"), text)

    async def open(self, paths: Iterable[Path] = (), *, asking: bool = True) -> None:
        paths = paths or await choose_files(self._window, tr("Open"), self.usual_folder(), _kinds(), several=True)
        await self.report(self._open_each(paths), asking=asking)

    async def open_example(self) -> None:
        from workbench.ui.projects.gallery import GalleryDialog

        dialog = GalleryDialog(self._window)
        async with shown(dialog) as accepted:
            if accepted:
                self._workspace.open_example(dialog.chosen())

    async def save(self, page: ProjectPage) -> bool:
        if self._is_gone(page):
            return False
        storage = page.storage
        if storage.path is None:
            return await self.save_as(page)
        storage.check_file()
        if storage.conflict and storage.conflict.version is not None:
            choices = [tr("Replace the file"), tr("Save as…"), tr("Cancel"), *[tr("Merge…")] * storage.can_merge]
            choice = await ask(self._window, tr("Another version is on disk"), storage.conflict.message, choices)
            if choice == 3:
                return await page.conflict_notice.merge() and await self.save(page)
            if choice != 0:
                return choice == 1 and await self.save_as(page)
            storage.keep_own_version()
        return await self._write(page, None)

    async def save_as(self, page: ProjectPage) -> bool:
        if self._is_gone(page):
            return False
        suggestion = page.storage.path or self.usual_folder() / f"{page.document.file_stem}.json"
        path = await choose_new_file(self._window, tr("Save as"), suggestion, _kinds())
        if path and self._workspace.page_of(path) not in (None, page):
            await tell(
                self._window, tr("The project was not saved"), tr("{name} is open in another tab.", name=path.name)
            )
            return False
        return path is not None and await self._write(page, path)

    async def close(self, page: ProjectPage) -> None:
        if QApplication.activeModalWidget():
            return  # the second click of two came before the dialog could block it
        if await self.may_close(page) and not self._is_gone(page):
            if len(self._workspace.pages) == 1:
                self._workspace.new()
            await self._workspace.close(page)
            self._workspace.remember_open()

    async def may_close(self, page: ProjectPage) -> bool:
        if self._is_gone(page):
            return True
        document = page.document
        # Trying an example out is not work that needs saving.
        has_answers = document.is_modified or (page.author.answers.is_running and document.project.save_session)
        has_rounds = document.has_new_rounds or bool(page.desk and page.desk.work.turn)
        unsavable = "\n".join(filter(None, [_invalid_fields_warning(page), *_desk_warnings(page)]))
        if not (document.is_edited or unsavable or has_rounds or (has_answers and page.storage.path)):
            return True
        self._workspace.select(page)
        conflict = page.storage.conflict
        lost = (
            tr("It has unsaved edits.")
            if document.is_edited
            else conflict.message
            if conflict
            else tr("Its desk has new rounds.")
            if has_rounds
            else tr("It has new answers.")
            if has_answers
            else ""
        )
        text = f"{lost}\n{unsavable}".strip()
        choices = [tr("Don't save"), tr("Cancel"), tr("Save")]
        choice = await ask(self._window, tr("Save “{name}”?", name=document.title), text, choices)
        if self._is_gone(page):
            return True
        if choice == 2:
            page.author.stop()  # so that a partial answer is saved too
            if page.desk:
                await page.desk.come_to_rest()
        return choice == 0 or (choice == 2 and await self.save(page))

    async def edit_details(self, page: ProjectPage) -> None:
        project = page.document.project
        name, description = named(QLineEdit(project.name), tr("Name")), TextEdit(tr("Description"))
        description.setProperty("role", "field")
        description.set_text(project.description)
        session = QCheckBox(tr("Save the latest answers and the desk in the project file"))
        session.setChecked(project.save_session)
        fields = (label(tr("Name"), "muted"), name, label(tr("Description"), "muted"), description, session)
        async with shown(form_dialog(self._window, tr("Project details"), tr("OK"), *fields)) as accepted:
            details = {"name": name.text(), "description": description.text(), "save_session": session.isChecked()}
        if accepted and any(getattr(project, field) != value for field, value in details.items()):
            page.document.edit(tr("Change project details"), edits.update(page.document.project, **details))

    def usual_folder(self) -> Path:
        recent = self._preferences.paths("recent")
        return recent[0].parent if recent and recent[0].parent.is_dir() else Path.home()

    def _is_gone(self, page: ProjectPage) -> bool:
        """Another command may have closed it while this one waited."""
        return page not in self._workspace.pages

    async def _merge_instead(self, path: Path, cause: str) -> str:
        """Returns why that failed, if it did. git is run only on request."""
        title = tr("git could not merge {name}, and left conflict markers in it.", name=path.name)
        if await ask(self._window, title, cause, [tr("Cancel"), tr("Merge…")]) == 1:
            try:
                page = self._workspace.open_unmerged(path, await asyncio.to_thread(own_side, path))
            except InputError as error:
                return error.message
            await page.conflict_notice.merge()
        return ""

    async def _write(self, page: ProjectPage, path: Path | None) -> bool:
        if self._is_gone(page):
            return False
        try:
            page.storage.save_as(path) if path else page.storage.save()
        except InputError as error:
            choice = await ask(self._window, tr("The project was not saved"), error.message, [tr("Save as…"), tr("OK")])
            return choice == 0 and await self.save_as(page)
        page.warn([_invalid_fields_warning(page)])
        if path:
            self._preferences.note_recent(path)
            self._workspace.remember_open()
        return True

    def _open_each(self, paths: Iterable[Path]) -> dict[Path, str]:
        failures = {}
        for path in paths:
            try:
                self._workspace.open(path)
                self._workspace.remember_open()
            except InputError as error:
                failures[path] = error.message
            except Exception as error:  # one that is reopened at each start must not keep the window shut
                sys.excepthook(type(error), error, error.__traceback__)
        return failures


def _invalid_fields_warning(page: ProjectPage) -> str:
    lines = [obstacle.text for obstacle in page.author.invalid_fields()]
    return (
        "\n".join([tr("Text that is not valid cannot be saved; its field's last valid value is."), *lines])
        if lines
        else ""
    )


def _desk_warnings(page: ProjectPage) -> Iterator[str]:
    """About what even saving would not keep."""
    if page.desk and page.desk.composer.field.text().strip():
        yield tr("The purpose that you typed in the Desk view has not been sent, and is not saved.")
    if page.document.session.desk.rounds and not page.document.project.save_session:
        yield tr("The desk's rounds are not saved, as File > Project details leaves the answers out.")


def _kinds() -> str:
    return tr("Projects (*.json);;All files (*)")
