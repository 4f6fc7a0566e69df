"""The extra headers of a connection, one row each."""

from PySide6.QtWidgets import QLineEdit

from workbench.connections.connection import Connection
from workbench.connections.headers import check_name, usable_value
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.widgets.controls import named
from workbench.ui.widgets.lines import Line, Lines


class HeaderRow(Line):
    def __init__(self, name: str = "", value: str = "") -> None:
        name_field = named(QLineEdit(name, placeholderText=tr("name")), tr("Header name"))
        value_field = named(QLineEdit(value), tr("Header value"))
        super().__init__([(name_field, 2), (value_field, 3)], tr("Remove this header"))
        self.name, self.value = name_field, value_field
        for field in (self.name, self.value):
            field.textEdited.connect(self.edited)
        self.value.textChanged.connect(self._hide_secret)
        self._hide_secret()

    def _hide_secret(self) -> None:
        names_variable = self.value.text().startswith("$")
        self.value.setEchoMode(QLineEdit.EchoMode.Normal if names_variable else QLineEdit.EchoMode.Password)


class HeaderRows(Lines[HeaderRow]):
    def __init__(self) -> None:
        super().__init__(HeaderRow, tr("Add a header"))
        self._stored: set[str] = set()

    def show_connection(self, connection: Connection) -> None:
        self._stored = {name.lower() for name in connection.stored_header_names}
        variables = dict(connection.header_variables)
        self.show_lines(
            HeaderRow(name, f"${{{variables[name]}}}" if name in variables else "") for name in connection.header_names
        )

    def filled(self) -> tuple[tuple[str, ...], dict[str, str]]:
        """The names of those that keep their stored value, and the others with theirs. Raises `InputError`."""
        kept, typed, seen = [], {}, set()
        for each in self.lines:
            name, value = each.name.text().strip(), each.value.text()
            if not (name or value):
                continue
            check_name(name)
            if name.lower() in seen:
                raise InputError(tr("Two headers have the same name."))
            seen.add(name.lower())
            if not value and name.lower() in self._stored:
                kept.append(name)
            else:
                typed[name] = usable_value(name, value)
        return tuple(kept), typed

    def explain(self, *, moved: bool) -> None:
        stored = tr("enter it again") if moved else tr("set; type to replace it")
        for each in self.lines:
            is_stored = each.name.text().strip().lower() in self._stored
            each.value.setPlaceholderText(stored if is_stored else tr("value, or $VARIABLE"))
