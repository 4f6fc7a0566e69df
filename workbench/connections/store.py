"""Saves and finds connections. Settings and secrets are separate keyring entries, so that a preview reads no key."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from workbench.connections.addresses import origin
from workbench.connections.connection import Access, Connection
from workbench.connections.index import Index
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, presets
from workbench.connections.proxies import DIRECT, choose_route
from workbench.connections.vault import KeyringUnavailableError, Vault
from workbench.core.errors import InputError, ProviderError
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.core.suggest import did_you_mean


@dataclass(frozen=True, slots=True)
class Secrets:
    """Each secret remembers what it was given for, and goes nowhere else."""

    key: str = field(default="", repr=False)
    key_for: str = ""
    proxy_password: str = field(default="", repr=False)
    proxy_password_for: str = ""

    def __bool__(self) -> bool:
        return bool(self.key or self.proxy_password)

    def valid_for(self, connection: Connection) -> "Secrets":
        address, proxy = origin(connection.address), connection.proxy
        key = self.key if self.key_for == address and not connection.key_variable else ""
        return Secrets(key, address, self.proxy_password if self.proxy_password_for == proxy else "", proxy)


class ConnectionStore:
    """Methods may block on the keyring, so the window calls them from a thread."""

    def __init__(self, folders: Folders) -> None:
        self.vault = Vault(folders.keyring_service)
        self._index = Index(folders.config / "connections.json")
        self._in_memory: dict[str, Secrets] = {}

    def saved_names(self) -> list[str]:
        return list(self._index.read())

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
        raise InputError(message + (did_you_mean(name, self.names()) or f" {advice}"))

    def save(self, connection: Connection, *, key: str | None = None, proxy_password: str | None = None) -> str | None:
        """None keeps a stored secret and "" removes it. Returns why the keyring was not used, if it was not."""
        connection.check()
        name = connection.name
        with self._index.editing() as entries:
            secrets = self._merged_secrets(connection, key, proxy_password, in_keyring=entries.get(name, {}) is None)
            try:
                self._save_in_keyring(_flagged(connection, secrets), secrets)
            except KeyringUnavailableError as error:
                if entries.get(name, {}) is None:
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

    def access(self, connection: Connection, *, key: str | None = None, proxy_password: str | None = None) -> Access:
        """Reads the secrets. Those given here are used instead, to try settings before they are saved."""
        if connection.is_embedded:
            return Access(connection, choose_route("", DIRECT))
        try:
            stored = connection.has_key or connection.has_proxy_password
            secrets = self._merged_secrets(connection, key, proxy_password, in_keyring=stored)
        except KeyringUnavailableError as error:
            raise ProviderError("auth", tr("The key could not be read.") + " " + error.message) from None
        try:
            route = choose_route(connection.address, connection.proxy, secrets.proxy_password)
        except InputError as error:
            raise ProviderError("proxy", error.message) from None
        if secrets.key:
            typed = key is not None or connection.name in self._in_memory
            source = tr("The key is the one typed in.") if typed else tr("The key came from the system keyring.")
            return Access(connection, route, secrets.key, source)
        return Access(connection, route, *_key_from_environment(connection))

    def _merged_secrets(
        self, connection: Connection, key: str | None, password: str | None, *, in_keyring: bool
    ) -> Secrets:
        old = self._in_memory.get(connection.name)
        if old is None and in_keyring and None in (key, password):
            old = _secrets_from(self.vault.read(f"secrets:{connection.name}"))
        kept = (old or Secrets()).valid_for(connection)
        key = kept.key if key is None else _usable_key(key, tr("The key"))
        return replace(kept, key=key, proxy_password=kept.proxy_password if password is None else password)

    def _save_in_keyring(self, connection: Connection, secrets: Secrets) -> None:
        if secrets:
            self.vault.write(f"secrets:{connection.name}", json.dumps(asdict(secrets)))
        else:
            self.vault.delete(f"secrets:{connection.name}")
        self.vault.write(f"settings:{connection.name}", json.dumps(_settings(connection)))

    def _settings_in_keyring(self, name: str) -> dict[str, Any]:
        try:
            text = self.vault.read(f"settings:{name}")
        except KeyringUnavailableError as error:
            cause = tr("The connection “{name}” is kept in the keyring.", name=name)
            raise KeyringUnavailableError(f"{cause} {error.message}") from None
        with suppress(ValueError):
            if isinstance(settings := json.loads(text or ""), dict):
                return settings
        raise InputError(tr("The keyring no longer has the connection “{name}”. Add it again.", name=name))


def _flagged(connection: Connection, secrets: Secrets) -> Connection:
    return replace(connection, has_key=bool(secrets.key), has_proxy_password=bool(secrets.proxy_password))


def _settings(connection: Connection) -> dict[str, Any]:
    return {name: value for name, value in asdict(connection).items() if value and name != "name"}


def _from_settings(name: str, settings: dict[str, Any]) -> Connection:
    known = {each.name: settings[each.name] for each in fields(Connection) if each.name in settings}
    try:
        connection = Connection(**{**known, "name": name})
        connection.check()
    except (InputError, TypeError, AttributeError) as error:
        raise InputError(
            tr("The settings of the connection “{name}” are damaged: {cause}", name=name, cause=error)
        ) from None
    return connection


def _secrets_from(text: str | None) -> Secrets | None:
    with suppress(ValueError, TypeError):
        return Secrets(**json.loads(text or ""))
    return None


def _key_from_environment(connection: Connection) -> tuple[str, str]:
    if variable := connection.found_key_variable:
        try:
            return _usable_key(os.environ[variable], variable), tr("The key came from {name}.", name=variable)
        except InputError as error:
            raise ProviderError("auth", error.message) from None
    if connection.is_ready:
        return "", tr("No key was sent.")
    message = tr("{title} has no key. Set {variable}, or enter one for the connection.")
    raise ProviderError("auth", message.format(title=connection.title, variable=connection.key_variables[0]))


def _usable_key(key: str, what: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(
            tr("{what} holds a line break or another character that no key has. Copy it again.", what=what)
        )
    return key
