"""Chooses a model: first a connection, then one of the names that it lists or any typed name."""

import asyncio
from collections.abc import Callable

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from workbench.calls.prices import Price
from workbench.connections.connection import Connection
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr
from workbench.providers.base import ModelInfo
from workbench.providers.catalogue import abilities, retirement_hint
from workbench.ui.connections.dialog import edit_connections
from workbench.ui.connections.price_dialog import edit_price
from workbench.ui.context import Context
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.chooser import Choice, Chooser
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Notice


async def pick_model(context: Context, parent: QWidget, current: str) -> str | None:
    picker = ModelPicker(context, parent.window(), current)
    async with shown(picker) as accepted:
        return picker.chosen() if accepted else None


class _ModelChooser(Chooser):
    def __init__(self, is_usable: Callable[[str], bool]) -> None:
        super().__init__(tr("Model"), tr("Search, or type any model's name"))
        self._is_usable = is_usable

    def matching(self, typed: str) -> list[Choice]:
        found = super().matching(typed)
        is_listed = any(choice.text == typed for choice in found)
        return found if is_listed or not self._is_usable(typed) else [*found, Choice(typed, tr("as typed"))]


class _ConnectionBox(QComboBox):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A choice sends the keyboard on to the models, but an arrow or a letter may be only a step towards one."""
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self.setFocus()


class ModelPicker(QDialog):
    def __init__(self, context: Context, parent: QWidget, current: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Choose a model"))
        self.resize(640, 500)
        self._context, self._current = context, current
        self._tasks, self._listing = Tasks(self), Tasks(self)
        self.connections = named(_ConnectionBox(maxVisibleItems=20), tr("Connection"))
        self.connections.activated.connect(self._list_models)
        self.models = _ModelChooser(self._is_usable)
        self.models.activated.connect(self.accept)
        self.models.field.textEdited.connect(self._follow_typed_connection)
        self.notice, self.retirement = Notice(), Notice()
        self._connection: Connection | None = None
        self._listed: list[ModelInfo] = []
        self.price = button(tr("Set its price…"), lambda: self._tasks.start(self._set_price()))
        self.models.list.currentItemChanged.connect(self._show_retirement)
        manage = button(tr("Connections…"), lambda: self._tasks.start(self._manage()))
        top = row(label(tr("Connection")), self.connections, manage, spacing=10)
        top.setStretch(1, 1)
        buttons = row(
            self.price, STRETCH, button(tr("Cancel"), self.reject), default_button(tr("Use this model"), self)
        )
        self.setLayout(
            column(
                top,
                self.models,
                label(tr("Prices are for a million tokens in and out."), "muted"),
                self.retirement,
                self.notice,
                buttons,
                margins=MARGINS,
                spacing=10,
            )
        )
        self._show_connections(current.partition("/")[0])

    def chosen(self) -> str | None:
        model = self.models.chosen()
        if not model or self._names_its_connection(model):
            return model
        return f"{self.connections.currentText()}/{model}"

    def _is_usable(self, typed: str) -> bool:
        """A server may have models that it does not list. The embedded connection has none."""
        return bool(typed) and (self.connections.currentText() != EMBEDDED_PRESET or self._names_its_connection(typed))

    def _names_its_connection(self, typed: str) -> bool:
        """On a server, `openai/gpt-4o` may well be a model's own name."""
        connection, _, model = typed.partition("/")
        is_known = bool(model) and self.connections.findText(connection) >= 0
        return is_known and self.connections.currentText() == EMBEDDED_PRESET

    def accept(self) -> None:
        if self.chosen():
            super().accept()

    def _show_connections(self, current: str) -> None:
        try:
            names = self._context.services.connections.names()
        except InputError:
            names = []  # listing the models then says why
        self.connections.clear()
        self.connections.addItems(list(dict.fromkeys([*names, current])))
        self.connections.setCurrentText(current)
        self._list_models()

    def _follow_typed_connection(self, typed: str) -> None:
        """Only from the embedded models: on a server, “openai/” may well start a model's name."""
        name, slash, model = typed.partition("/")
        if slash and self.connections.currentText() == EMBEDDED_PRESET and self.connections.findText(name) >= 0:
            self.connections.setCurrentText(name)
            self.models.field.setText(model)
            self._list_models()

    def _list_models(self) -> None:
        self._connection, self._listed = None, []
        self.models.set_choices([])
        self.models.setFocus()
        self.notice.say(tr("Asking for the list of models…"))
        self._listing.restart(self._fetch(self.connections.currentText()))

    async def _fetch(self, name: str) -> None:
        services = self._context.services
        try:
            self._connection = connection = await asyncio.to_thread(services.connections.get, name)
            probe = await services.probe(connection)
        except WorkbenchError as error:
            self.notice.say(
                error.message, "warning", [(tr("Edit connection…"), lambda: self._tasks.start(self._manage()))]
            )
        else:
            self._listed = probe.models
            await self._show_models(connection)
            if connection.is_embedded:
                demo = tr("These are small demo models. For a hosted provider or Ollama, choose another connection.")
                self.notice.say(
                    demo, links=[(tr("Add a server…"), lambda: self._tasks.start(self._manage(is_new=True)))]
                )
            else:
                self.notice.say("" if probe.models else tr("The server lists no models."))

    async def _show_models(self, connection: Connection) -> None:
        def choices() -> list[Choice]:
            return [Choice(model.name, _detail(model, prices.price(connection, model.name))) for model in self._listed]

        prices, chosen = self._context.services.prices, self.models.chosen()
        self.models.set_choices(await asyncio.to_thread(choices))
        self.models.preselect(chosen or self._current.removeprefix(f"{connection.name}/"))

    def _show_retirement(self) -> None:
        model, connection = self.models.chosen(), self._connection
        try:
            hint = retirement_hint(abilities(connection, model), model) if connection and model else None
        except InputError as error:  # the user's own catalogue is damaged
            hint = error.message
        self.retirement.say(hint or "", "warning")
        self.price.setEnabled(bool(connection and model))

    async def _set_price(self) -> None:
        reference, connection = self.chosen(), self._connection
        if reference and connection and await edit_price(self, self._context.services.prices, reference):
            await self._show_models(connection)

    async def _manage(self, *, is_new: bool = False) -> None:
        current = self.connections.currentText()
        name = "" if is_new else None if current == EMBEDDED_PRESET else current
        saved = await edit_connections(self._context, self, name)
        self._show_connections(saved or current)


def _detail(model: ModelInfo, price: Price | None) -> str:
    size = model.context_size
    parts = [model.remark, tr("{n:,} tokens", n=size) if size else "", str(price or tr("price unknown"))]
    return " · ".join(filter(None, parts))
