"""The fields of one connection."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from workbench.connections.addresses import origin, split_address, with_scheme
from workbench.connections.certificates import absolute_path
from workbench.connections.connection import DEFAULT_CONCURRENCY, Connection
from workbench.connections.headers import format_headers
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, presets
from workbench.connections.protocols import chat_url, protocol_names
from workbench.connections.proxies import DIRECT, Proxy, choose_route, parse_proxy, split_setting
from workbench.core.errors import InputError
from workbench.core.i18n import tr, tr_shipped
from workbench.ui.connections.header_rows import HeaderRows
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.layouts import STRETCH, column, holding, row


class Filled(NamedTuple):
    connection: Connection
    secrets: dict[str, str | None]  # keywords of `ConnectionStore.save` and `access`; None keeps the stored one


class ConnectionForm(QWidget):
    edited = Signal()
    ca_file_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.shown = Connection("", CUSTOM_PRESET)
        self._forgets_key = False
        self.name = named(QLineEdit(), tr("Name"))
        self.preset = named(QComboBox(), tr("Provider"))
        for name, preset in presets().items():
            if name != EMBEDDED_PRESET:
                self.preset.addItem(tr_shipped(preset.title), name)
        self.protocol = named(QComboBox(), tr("Protocol"))
        for name in ("", *protocol_names()):
            self.protocol.addItem(name, name)
        self.address = named(QLineEdit(), tr("Address"))
        self.as_typed = QCheckBox(tr("Use the address exactly as typed"))
        self.key = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), tr("Key"))
        self.forget = button(tr("Forget"), self._forget_key, name=tr("Forget the stored key"))
        self.key_variable = named(QLineEdit(), tr("Key variable"))
        self.secret = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), tr("Secret key"))
        self.secret_variable = named(QLineEdit(), tr("Secret key variable"))
        self.more = button("", self._unfold, "heading", name=tr("Limits, proxy, headers and certificates"))
        self.more.setCheckable(True)
        self.more.setAutoDefault(False)
        self.concurrency = named(QLineEdit(placeholderText=str(DEFAULT_CONCURRENCY)), tr("Calls at once"))
        self.rate = named(QLineEdit(placeholderText=tr("no limit")), tr("Requests per minute"))
        self.proxy = named(QComboBox(), tr("Proxy"))
        self.proxy.addItems([tr("As the system says"), tr("None"), tr("This one:")])
        example = tr("http://host:3128 or socks5://host:1080")
        self.proxy_address = named(QLineEdit(placeholderText=example), tr("Proxy address"))
        self.proxy_user = named(QLineEdit(placeholderText=tr("user, if it needs one")), tr("Proxy user"))
        self.proxy_password = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), tr("Proxy password"))
        self.final_url, self.route = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.headers = HeaderRows()
        self.ca_file = named(QLineEdit(placeholderText=tr("trusted besides the system's")), tr("CA file"))
        self._form = QFormLayout(self)
        self._lay_out()
        for field in self.findChildren(QLineEdit):
            field.textEdited.connect(self._changed)
        for chooser in (self.preset, self.protocol, self.proxy):
            chooser.activated.connect(self._changed)
        self.as_typed.clicked.connect(self._changed)
        self.headers.edited.connect(self._changed)
        for typed, variable in ((self.key, self.key_variable), (self.secret, self.secret_variable)):
            typed.textEdited.connect(variable.clear)
            variable.textEdited.connect(typed.clear)
        self._unfold()

    def _lay_out(self) -> None:
        form = self._form
        form.setHorizontalSpacing(12)
        form.setVerticalSpacing(9)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(tr("Name"), self.name)
        form.addRow(tr("Provider"), self.preset)
        form.addRow(tr("Protocol"), self.protocol)
        form.addRow(tr("Address"), column(self.address, self.final_url, self.as_typed, spacing=4))
        form.addRow(tr("Key"), row(self.key, self.forget))
        form.addRow(tr("or its variable"), self.key_variable)
        form.addRow(tr("Secret key"), self.secret)
        form.addRow(tr("or its variable"), self.secret_variable)
        form.addRow(row(self.more, STRETCH))
        self._first_folded = form.rowCount()
        form.addRow(tr("Calls at once"), row(self.concurrency, label(tr("Requests per minute")), self.rate, spacing=12))
        self._own_proxy = holding(column(self.proxy_address, row(self.proxy_user, self.proxy_password), spacing=4))
        form.addRow(tr("Proxy"), holding(column(self.proxy, self._own_proxy, self.route, spacing=4)))
        form.addRow(tr("Headers"), self.headers)
        browse = button(tr("Choose…"), self.ca_file_wanted.emit, name=tr("Choose a CA file"))
        form.addRow(tr("CA file"), row(self.ca_file, browse))

    def show_connection(self, connection: Connection, *, is_new: bool) -> None:
        self.shown, self._forgets_key = connection, False
        self.name.setText(connection.name)
        self.name.setEnabled(is_new)
        self.preset.setCurrentIndex(self.preset.findData(connection.preset))
        self.protocol.setCurrentIndex(self.protocol.findData(connection.protocol))
        self.address.setText(connection.base_url)
        self.as_typed.setChecked(connection.url_as_typed)
        self.key_variable.setText(connection.key_variable)
        self.proxy.setCurrentIndex({"": 0, DIRECT: 1}.get(connection.proxy, 2))
        proxy = Proxy("") if connection.proxy in ("", DIRECT) else parse_proxy(connection.proxy, tr("That"))
        self.proxy_address.setText(proxy.url)
        self.proxy_user.setText(proxy.user)
        self.secret_variable.setText(connection.secret_variable)
        self.headers.show_connection(connection)
        self.ca_file.setText(connection.ca_file)
        self.concurrency.setText(str(connection.concurrency or ""))
        self.rate.setText(str(connection.requests_per_minute or ""))
        for field in (self.key, self.secret, self.proxy_password):
            field.clear()
        has_limits = connection.concurrency or connection.requests_per_minute
        self.more.setChecked(bool(has_limits or connection.proxy or connection.header_names or connection.ca_file))
        self._unfold()
        self._explain()

    def set_ca_file(self, path: Path) -> None:
        self.ca_file.setText(str(path))
        self._changed()

    def unfold(self) -> None:
        self.more.setChecked(True)
        self._unfold()

    def filled(self) -> Filled:
        """Raises `InputError`."""
        proxy, password = self._proxy_setting()
        kept, typed = self.headers.filled()
        connection = replace(self._server(), proxy=proxy, header_names=kept, header_variables=()).with_headers(typed)
        connection = replace(connection, concurrency=_count(self.concurrency), requests_per_minute=_count(self.rate))
        forgotten = "" if self._forgets_key else None
        secrets = {
            "key": self.key.text() or forgotten,
            "secret": (self.secret.text() if connection.takes_secret else "") or forgotten,
            "proxy_password": (self.proxy_password.text() if self.proxy.currentIndex() == 2 else "") or password,
            "headers": format_headers(typed),
        }
        return Filled(connection, secrets)

    def _proxy_setting(self) -> tuple[str, str | None]:
        proxy, password = split_setting(["", DIRECT, self.proxy_address.text()][self.proxy.currentIndex()])
        if self.proxy.currentIndex() == 2 and not proxy:
            raise InputError(tr("Enter the proxy's address."))
        if proxy not in ("", DIRECT) and (user := self.proxy_user.text().strip()):
            proxy = replace(parse_proxy(proxy, tr("That")), user=user).setting
        return proxy, password

    def _server(self) -> Connection:
        """The fields that can be read whatever they hold."""
        ca_file = self.ca_file.text().strip()
        return replace(
            self.shown,
            name=self.name.text().strip() or self._likely_name(),
            preset=self.preset.currentData(),
            protocol=self.protocol.currentData(),
            base_url=self.address.text().strip(),
            url_as_typed=self.as_typed.isChecked(),
            key_variable=self.key_variable.text().strip(),
            secret_variable=self.secret_variable.text().strip(),
            ca_file=ca_file and absolute_path(ca_file),
        )

    def _likely_name(self) -> str:
        address, preset = self.address.text().strip(), self.preset.currentData()
        return name_for_address(address) if preset == CUSTOM_PRESET else preset

    def _unfold(self) -> None:
        is_open = self.more.isChecked()
        self.more.setText(("▾ " if is_open else "▸ ") + self.more.accessibleName())
        for index in range(self._first_folded, self._form.rowCount()):
            self._form.setRowVisible(index, is_open)

    def _forget_key(self) -> None:
        self._forgets_key = True
        self._changed()

    def _changed(self) -> None:
        self._explain()
        self.edited.emit()

    def _explain(self) -> None:
        """Says where the request would go, by which way, and with which key."""
        connection = replace(self._server(), name="unnamed", proxy="")
        vendor = connection.vendor
        self.name.setPlaceholderText(self._likely_name())
        self.protocol.setItemText(0, tr("The provider's own ({name})", name=vendor.protocol))
        example = "http://localhost:8080/v1" if connection.preset == CUSTOM_PRESET else tr("the address of your server")
        self.address.setPlaceholderText(vendor.protocol_urls.get(connection.wire, vendor.base_url) or example)
        for field in (self.secret, self.secret_variable):
            self._form.setRowVisible(field, connection.takes_secret)
        try:
            connection.check()
            url = chat_url(connection)
            self.final_url.setText(tr("Requests go to {url}", url=url))
        except InputError as error:
            self.final_url.setText(error.message)
            connection = Connection("unnamed", connection.preset, connection.protocol)
            self._explain_keys(connection, moved=False)
            self._explain_route("")
        else:
            self._explain_keys(connection, moved=self._has_moved(connection))
            self._explain_route(url)

    def _has_moved(self, connection: Connection) -> bool:
        try:
            return origin(connection.address) != origin(self.shown.address)
        except InputError:  # the variable that gave the old address is unusable
            return True

    def _explain_keys(self, connection: Connection, *, moved: bool) -> None:
        keeps_key, keeps_secret = (has and not self._forgets_key for has in (self.shown.has_key, self.shown.has_secret))
        self.forget.setVisible(keeps_key or keeps_secret)
        stored = tr("enter it again for the new address") if moved else tr("set; type to replace it")
        self.key.setPlaceholderText(stored if keeps_key else replace(connection, has_key=False).key_source)
        variable = connection.found_secret_variable
        found = tr("key from {name}", name=variable) if variable else tr("the second half of the key")
        self.secret.setPlaceholderText(stored if keeps_secret else found)
        any_variable = tr("name of an environment variable")
        self.key_variable.setPlaceholderText(", ".join(connection.key_variables) or any_variable)
        self.secret_variable.setPlaceholderText(", ".join(connection.secret_variables) or any_variable)
        self.headers.explain(moved=moved)

    def _explain_route(self, address: str) -> None:
        self._own_proxy.setVisible(self.proxy.currentIndex() == 2)
        proxy = ""
        try:
            proxy = self._proxy_setting()[0]
            self.route.setText(address and tr("Route: {route}", route=choose_route(address, proxy).description))
        except InputError as error:
            self.route.setText(error.message)
        self.route.setVisible(bool(self.route.text()))
        keeps_password = self.shown.has_proxy_password and proxy == self.shown.proxy
        self.proxy_password.setPlaceholderText(
            tr("password set; type to replace it") if keeps_password else tr("password, if it needs one")
        )


def name_for_address(address: str) -> str:
    parts = split_address(with_scheme(address), ("http", "https"))
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("api.") if parts else ""
    name = re.sub(r"[^\w.]+", "-", host).strip(".-")[:56] or "my"
    return name if re.search("[.-]", name) else f"{name}-server"  # a bare word may be a preset's name


def _count(field: QLineEdit) -> int:
    try:
        return int(field.text().strip() or 0)
    except ValueError:
        raise InputError(tr("{name} must be a whole number, or empty.", name=field.accessibleName())) from None
