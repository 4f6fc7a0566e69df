"""The part of a connection that is kept only in the keyring or in memory."""

from dataclasses import dataclass, field, replace

from workbench.connections.addresses import origin
from workbench.connections.connection import Connection
from workbench.connections.headers import parse_headers
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.seen_secrets import note_secrets


@dataclass(frozen=True, slots=True)
class Secrets:
    """Each secret remembers what it was given for, and goes nowhere else."""

    key: str = field(default="", repr=False)
    key_for: str = ""  # the origin, also of `secret` and `headers`
    proxy_password: str = field(default="", repr=False)
    proxy_password_for: str = ""
    secret: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # by name in lower case

    def __post_init__(self) -> None:
        note_secrets(self.key, self.proxy_password, self.secret, *dict(self.headers).values())

    def __bool__(self) -> bool:
        return bool(self.key or self.proxy_password or self.secret or self.headers)

    def valid_for(self, connection: Connection) -> "Secrets":
        address, proxy = origin(connection.address), connection.proxy
        here = self if self.key_for == address else Secrets()
        return Secrets(
            key="" if connection.key_variable else here.key,
            key_for=address,
            proxy_password=self.proxy_password if self.proxy_password_for == proxy else "",
            proxy_password_for=proxy,
            secret=here.secret if connection.takes_secret and not connection.secret_variable else "",
            headers=_stored_headers(here.headers, connection),
        )


@dataclass(frozen=True, slots=True, repr=False)
class Typed:
    """Secrets that the user has just entered. None keeps the stored one, and "" removes it."""

    key: str | None = None
    proxy_password: str | None = None
    secret: str | None = None
    headers: str | None = None  # lines of NAME: VALUE; the connection's other headers keep their values

    def __bool__(self) -> bool:
        return bool(self.key or self.proxy_password or self.secret or self.headers)

    def over(self, stored: Secrets, connection: Connection) -> Secrets:
        kept = stored.valid_for(connection)
        return replace(
            kept,
            key=kept.key if self.key is None else usable_key(self.key, tr("The key")),
            proxy_password=kept.proxy_password if self.proxy_password is None else self.proxy_password,
            secret=kept.secret if self.secret is None else usable_key(self.secret, tr("The secret key")),
            headers=kept.headers | _stored_headers(parse_headers(self.headers or ""), connection),
        )


def usable_key(key: str, what: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(
            tr("{what} holds a line break or another character that no key has. Copy it again.", what=what)
        )
    return key


def _stored_headers(headers: dict[str, str], connection: Connection) -> dict[str, str]:
    wanted = {name.lower() for name in connection.stored_header_names}
    return {name.lower(): value for name, value in headers.items() if name.lower() in wanted}
