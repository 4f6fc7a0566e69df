"""The OS keyring, which may be missing, locked, or waiting for the user without end."""

import re
import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from workbench.core.errors import InputError
from workbench.core.i18n import tr

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

_PATIENCE_SECONDS = 10
# Windows refuses an entry above 2,560 bytes of UTF-16. A longer value goes into parts, which its entry names.
_LONGEST_ENTRY = 1200 if sys.platform == "win32" else 2**20
_IN_PARTS = re.compile(r"parts:(\w+):(\d+)")
# These store in files that anyone can read, or store nothing.
_UNSAFE_BACKENDS = ("keyrings.alt", "keyring.backends.null", "keyring.backends.fail")


class KeyringUnavailableError(InputError):
    pass


class NoKeyringError(KeyringUnavailableError):
    pass


class Vault:
    """Every method blocks, for ten seconds at most."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._backend: KeyringBackend | None = None
        self._stuck: threading.Thread | None = None

    def read(self, entry: str) -> str | None:
        def read_whole(keyring: "KeyringBackend") -> str | None:
            head = keyring.get_password(self._service, entry)
            parts = _parts(entry, head)
            return "".join(keyring.get_password(self._service, part) or "" for part in parts) if parts else head

        return self._call(read_whole)

    def write(self, entry: str, value: str) -> None:
        def write_whole(keyring: "KeyringBackend") -> None:
            old = keyring.get_password(self._service, entry)
            pieces = [value[start : start + _LONGEST_ENTRY] for start in range(0, len(value), _LONGEST_ENTRY)]
            head = f"parts:{uuid.uuid4().hex[:8]}:{len(pieces)}" if len(pieces) > 1 else value
            # The entry itself changes last, so that a failure leaves the old value whole.
            for part, piece in zip(_parts(entry, head), pieces, strict=False):
                keyring.set_password(self._service, part, piece)
            keyring.set_password(self._service, entry, head)
            self._delete(keyring, _parts(entry, old))

        self._call(write_whole)

    def delete(self, entry: str) -> None:
        def delete_whole(keyring: "KeyringBackend") -> None:
            self._delete(keyring, [entry, *_parts(entry, keyring.get_password(self._service, entry))])

        self._call(delete_whole)

    def _delete(self, keyring: "KeyringBackend", entries: list[str]) -> None:
        for entry in entries:
            if keyring.get_password(self._service, entry) is not None:
                keyring.delete_password(self._service, entry)

    def problem(self) -> str | None:
        """Why the keyring cannot be used, if it cannot."""
        try:
            self.read("probe")
        except KeyringUnavailableError as error:
            return error.message
        return None

    def describe(self) -> str:
        """The name of a keyring that can be used. Unlike a read, this asks no Secret Service to unlock itself."""

        def look(keyring: "KeyringBackend") -> str:
            if type(keyring).__module__ != "keyring.backends.SecretService":
                keyring.get_password(self._service, "probe")
            elif _is_secret_service_locked():
                raise KeyringUnavailableError(tr("The system keyring is locked."))
            return str(keyring.name)

        return self._call(look)

    def _call(self, action: Callable[["KeyringBackend"], T]) -> T:
        result: Future[T] = Future()

        def work() -> None:
            try:
                self._backend = self._backend or _safe_backend()
                result.set_result(action(self._backend))
            except Exception as error:
                result.set_exception(_explained(error))

        # A second call would only pile another unlock prompt on the first.
        if self._stuck is None or not self._stuck.is_alive():
            thread = threading.Thread(target=work, name="keyring", daemon=True)
            thread.start()
            with suppress(TimeoutError):
                return result.result(_PATIENCE_SECONDS)
            self._stuck = thread
        raise KeyringUnavailableError(tr("The system keyring does not answer; it may be waiting to be unlocked."))


def _parts(entry: str, head: str | None) -> list[str]:
    found = _IN_PARTS.fullmatch(head or "")
    return [f"{entry}:{found[1]}:{number}" for number in range(int(found[2]))] if found else []


def _safe_backend() -> "KeyringBackend":
    from keyring import backend, core

    chosen = core.load_env() or core.load_config()
    candidates = [chosen] if chosen else backend.get_all_keyring()
    members = [member for candidate in candidates for member in getattr(candidate, "backends", [candidate])]
    safe: list[KeyringBackend] = [each for each in members if not type(each).__module__.startswith(_UNSAFE_BACKENDS)]
    if not safe:
        raise NoKeyringError(tr("This system has no keyring."))
    return max(safe, key=lambda each: each.priority)


def _is_secret_service_locked() -> bool:
    secretstorage = import_module("secretstorage")  # which only Linux has
    # One without a default collection makes it on first use.
    with closing(secretstorage.dbus_init()) as bus, suppress(secretstorage.ItemNotFoundException):
        return bool(secretstorage.Collection(bus).is_locked())
    return False


def _explained(error: Exception) -> KeyringUnavailableError:
    from keyring.errors import KeyringLocked

    if isinstance(error, KeyringUnavailableError):
        return error
    if isinstance(error, KeyringLocked):
        return KeyringUnavailableError(tr("The system keyring is locked."))
    cause = str(error).rstrip(".") or type(error).__name__
    return KeyringUnavailableError(tr("The system keyring cannot be used: {cause}.", cause=cause))
