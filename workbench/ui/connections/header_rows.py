"""The extra headers of a connection, one row each."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.connections.connection import Connection
from workbench.connections.headers import check_name, usable_value
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.widgets.controls import STRETCH, button, column, discard, named, row


class HeaderRow(QWidget):
    def __init__(self, name: str, value: str) -> None:
        super().__init__()
        self.name = named(QLineEdit(name, placeholderText=tr("name")), tr("Header name"))
        self.value = named(QLineEdit(value), tr("Header value"))
        self.remove = button("✕", role="quiet", name=tr("Remove this header"))
        layout = row(self.name, self.value, self.remove)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.value.textChanged.connect(self._hide_secret)
        self._hide_secret()

    def _hide_secret(self) -> None:
        names_variable = self.value.text().startswith("$")
        self.value.setEchoMode(QLineEdit.EchoMode.Normal if names_variable else QLineEdit.EchoMode.Password)


class HeaderRows(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[HeaderRow] = []
        self._stored: set[str] = set()
        self._rows_layout = column(spacing=4)
        self._add_button = button(tr("Add a header"), self._add_empty)
        self.setLayout(column(self._rows_layout, row(self._add_button, STRETCH), spacing=4))

    def show_connection(self, connection: Connection) -> None:
        while self.rows:
            discard(self.rows.pop())
        self._stored = {name.lower() for name in connection.stored_header_names}
        variables = dict(connection.header_variables)
        for name in connection.header_names:
            self._add(name, f"${{{variables[name]}}}" if name in variables else "")

    def filled(self) -> tuple[tuple[str, ...], dict[str, str]]:
        """The names of those that keep their stored value, and the others with theirs. Raises `InputError`."""
        kept, typed, seen = [], {}, set()
        for each in self.rows:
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
        for each in self.rows:
            is_stored = each.name.text().strip().lower() in self._stored
            each.value.setPlaceholderText(stored if is_stored else tr("value, or $VARIABLE"))

    def _add(self, name: str, value: str) -> HeaderRow:
        added = HeaderRow(name, value)
        self._rows_layout.addWidget(added)
        previous = self.rows[-1].remove if self.rows else self._add_button.previousInFocusChain()
        for field in (added.name, added.value, added.remove):
            if previous is not None:
                QWidget.setTabOrder(previous, field)
            previous = field
        self.rows.append(added)
        for typed_in in (added.name, added.value):
            typed_in.textEdited.connect(self.edited)
        added.remove.clicked.connect(partial(self._remove, added))
        added.show()
        return added

    def _add_empty(self) -> None:
        self._add("", "").name.setFocus()
        self.edited.emit()

    def _remove(self, removed: HeaderRow) -> None:
        self.rows.remove(removed)
        discard(removed)
        self.edited.emit()
