"""A connection's settings. They hold no secret."""

import os
import re
from dataclasses import dataclass, field

from workbench.connections.addresses import check_base_url, endpoint, origin, with_host, with_scheme
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, Preset, presets
from workbench.connections.protocols import protocol_names
from workbench.connections.proxies import DIRECT, Route, parse_proxy
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import nearest_or_all


@dataclass(frozen=True, slots=True)
class Connection:
    """What is left empty comes from the preset."""

    name: str
    preset: str
    protocol: str = ""
    base_url: str = ""
    url_as_typed: bool = False
    key_variable: str = ""
    proxy: str = ""  # see `choose_route`
    has_key: bool = False
    has_proxy_password: bool = False

    @property
    def vendor(self) -> Preset:
        return presets()[self.preset]

    @property
    def is_embedded(self) -> bool:
        return self.preset == EMBEDDED_PRESET

    @property
    def title(self) -> str:
        return self.vendor.title if self.name == self.preset != CUSTOM_PRESET else self.name

    @property
    def wire(self) -> str:
        return self.protocol or self.vendor.protocol

    @property
    def address(self) -> str:
        vendor = self.vendor
        if self.base_url or not (host := os.environ.get(vendor.host_variable)):
            return with_scheme(self.base_url) or vendor.base_url
        moved = with_host(vendor.base_url, host)
        try:
            check_base_url(moved)
        except InputError as error:
            raise InputError(f"{vendor.host_variable}: {error.message}") from None
        return moved

    def url(self, name: str) -> str:
        own = self.address.rstrip("/") != self.vendor.base_url
        return endpoint(self.address, name, as_typed=self.url_as_typed, add_version=own)

    @property
    def key_variables(self) -> tuple[str, ...]:
        """Where the environment may hold the key. A vendor's usual key never goes to another address."""
        if self.key_variable:
            return (self.key_variable,)
        at_vendor = not self.base_url or origin(self.address) == origin(self.vendor.base_url)
        return tuple(self.vendor.key_variables) if at_vendor else ()

    @property
    def found_key_variable(self) -> str | None:
        return next((name for name in self.key_variables if os.environ.get(name, "").strip()), None)

    @property
    def sends_key(self) -> bool:
        return self.has_key or self.found_key_variable is not None

    @property
    def is_ready(self) -> bool:
        return self.sends_key or not (self.key_variable or (self.vendor.needs_key and self.key_variables))

    @property
    def key_status(self) -> str:
        if self.has_key:
            return tr("has a key")
        if variable := self.found_key_variable:
            return tr("key from {name}", name=variable)
        return tr("sends no key") if self.is_ready else tr("needs a key: {name} is not set", name=self.key_variables[0])

    def check(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", self.name):
            raise InputError(tr("A connection's name is up to 64 letters, digits, dots, dashes and underscores."))
        if self.name == EMBEDDED_PRESET:
            raise InputError(tr("“{name}” is the name of the embedded model. Choose another.", name=self.name))
        choices = [name for name in presets() if name != EMBEDDED_PRESET]
        if self.preset not in choices:
            raise InputError(tr("“{name}” is not a preset.", name=self.preset) + nearest_or_all(self.preset, choices))
        if self.protocol and self.protocol not in protocol_names():
            message = tr("This version does not speak “{name}”.", name=self.protocol)
            raise InputError(message + nearest_or_all(self.protocol, protocol_names()))
        if not self.address:
            raise InputError(tr("This connection needs the address of its server."))
        check_base_url(self.address)
        # Lower case mixed with digits is what a key pasted into the wrong field looks like.
        if self.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]+[0-9]{0,2}", self.key_variable):
            raise InputError(
                tr("Give the name of an environment variable, such as MY_API_KEY, and not the key itself.")
            )
        if self.proxy not in ("", DIRECT) and parse_proxy(self.proxy, tr("That")).password:
            raise InputError(tr("The proxy's password must be given apart from its address."))


@dataclass(frozen=True, slots=True)
class Access:
    """All that it takes to reach a server, secrets included. It lives only as long as a call."""

    connection: Connection
    route: Route
    key: str = field(default="", repr=False)
    key_origin: str = ""  # a sentence that says where the key came from
    secret: str = field(default="", repr=False)  # the second half of the key, for vendors that have one

    @property
    def secrets(self) -> list[str]:
        return [secret for secret in (self.key, self.secret, self.route.proxy and self.route.proxy.password) if secret]
