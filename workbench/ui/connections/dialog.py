"""The Connections dialog. The keyring and the network are only ever waited for in the background."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from workbench.connections.connection import Connection
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, presets
from workbench.core.errors import InputError, ProviderError, WorkbenchError
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.ui.connections.form import ConnectionForm
from workbench.ui.context import Context
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import scaled
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.dialogs import MARGINS, ask, choose_files, shown
from workbench.ui.widgets.layouts import STRETCH, column, row, scrolling
from workbench.ui.widgets.notice import Notice


async def edit_connections(context: Context, parent: QWidget, name: str | None = None) -> str | None:
    """An unknown `name` starts a new one. Returns the name of the connection that was last saved, if any was."""
    dialog = ConnectionsDialog(context, parent.window(), name)
    async with shown(dialog, dialog.stop):
        return dialog.last_saved


class ConnectionsDialog(QDialog):
    def __init__(self, context: Context, parent: QWidget, name: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Connections"))
        self.resize(840, 640)
        self._context, self._store = context, context.services.connections
        self._tasks, self._testing = Tasks(self), Tasks(self)
        self._busy = asyncio.Lock()  # steps follow one another in the order of the clicks
        self._name: str | None = None  # None while a new connection is being made
        self._is_edited = False
        self.last_saved: str | None = None
        self.list, self.form = named(QListWidget(), tr("Connections")), ConnectionForm()
        self.list.setFixedWidth(scaled(190))
        self.models = named(QListWidget(), tr("Models"))
        self.models.hide()
        self.keyring_notice, self.outcome = Notice(), Notice()
        self.remove = button(tr("Remove"), lambda: self._do(self._remove))
        self.save = button(tr("Save"), lambda: self._do(self._save), "primary")
        self.save.setDefault(True)
        add = button(tr("Add"), lambda: self._do(lambda: self._switch_to(None)))
        test = button(tr("Test and list models"), lambda: self._testing.restart(self._reporting(self._test)))
        self._scroll = scrolling(column(self.form, STRETCH, margins=(0, 0, 6, 0)))
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.models.setFixedHeight(120)
        right = column(self.keyring_notice, self._scroll, self.outcome, self.models, spacing=10)
        right.setStretch(1, 1)
        right.addLayout(row(test, STRETCH, button(tr("Close"), self.reject), self.save))
        left = column(label(tr("Connections"), "title"), self.list, row(add, self.remove), spacing=8)
        layout = row(left, right, margins=MARGINS, spacing=18)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.form.edited.connect(self._note_edit)
        self.form.ca_file_wanted.connect(lambda: self._do(self._choose_ca_file))
        self.list.currentItemChanged.connect(self._follow_list)
        self.form.setEnabled(False)
        self._do(lambda: self._begin(name))
        self._tasks.start(self._explain_keyring())

    async def stop(self) -> None:
        for tasks in (self._tasks, self._testing):
            await tasks.stop()

    def reject(self) -> None:
        if self._is_edited:
            self._do(self._close)
        else:
            super().reject()

    def _do(self, step: Callable[[], Awaitable[object]]) -> None:
        async def in_turn() -> None:
            async with self._busy:
                await self._reporting(step)

        self._tasks.start(in_turn())

    async def _reporting(self, step: Callable[[], Awaitable[object]]) -> None:
        try:
            await step()
        except WorkbenchError as error:
            self.outcome.say(error.message, "danger")
            self._show_list()

    def _note_edit(self) -> None:
        self._is_edited = True

    def _follow_list(self, item: QListWidgetItem | None) -> None:
        name = item.data(Qt.ItemDataRole.UserRole) if item else self._name
        if name != self._name:
            self._do(lambda: self._switch_to(name))

    async def _begin(self, name: str | None) -> None:
        known = self._store.names()
        if name in known or name is None:
            await self._show(name or next(iter(self._store.saved_names()), None))
        else:
            await self._show(None, name)
        first = self.form.address if self.form.shown.lacks_address else self.form.key
        (first if self.form.name.text() else self.form.name).setFocus()

    async def _explain_keyring(self) -> None:
        if problem := await asyncio.to_thread(self._store.vault.problem):
            fallback = tr(
                "Settings go to a file. Keys and headers typed here last until you quit; to keep them, use variables."
            )
            self.keyring_notice.say(sentences(problem, fallback), "warning")

    async def _may_leave(self) -> bool:
        if self._is_edited:
            choices = [tr("Don't save"), tr("Cancel"), tr("Save")]
            choice = await ask(self, tr("Save this connection?"), tr("Its settings were changed."), choices)
            if choice == 2:
                await self._save()
            return choice in (0, 2)
        return True

    async def _close(self) -> None:
        if await self._may_leave():
            super().reject()

    async def _switch_to(self, name: str | None) -> None:
        if await self._may_leave():
            await self._show(name)
            if name is None:
                self.form.name.setFocus()
        self._show_list()

    async def _show(self, name: str | None, new_name: str = "") -> None:
        self._testing.cancel()
        self._name, self._is_edited = name, False
        self.outcome.say("")
        self.models.hide()
        self._show_list()
        connection = self._context.proposed_connections.get(new_name, Connection(name or new_name, CUSTOM_PRESET))
        try:
            connection = await asyncio.to_thread(self._store.get, name) if name else connection
        finally:
            self.form.show_connection(connection, is_new=name is None)
            self.form.setEnabled(True)

    def _show_list(self) -> None:
        try:
            saved, names = self._store.saved_names(), self._store.names()
        except InputError as error:
            return self.outcome.say(error.message, "danger")
        self.list.blockSignals(True)
        self.list.clear()
        for name in filter(lambda name: name != EMBEDDED_PRESET, names):
            remark = tr("saved") if name in saved else tr("key found") if Connection(name, name).sends_key else ""
            item = QListWidgetItem(" · ".join(filter(None, [name, remark])), self.list)
            item.setData(Qt.ItemDataRole.UserRole, name)
            if name == self._name:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        return self.remove.setEnabled(self._name in saved)

    async def _save(self) -> None:
        connection, secrets = self.form.filled()
        if self._name is None and connection.name in self._store.saved_names():
            raise InputError(tr("There is a connection “{name}” already.", name=connection.name))
        problem = await asyncio.to_thread(self._store.save, connection, **secrets)
        self.last_saved = connection.name
        await self._show(connection.name)
        saved = self.form.shown
        in_memory = saved.has_key or saved.has_secret or saved.has_proxy_password or saved.stored_header_names
        in_file = sentences(
            problem or "", tr("Saved; the secrets last until you quit.") if in_memory else tr("Saved to a file.")
        )
        self.outcome.say(in_file if problem else tr("Saved in the system keyring."), "warning" if problem else "plain")
        self._context.connections_changed.emit()

    async def _test(self) -> None:
        connection, secrets = self.form.filled()
        connection.check()
        self.models.hide()
        self.outcome.say(tr("Asking the server…"))
        try:
            probe = await self._context.services.probe(connection, **secrets)
        except ProviderError as error:
            if error.kind == "proxy" or (error.kind == "network" and connection.address.startswith("https")):
                self._show_proxy_and_ca_file()
            raise
        self.outcome.say(probe.summary)
        self.models.clear()
        self.models.addItems([f"{connection.name}/{model.name}" for model in probe.models])
        self.models.setVisible(bool(probe.models))

    def _show_proxy_and_ca_file(self) -> None:
        self.form.unfold()
        # Later, when the form has grown and the error has taken its room.
        QTimer.singleShot(50, self, lambda: self._scroll.ensureWidgetVisible(self.form.ca_file))

    async def _choose_ca_file(self) -> None:
        kinds = tr("Certificates (*.pem *.crt *.cer *.der);;All files (*)")
        for path in await choose_files(self, tr("Choose a CA file"), Path.home(), kinds):
            self.form.set_ca_file(path)

    async def _remove(self) -> None:
        name, choices = self._name or "", [tr("Remove"), tr("Cancel")]
        if (
            await ask(self, tr("Remove “{name}”?", name=name), tr("Its settings and its key are deleted."), choices)
            == 0
        ):
            await asyncio.to_thread(self._store.remove, name)
            await self._show(name if name in presets() else None)
            self._context.connections_changed.emit()
