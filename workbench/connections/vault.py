"""The OS keyring, which may be missing, locked, or waiting for the user without end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from workbench.core.errors import InputError
from workbench.core.i18n import tr

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

_PATIENCE_SECONDS = 10
# These store in files that anyone can read, or store nothing.
_UNSAFE_BACKENDS = ("keyrings.alt", "keyring.backends.null", "keyring.backends.fail")


class KeyringUnavailableError(InputError):
    pass


class Vault:
    """Every method blocks, for ten seconds at most."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._backend: KeyringBackend | None = None
        self._stuck: threading.Thread | None = None

    def read(self, entry: str) -> str | None:
        return self._call(lambda keyring: keyring.get_password(self._service, entry))

    def write(self, entry: str, value: str) -> None:
        self._call(lambda keyring: keyring.set_password(self._service, entry, value))

    def delete(self, entry: str) -> None:
        def delete_if_present(keyring: "KeyringBackend") -> None:
            if keyring.get_password(self._service, entry) is not None:
                keyring.delete_password(self._service, entry)

        self._call(delete_if_present)

    def problem(self) -> str | None:
        """Why the keyring cannot be used, if it cannot."""
        try:
            self.read("probe")
        except KeyringUnavailableError as error:
            return error.message
        return None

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


def _safe_backend() -> "KeyringBackend":
    from keyring import backend, core

    chosen = core.load_env() or core.load_config()
    candidates = [chosen] if chosen else backend.get_all_keyring()
    members = [member for candidate in candidates for member in getattr(candidate, "backends", [candidate])]
    safe: list[KeyringBackend] = [each for each in members if not type(each).__module__.startswith(_UNSAFE_BACKENDS)]
    if not safe:
        raise KeyringUnavailableError(tr("This system has no keyring."))
    return max(safe, key=lambda each: each.priority)


def _explained(error: Exception) -> KeyringUnavailableError:
    from keyring.errors import KeyringLocked

    if isinstance(error, KeyringUnavailableError):
        return error
    if isinstance(error, KeyringLocked):
        return KeyringUnavailableError(tr("The system keyring is locked."))
    cause = str(error).rstrip(".") or type(error).__name__
    return KeyringUnavailableError(tr("The system keyring cannot be used: {cause}.", cause=cause))
