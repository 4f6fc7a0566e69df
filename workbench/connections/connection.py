"""A connection's settings. They hold no secret."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.connections.addresses import check_base_url, origin, with_host, with_scheme
from workbench.connections.headers import check_name, variable_in
from workbench.connections.presets import CUSTOM_PRESET, EMBEDDED_PRESET, Preset, presets
from workbench.connections.protocols import is_protocol, protocol_names
from workbench.connections.proxies import DIRECT, parse_proxy
from workbench.core.errors import InputError
from workbench.core.i18n import tr, tr_shipped
from workbench.core.phrases import appended, labelled, sentences
from workbench.core.standalone import why_not_installed
from workbench.core.suggest import nearest_or_all

TWO_PART_KEY_PROTOCOL = "ernie-token"
DEFAULT_CONCURRENCY, MAX_CONCURRENCY, MAX_REQUESTS_PER_MINUTE = 4, 1000, 1_000_000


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
    secret_variable: str = ""  # for the second half of the key
    has_secret: bool = False
    header_names: tuple[str, ...] = ()  # every extra header; a value is a secret unless it comes from a variable
    header_variables: tuple[tuple[str, str], ...] = ()  # a header's name, and the environment variable that it reads
    ca_file: str = ""  # authorities that are trusted besides the system's
    concurrency: int = 0  # see `most_at_once`
    requests_per_minute: int = 0  # 0 sets no limit

    @property
    def vendor(self) -> Preset:
        return presets()[self.preset]

    @property
    def is_embedded(self) -> bool:
        return self.preset == EMBEDDED_PRESET

    @property
    def title(self) -> str:
        return tr_shipped(self.vendor.title) if self.name == self.preset != CUSTOM_PRESET else self.name

    @property
    def most_at_once(self) -> int:
        """How many calls of an evaluation may be in progress together."""
        return 1 if self.is_embedded else self.concurrency or DEFAULT_CONCURRENCY

    @property
    def wire(self) -> str:
        return self.protocol or self.vendor.protocol

    @property
    def address(self) -> str:
        vendor = self.vendor
        if self.base_url or not (host := os.environ.get(vendor.host_variable)):
            return with_scheme(self.base_url) or vendor.base_url
        moved = with_host(vendor.base_url, host) if vendor.base_url else with_scheme(host.strip())
        try:
            check_base_url(moved)
        except InputError as error:
            raise InputError(labelled(vendor.host_variable, error.message)) from None
        return moved

    @property
    def lacks_address(self) -> bool:
        vendor = self.vendor
        return not (self.is_embedded or self.base_url or vendor.base_url or os.environ.get(vendor.host_variable))

    def require_address(self) -> None:
        if self.lacks_address:
            message = tr("This connection needs the address of its server.")
            if self.name == self.preset != CUSTOM_PRESET:
                advice = tr(
                    "Enter it under Models > Connections, or with “workbench connection edit {name} --base-url URL”.",
                    name=self.name,
                )
                message = sentences(tr("{title} needs the address of your server.", title=self.title), advice)
            if variable := self.vendor.host_variable:
                message += appended(tr("It can also come from {name}.", name=variable))
            raise InputError(message)

    @property
    def key_variables(self) -> tuple[str, ...]:
        """Where the environment may hold the key. A vendor's usual key never goes to another address."""
        return self._variables(self.key_variable, self.vendor.key_variables)

    @property
    def found_key_variable(self) -> str | None:
        return _first_set(self.key_variables)

    @property
    def takes_secret(self) -> bool:
        return self.wire == TWO_PART_KEY_PROTOCOL

    @property
    def secret_variables(self) -> tuple[str, ...]:
        return self._variables(self.secret_variable, self.vendor.secret_variables) if self.takes_secret else ()

    @property
    def found_secret_variable(self) -> str | None:
        return _first_set(self.secret_variables)

    def _variables(self, own: str, usual: Sequence[str]) -> tuple[str, ...]:
        if own:
            return (own,)
        # A vendor without an address gives each customer one: that in its variable, or else the one entered.
        vendor = self.vendor
        usual_address = vendor.base_url or os.environ.get(vendor.host_variable, "").strip()
        addresses = (usual_address, *vendor.protocol_urls.values())
        at_vendor = not (self.base_url and usual_address) or origin(self.address) in map(origin, addresses)
        return tuple(usual) if at_vendor else ()

    @property
    def sends_key(self) -> bool:
        return self.has_key or self.found_key_variable is not None

    @property
    def needs_key(self) -> bool:
        """Whether or not the environment has one today."""
        return self.has_key or bool(self.key_variable or (self.vendor.needs_key and self.key_variables))

    @property
    def lacks_key(self) -> bool:
        return self.needs_key and not self.sends_key

    @property
    def lacks_secret(self) -> bool:
        return self.takes_secret and not (self.has_secret or self.found_secret_variable)

    @property
    def is_ready(self) -> bool:
        return not (self.lacks_address or self.lacks_key or self.lacks_secret)

    @property
    def key_status(self) -> str:
        """The first thing that is missing, or else where the key comes from."""
        if self.lacks_address:
            return tr("needs an address")
        return tr("needs a secret key") if self.lacks_secret and not self.lacks_key else self.key_source

    @property
    def key_source(self) -> str:
        if self.has_key:
            return tr("has a key")
        if variable := self.found_key_variable:
            return tr("key from {name}", name=variable)
        return (
            tr("needs a key: {name} is not set", name=self.key_variables[0]) if self.lacks_key else tr("sends no key")
        )

    @property
    def stored_header_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.header_names if name not in dict(self.header_variables))

    def with_headers(self, headers: Mapping[str, str]) -> "Connection":
        """Adds or replaces headers. Of a value, only the name of a variable is kept here."""
        rest = self.without_headers(headers)
        variables = [(name, variable) for name, value in headers.items() if (variable := variable_in(value))]
        return replace(
            rest, header_names=(*rest.header_names, *headers), header_variables=(*rest.header_variables, *variables)
        )

    def without_headers(self, names: Iterable[str]) -> "Connection":
        gone = {name.lower() for name in names}
        return replace(
            self,
            header_names=tuple(name for name in self.header_names if name.lower() not in gone),
            header_variables=tuple(pair for pair in self.header_variables if pair[0].lower() not in gone),
        )

    def check(self) -> None:
        self.check_settings()
        self.require_address()

    def check_settings(self) -> None:
        """Lets the address be missing, as the variable that gave it may be unset today."""
        if not re.fullmatch(r"\w[\w.-]{0,63}", self.name):
            raise InputError(tr("A connection's name is up to 64 letters, digits, dots, dashes and underscores."))
        if self.name == EMBEDDED_PRESET:
            raise InputError(tr("“{name}” is the name of the embedded model. Choose another.", name=self.name))
        choices = [name for name in presets() if name != EMBEDDED_PRESET]
        if self.preset not in choices:
            raise InputError(tr("“{name}” is not a preset.", name=self.preset) + nearest_or_all(self.preset, choices))
        if self.protocol and not is_protocol(self.protocol):
            message = tr("This version does not speak “{name}”.", name=self.protocol)
            message += nearest_or_all(self.protocol, protocol_names())
            raise InputError(f"{message} {why_not_installed()}".rstrip())
        if self.address:
            check_base_url(self.address)
        # Lower case mixed with digits is what a key pasted into the wrong field looks like.
        variables = filter(None, (self.key_variable, self.secret_variable))
        if not all(re.fullmatch(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]+[0-9]{0,2}", name) for name in variables):
            raise InputError(
                tr("Give the name of an environment variable, such as MY_API_KEY, and not the key itself.")
            )
        if self.proxy not in ("", DIRECT) and parse_proxy(self.proxy).password:
            raise InputError(tr("The proxy's password must be given apart from its address."))
        for name in self.header_names:
            check_name(name)
        if len({name.lower() for name in self.header_names}) < len(self.header_names):
            raise InputError(tr("Two headers have the same name."))
        if not _is_count(self.concurrency, MAX_CONCURRENCY):
            message = tr("Calls at once must be a whole number from 1 to {most}, or 0 for the default of {default}.")
            raise InputError(message.format(most=MAX_CONCURRENCY, default=DEFAULT_CONCURRENCY))
        if not _is_count(self.requests_per_minute, MAX_REQUESTS_PER_MINUTE):
            message = tr("Requests per minute must be a whole number from 1 to {most}, or 0 for no limit.")
            raise InputError(message.format(most=MAX_REQUESTS_PER_MINUTE))


def _is_count(value: object, most: int) -> bool:
    return type(value) is int and 0 <= value <= most  # a settings file may hold any type


def _first_set(variables: Sequence[str]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)
