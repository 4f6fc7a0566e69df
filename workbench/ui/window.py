"""The main window."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.app.services import Services
from workbench.core.i18n import tr
from workbench.core.language import saved_choice
from workbench.core.resources import resource_path
from workbench.ui.actions import Commands
from workbench.ui.author.view import AuthorView
from workbench.ui.context import Context
from workbench.ui.drops import take_drop
from workbench.ui.header import Header
from workbench.ui.menus import menus
from workbench.ui.projects.commands import FileCommands
from workbench.ui.projects.workspace import Workspace
from workbench.ui.status_bar import StatusLine
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import theme
from workbench.ui.widgets.controls import add_item, literal
from workbench.ui.widgets.focus import FocusRings, step_control
from workbench.ui.widgets.layouts import column, holding
from workbench.ui.widgets.overflow import Overflow, lacking_room

if TYPE_CHECKING:
    from workbench.ui.desk.view import DeskView
    from workbench.ui.exchange.importing import Importer
    from workbench.ui.test.view import TestView

_USUAL_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self, services: Services, paths: list[Path]) -> None:
        context = Context(services)
        look = theme()
        look.set_text_size(context.preferences.text_size)  # before any widget takes the fonts
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(resource_path("icons", "workbench.svg"))))
        self.context, self.tasks = context, Tasks(self)
        self.closed = asyncio.Event()
        self.reopen_in: str | None = None  # the language of the window that follows this one
        self.language_choice = saved_choice(services.folders)
        self._is_closing, self._shutting_down = False, asyncio.Lock()
        self.workspace = Workspace(context, self)
        self.files = FileCommands(self, self.workspace, context.preferences)
        self.commands = Commands(self, menus(self))
        self._build()
        if not self.restoreGeometry(context.preferences.state("geometry")):
            room = self.screen().availableSize() * 0.92  # the frame needs some too
            self.resize(room.boundedTo(_USUAL_SIZE))
            if room.boundedTo(_USUAL_SIZE) != _USUAL_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.workspace.changed.connect(self._show_status)
        self.workspace.told.connect(self.status.tell)
        context.import_wanted.connect(self._import_text)
        self.workspace.tabs.tabCloseRequested.connect(self._close_tab)
        self.tasks.start(self.files.report(self.files.start_with(paths)))
        look.choose(self.theme_choice)  # last, or each widget would be styled anew as it gets its parent

    @property
    def author(self) -> AuthorView:
        return self.workspace.current.author

    @property
    def test(self) -> "TestView":
        return self.workspace.current.test_view()

    @property
    def desk(self) -> "DeskView":
        return self.workspace.current.desk_view()

    @property
    def importer(self) -> "Importer":
        from workbench.ui.exchange.importing import Importer

        return Importer(self)

    @property
    def theme_choice(self) -> str:
        return self.context.preferences.theme

    def choose_theme(self, choice: str) -> None:
        self.context.preferences.set("theme", choice)
        theme().choose(choice)

    def choose_text_size(self, percent: int) -> None:
        self.context.preferences.set("text_size", str(percent))
        theme().set_text_size(percent)
        self.status.tell(tr("Text size: {percent}%", percent=percent))

    def fill_recent_menu(self, menu: QMenu) -> None:
        menu.clear()
        recent = self.context.preferences.paths("recent")
        for path in recent:
            add_item(menu, str(path), partial(self._open, [path]))
        add_item(menu, tr("Clear the list"), partial(self.context.preferences.set, "recent", []), enabled=bool(recent))

    async def ask_and_close(self, *, reopen_in: str | None = None) -> None:
        self._is_closing = True
        try:
            for page in list(self.workspace.pages):
                if not await self.files.may_close(page):
                    return
            self.reopen_in = reopen_in
            await self.shut_down(keep_drafts=False)
        finally:
            self._is_closing = False

    async def shut_down(self, *, keep_drafts: bool) -> None:
        """Closes without asking."""
        async with self._shutting_down:  # Ctrl+C may come twice
            if self.closed.is_set():
                return
            self.context.preferences.set("geometry", self.saveGeometry())
            self.workspace.remember_open()
            self.hide()
            self.workspace.changed.disconnect(self._show_status)
            for page in list(self.workspace.pages):
                await self.workspace.close(page, keep_draft=keep_drafts)
            await self.status.shut_down()
            self.closed.set()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.closed.is_set())
        if not self.closed.is_set() and not self._is_closing:
            self._is_closing = True
            self.tasks.start(self.ask_and_close())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.context.connections_changed.emit()  # a terminal may have added one, or the keyring been unlocked
        super().changeEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        focused = self.focusWidget()
        is_leaving = focused is not None and not focused.isVisible()  # Qt also asks when the focused widget is hidden
        return super().focusNextPrevChild(forward) if is_leaving else step_control(self, forward=forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.tasks.start(take_drop(self, paths))

    def _build(self) -> None:
        self.header = Header(self)
        content = holding(column(self.header, self.workspace.stack, spacing=0))
        self.setCentralWidget(Overflow(content, partial(lacking_room, content)))
        FocusRings(self)
        self.status = StatusLine(self.context.services.history, self.commands.actions["problem"].trigger)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)

    def _show_status(self) -> None:
        page = self.workspace.current
        document = page.document
        self.setWindowTitle(f"{document.title} – Prompt Workbench")
        self.status.show_page(page)
        self.header.show_page(page)
        self.commands.refresh()
        history, actions = document.undo_stack, self.commands.actions
        actions["undo"].setText(literal(tr("Undo {edit}", edit=history.undoText().lower()).strip()))
        actions["redo"].setText(literal(tr("Redo {edit}", edit=history.redoText().lower()).strip()))

    def _open(self, paths: list[Path]) -> None:
        self.tasks.start(self.files.open(paths))

    def _import_text(self, text: str) -> None:
        self.tasks.start(self.importer.paste(text))

    def _close_tab(self, index: int) -> None:
        self.tasks.start(self.files.close(self.workspace.pages[index]))
