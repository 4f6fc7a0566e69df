"""The fields of one connection."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from workbench.connections.addresses import origin
from workbench.connections.connection import Connection
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, presets
from workbench.connections.proxies import DIRECT, choose_route, split_setting
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.widgets.controls import button, column, label, named, row


class Filled(NamedTuple):
    """For a secret, None keeps the stored one."""

    connection: Connection
    key: str | None
    proxy_password: str | None


class ConnectionForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._old = Connection("", CUSTOM_PRESET)
        self._forgets_key = False
        self.name = named(QLineEdit(placeholderText=tr("as in NAME/MODEL")), tr("Name"))
        self.preset = named(QComboBox(), tr("Provider"))
        for name, preset in presets().items():
            if name != EMBEDDED_PRESET:
                self.preset.addItem(preset.title, name)
        self.address = named(QLineEdit(), tr("Address"))
        self.as_typed = QCheckBox(tr("Use the address exactly as typed"))
        self.key = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), tr("Key"))
        self.forget = button(tr("Forget"), self._forget_key, name=tr("Forget the stored key"))
        self.key_variable = named(QLineEdit(), tr("Key variable"))
        self.proxy = named(QComboBox(), tr("Proxy"))
        self.proxy.addItems([tr("As the system says"), tr("None"), tr("This one:")])
        self.proxy_address = named(QLineEdit(placeholderText="socks5://user@host:1080"), tr("Proxy address"))
        self.proxy_password = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), tr("Proxy password"))
        self.final_url, self.route = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._form = QFormLayout(self)
        self._form.setHorizontalSpacing(12)
        self._form.setVerticalSpacing(9)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(tr("Name"), self.name)
        self._form.addRow(tr("Provider"), self.preset)
        self._form.addRow(tr("Address"), column(self.address, self.final_url, self.as_typed, spacing=4))
        self._form.addRow(tr("Key"), row(self.key, self.forget))
        self._form.addRow(tr("or its variable"), self.key_variable)
        self._form.addRow(
            tr("Proxy"), column(self.proxy, self.proxy_address, self.proxy_password, self.route, spacing=4)
        )
        for field in self.findChildren(QLineEdit):
            field.textEdited.connect(self._changed)
        for signal in (self.preset.activated, self.proxy.activated, self.as_typed.clicked):
            signal.connect(self._changed)
        self.key.textEdited.connect(self.key_variable.clear)
        self.key_variable.textEdited.connect(self.key.clear)

    def show_connection(self, connection: Connection, *, is_new: bool) -> None:
        self._old, self._forgets_key = connection, False
        self.name.setText(connection.name)
        self.name.setEnabled(is_new)
        self.preset.setCurrentIndex(self.preset.findData(connection.preset))
        self.address.setText(connection.base_url)
        self.as_typed.setChecked(connection.url_as_typed)
        self.key_variable.setText(connection.key_variable)
        self.proxy.setCurrentIndex({"": 0, DIRECT: 1}.get(connection.proxy, 2))
        self.proxy_address.setText("" if connection.proxy == DIRECT else connection.proxy)
        self.key.clear()
        self.proxy_password.clear()
        self._explain()

    def filled(self) -> Filled:
        """Raises `InputError`."""
        proxy, password = split_setting(["", DIRECT, self.proxy_address.text()][self.proxy.currentIndex()])
        if self.proxy.currentIndex() == 2 and not proxy:
            raise InputError(tr("Enter the proxy's address."))
        connection = replace(
            self._old,
            name=self.name.text().strip(),
            preset=self.preset.currentData(),
            base_url=self.address.text().strip(),
            url_as_typed=self.as_typed.isChecked(),
            key_variable=self.key_variable.text().strip(),
            proxy=proxy,
        )
        typed_password = self.proxy_password.text() if self.proxy.currentIndex() == 2 else ""
        return Filled(connection, self.key.text() or ("" if self._forgets_key else None), typed_password or password)

    def _forget_key(self) -> None:
        self._forgets_key = True
        self._changed()

    def _changed(self) -> None:
        self._explain()
        self.edited.emit()

    def _explain(self) -> None:
        """Says where the request would go, by which way, and with which key."""
        vendor = presets()[self.preset.currentData()]
        self.address.setPlaceholderText(vendor.base_url or "http://localhost:8080/v1")
        for field in (self.proxy_address, self.proxy_password):
            field.setVisible(self.proxy.currentIndex() == 2)
        keeps_key = self._old.has_key and not self._forgets_key
        self.forget.setVisible(keeps_key)
        try:
            connection = replace(self.filled().connection, name="unnamed")
            connection.check()
            self.final_url.setText(tr("Requests go to {url}", url=connection.url("chat/completions")))
            self.route.setText(
                tr("Route: {route}", route=choose_route(connection.address, connection.proxy).description)
            )
        except InputError as error:
            self.final_url.setText(error.message)
            self.route.clear()
            connection = Connection("unnamed", CUSTOM_PRESET)
        moved = keeps_key and connection.address and origin(connection.address) != origin(self._old.address)
        stored = tr("enter it again for the new address") if moved else tr("set; type to replace it")
        self.key.setPlaceholderText(stored if keeps_key else replace(connection, has_key=False).key_status)
        self.key_variable.setPlaceholderText(
            ", ".join(connection.key_variables) or tr("name of an environment variable")
        )
        keeps_password = self._old.has_proxy_password and connection.proxy == self._old.proxy
        self.proxy_password.setPlaceholderText(
            tr("password set; type to replace it") if keeps_password else tr("password, if it needs one")
        )
