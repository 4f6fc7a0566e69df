"""Tells what has happened to a project's file, and offers the ways out of a conflict."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from workbench.core.i18n import tr
from workbench.ui.projects.storage import Storage
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.notice import Link, Notice


class ConflictNotice(Notice):
    """It stays for as long as the conflict. What passes is told in `passing`."""

    both_versions_wanted = Signal()

    def __init__(self, storage: Storage, passing: Notice) -> None:
        super().__init__()
        self._storage, self._passing, self.tasks = storage, passing, Tasks(self)
        self._news = ""  # which the next edit outdates
        storage.changed.connect(self._show_conflict)
        storage.reloaded.connect(self._tell_of_reload)
        storage.merged.connect(self._tell_of_merge)
        storage.draft_failed.connect(self._warn_once)
        storage.document.changed.connect(self._drop_news)

    async def merge(self) -> bool:
        from workbench.ui.projects.merge_dialog import merge_with_disk

        return await merge_with_disk(self, self._storage)

    def _start_merge(self) -> None:
        if self.tasks.is_idle:
            self.tasks.start(self.merge())

    def _show_conflict(self) -> None:
        storage, conflict = self._storage, self._storage.conflict
        links: list[Link] = [(tr("Merge…"), self._start_merge)] if storage.can_merge else []
        if conflict and conflict.loaded:
            links.append((tr("Open both"), self.both_versions_wanted.emit))
            links.append((tr("Use the disk's"), storage.take_disk_version))
        if conflict and conflict.version:
            links.append((tr("Keep mine"), storage.keep_own_version))
        if conflict:
            self._drop_news()
        self.say(conflict.message if conflict else "", "warning", links)

    def _tell_of_reload(self, warnings: Sequence[str]) -> None:
        if warnings:
            self._passing.announce("\n".join(warnings), "warning")
        else:
            self._tell(tr("The file changed on disk, and this is its new version. Undo brings back the one before."))

    def _tell_of_merge(self) -> None:
        self._tell(tr("Merged. Save to write the result to the file."))

    def _tell(self, news: str) -> None:
        self._news = news
        self._passing.announce(news)

    def _drop_news(self) -> None:
        if self._news and self._passing.text() == self._news:
            self._passing.say("")

    def _warn_once(self, text: str) -> None:
        self._storage.draft_failed.disconnect(self._warn_once)
        self._passing.announce(text, "warning")
