"""Saves and finds connections. Settings and secrets are separate keyring entries, so that a preview reads no key."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Literal

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.headers import parse_headers, usable_value
from workbench.connections.index import FORMAT, Index
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, presets
from workbench.connections.protocols import chat_url
from workbench.connections.proxies import DIRECT, choose_route
from workbench.connections.secrets import Secrets, Typed, usable_key
from workbench.connections.vault import KeyringUnavailableError, Vault
from workbench.core.errors import InputError, ProviderError
from workbench.core.folders import Folders
from workbench.core.formats import NewerFormatError, refuse_newer
from workbench.core.i18n import tr
from workbench.core.phrases import appended, sentences
from workbench.core.suggest import did_you_mean

_Part = Literal["settings", "secrets"]


class ConnectionStore:
    """Methods may block on the keyring, so the window calls them from a thread."""

    def __init__(self, folders: Folders) -> None:
        self.vault = Vault(folders.keyring_service)
        self._index = Index(folders.config / "connections.json")
        self._in_memory: dict[str, Secrets] = {}

    def saved_names(self) -> list[str]:
        return list(self._index.read())

    def names_in_keyring(self) -> list[str]:
        return [name for name, settings in self._index.read().items() if settings is None]

    def names(self) -> list[str]:
        """The saved connections, then the presets, each of which is a connection of its own name."""
        return list(dict.fromkeys([*self.saved_names(), *(name for name in presets() if name != CUSTOM_PRESET)]))

    def get(self, name: str) -> Connection:
        entries = {} if name == EMBEDDED_PRESET else self._index.read()
        if name in entries:
            connection = _from_settings(name, entries[name] or self._settings_in_keyring(name))
            if entries[name] is None:
                return connection
            held = self._in_memory.get(name, Secrets()).valid_for(connection)
            return _flagged(connection, held)
        if name in presets() and name != CUSTOM_PRESET:
            return Connection(name, name)
        message = tr("There is no connection “{name}” on this machine.", name=name)
        advice = tr("Add it under Models > Connections, or with “workbench connection add”.")
        raise InputError(message + (did_you_mean(name, self.names()) or appended(advice)))

    def save(
        self,
        connection: Connection,
        *,
        key: str | None = None,
        proxy_password: str | None = None,
        secret: str | None = None,
        headers: str | None = None,
    ) -> str | None:
        """The secrets are those of `Typed`. Returns why the keyring was not used, if it was not."""
        connection = connection.with_headers(parse_headers(headers or ""))
        connection.check()
        if connection.ca_file:
            from workbench.connections.certificates import read_authorities  # ssl is slow to import

            read_authorities(connection.ca_file)
        name = connection.name
        with self._index.editing() as entries:
            in_keyring = entries.get(name, {}) is None
            if in_keyring:
                self._read_entry("settings", name)  # refuses to replace those of a newer version
            stored = self._stored_secrets(name, in_keyring=in_keyring)
            secrets = Typed(key, proxy_password, secret, headers).over(stored, connection)
            try:
                self._save_in_keyring(_flagged(connection, secrets), secrets)
            except KeyringUnavailableError as error:
                if in_keyring:
                    raise  # a copy in the file would hide the one that the keyring still has
                entries[name] = _settings(_flagged(connection, Secrets()))
                self._in_memory[name] = secrets
                return error.message
            entries[name] = None
            self._in_memory.pop(name, None)
            return None

    def remove(self, name: str) -> None:
        with self._index.editing() as entries:
            if name not in entries:
                raise InputError(tr("There is no saved connection “{name}”.", name=name) + did_you_mean(name, entries))
            if entries.pop(name) is None:
                self.vault.delete(f"secrets:{name}")
                self.vault.delete(f"settings:{name}")
            self._in_memory.pop(name, None)

    def access(
        self,
        connection: Connection,
        *,
        key: str | None = None,
        proxy_password: str | None = None,
        secret: str | None = None,
        headers: str | None = None,
    ) -> Access:
        """Reads the secrets. Those given here are used instead, to try settings before they are saved."""
        if connection.is_embedded:
            return Access(connection, choose_route("", DIRECT))
        connection.require_address()
        given = parse_headers(headers or "")
        wanted = (
            connection.has_key and key is None,
            connection.has_proxy_password and proxy_password is None,
            connection.has_secret and secret is None,
            connection.without_headers(given).stored_header_names
            and self._index.read().get(connection.name, {}) is None,
        )
        connection = connection.with_headers(given)
        try:
            stored = self._stored_secrets(connection.name, in_keyring=any(wanted))
        except KeyringUnavailableError as error:
            raise ProviderError("auth", sentences(tr("The key could not be read."), error.message)) from None
        secrets = Typed(key, proxy_password, secret, headers).over(stored, connection)
        try:
            route = choose_route(chat_url(connection), connection.proxy, secrets.proxy_password)
        except InputError as error:
            raise ProviderError("proxy", error.message) from None
        typed = key is not None or connection.name in self._in_memory
        source = tr("The key is the one typed in.") if typed else tr("The key came from the system keyring.")
        try:
            key, source = (secrets.key, source) if secrets.key else _key_from_environment(connection)
            secret = secrets.secret or _secret_from_environment(connection)
            return Access(connection, route, key, source, secret, _header_values(connection, secrets))
        except InputError as error:
            raise ProviderError("auth", error.message) from None

    def _stored_secrets(self, name: str, *, in_keyring: bool) -> Secrets:
        if name in self._in_memory or not in_keyring:
            return self._in_memory.get(name, Secrets())
        entry = self._read_entry("secrets", name)
        with suppress(ValueError, TypeError):
            return Secrets(**entry)
        return Secrets()

    def _save_in_keyring(self, connection: Connection, secrets: Secrets) -> None:
        if secrets:
            self._write_entry("secrets", connection.name, asdict(secrets))
        else:
            self.vault.delete(f"secrets:{connection.name}")
        self._write_entry("settings", connection.name, _settings(connection))

    def _settings_in_keyring(self, name: str) -> dict[str, Any]:
        try:
            settings = self._read_entry("settings", name)
        except KeyringUnavailableError as error:
            cause = tr("The connection “{name}” is kept in the keyring.", name=name)
            raise KeyringUnavailableError(sentences(cause, error.message)) from None
        if not settings:
            raise InputError(tr("The keyring no longer has the connection “{name}”. Add it again.", name=name))
        return settings

    def _read_entry(self, part: _Part, name: str) -> dict[str, Any]:
        """Empty if it is missing or damaged."""
        try:
            entry = json.loads(self.vault.read(f"{part}:{name}") or "")
            refuse_newer(entry.pop("format", None), FORMAT)
        except NewerFormatError as error:
            message = tr("The connection “{name}” cannot be used. {cause}", name=name, cause=error.message)
            raise InputError(message) from None
        except (json.JSONDecodeError, AttributeError, TypeError):
            return {}
        return dict(entry)

    def _write_entry(self, part: _Part, name: str, fields: dict[str, Any]) -> None:
        self.vault.write(f"{part}:{name}", json.dumps({"format": FORMAT, **fields}))


def _flagged(connection: Connection, secrets: Secrets) -> Connection:
    return replace(
        connection,
        has_key=bool(secrets.key),
        has_proxy_password=bool(secrets.proxy_password),
        has_secret=bool(secrets.secret),
    )


def _settings(connection: Connection) -> dict[str, Any]:
    return {name: value for name, value in asdict(connection).items() if value and name != "name"}


def _from_settings(name: str, settings: dict[str, Any]) -> Connection:
    try:
        if not isinstance(settings.get("preset"), str):
            raise InputError(tr("“preset” must be the name of a preset."))
        _check_fields(settings)
        headers = {
            "header_names": tuple(settings.get("header_names", ())),
            "header_variables": tuple(dict(settings.get("header_variables", ())).items()),
        }
        connection = Connection(**{**settings, **headers, "name": name})
        connection.check_settings()
    except (InputError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            tr("The settings of the connection “{name}” are damaged: {cause}", name=name, cause=error)
        ) from None
    return connection


def _check_fields(settings: dict[str, Any]) -> None:
    """The file may be edited by hand. Without a misspelt “base_url”, prompts would go to the preset's own server."""
    defaults = asdict(Connection("", ""))
    for name, value in settings.items():
        if name not in defaults:
            raise InputError(tr("“{name}” is not a setting.", name=name) + did_you_mean(name, defaults))
        if isinstance(defaults[name], str | bool) and type(value) is not type(defaults[name]):
            raise InputError(tr("“{name}” has a value of the wrong type.", name=name))


def check_variables(connection: Connection) -> None:
    """Raises `InputError` if a variable that it reads is missing or unusable. The keyring is not asked."""
    if not connection.has_key:
        _key_from_environment(connection)
    if not connection.has_secret:
        _secret_from_environment(connection)
    _header_values(connection.without_headers(connection.stored_header_names), Secrets())


def _key_from_environment(connection: Connection) -> tuple[str, str]:
    if variable := connection.found_key_variable:
        return usable_key(os.environ[variable], variable), tr("The key came from {name}.", name=variable)
    if not connection.lacks_key:
        return "", tr("No key was sent.")
    message = tr("{title} has no key. Set {variable}, or enter one for the connection.")
    raise InputError(message.format(title=connection.title, variable=connection.key_variables[0]))


def _secret_from_environment(connection: Connection) -> str:
    if variable := connection.found_secret_variable:
        return usable_key(os.environ[variable], variable)
    if not connection.secret_variables:
        return ""
    message = tr("{title} has no secret key. Set {variable}, or enter one for the connection.")
    raise InputError(message.format(title=connection.title, variable=connection.secret_variables[0]))


def _header_values(connection: Connection, secrets: Secrets) -> dict[str, str]:
    variables, values = dict(connection.header_variables), {}
    for name in connection.header_names:
        if name in variables:
            value = os.environ.get(variables[name], "").strip()
            missing = tr(
                "The header {name} has no value, as {variable} is not set.", name=name, variable=variables[name]
            )
        else:
            value = secrets.headers.get(name.lower(), "")
            missing = tr("No value of the header {name} is stored for this address. Enter it again.", name=name)
        if not value:
            raise InputError(missing)
        values[name] = usable_value(name, value)
    return values
