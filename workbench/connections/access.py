"""A connection together with its secrets and its route."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workbench.connections.connection import Connection
from workbench.connections.proxies import Route
from workbench.core.seen_secrets import note_secrets

# These headers only name an application, and a model may well write the same words.
_PUBLIC_HEADERS = ("x-title", "http-referer", "referer", "origin", "user-agent", "accept-language", "anthropic-beta")


@dataclass(frozen=True, slots=True)
class Access:
    """All that it takes to reach a server, secrets included. It lives only as long as a call."""

    connection: Connection
    route: Route
    key: str = field(default="", repr=False)
    key_origin: str = ""  # a sentence that says where the key came from
    secret: str = field(default="", repr=False)  # the second half of the key, for vendors that have one
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # the transport adds them

    def __post_init__(self) -> None:
        note_secrets(*self.secrets)

    @property
    def secrets(self) -> list[str]:
        values = [value for name, value in self.headers.items() if name.lower() not in _PUBLIC_HEADERS]
        tokens = [value.partition(" ")[2] for value in values if value.lower().startswith(("bearer ", "basic "))]
        password = self.route.proxy.password if self.route.proxy else ""
        # Longest first, or masking one that is part of another would leave the rest of that to be read.
        found = dict.fromkeys(filter(None, (self.key, self.secret, password, *values, *tokens)))
        return sorted(found, key=lambda secret: -len(secret))
