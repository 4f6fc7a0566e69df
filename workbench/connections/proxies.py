"""Decides which way a request goes. HTTP libraries would send even local traffic to the system's proxy."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from workbench.connections.addresses import is_loopback, split_address
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import sentences

DIRECT = "direct"
_SCHEMES = ("http", "https", "socks5", "socks5h")


@dataclass(frozen=True, slots=True)
class Proxy:
    url: str  # without user and password
    user: str = ""
    password: str = field(default="", repr=False)

    @property
    def setting(self) -> str:
        """How a connection's settings name it, which is without the password."""
        return self.url.replace("://", f"://{quote(self.user, safe='')}@") if self.user else self.url


@dataclass(frozen=True, slots=True)
class Route:
    proxy: Proxy | None
    description: str


def parse_proxy(text: str, source: str = "") -> Proxy:
    """`source` says where it was found, for an error, which never quotes the text."""
    scheme, _, rest = text.strip().partition("://") if "://" in text else ("http", "", text.strip())
    # The last @ ends the credentials, so that a password need not be percent-encoded.
    credentials, _, host = rest.rpartition("@")
    user, _, password = credentials.partition(":")
    url = f"{'socks5' if scheme.lower() == 'socks' else scheme.lower()}://{host.rstrip('/')}"
    if split_address(url, _SCHEMES) is None:
        cause = (
            tr("The address in {source} is not a usable proxy.", source=source)
            if source
            else tr("That is not a usable proxy.")
        )
        raise InputError(sentences(cause, tr("Write http://HOST:PORT or socks5://HOST:PORT.")))
    return Proxy(url, unquote(user), unquote(password))


def split_setting(text: str) -> tuple[str, str | None]:
    """What a user typed, as a connection's setting and the password that was in it."""
    if text.strip() in ("", DIRECT):
        return text.strip(), None
    proxy = parse_proxy(text)
    return proxy.setting, proxy.password or None


def choose_route(url: str, setting: str, password: str = "") -> Route:
    """`setting` is a proxy's address, `DIRECT`, or empty to follow the system."""
    if setting == DIRECT:
        return Route(None, tr("direct"))
    if setting:
        proxy = parse_proxy(setting)
        return Route(Proxy(proxy.url, proxy.user, password), tr("through {proxy}", proxy=proxy.url))
    target = urlsplit(url)
    if is_loopback(target.hostname or ""):
        return Route(None, tr("direct, as the server is on this machine"))
    return _system_route(target.scheme, target.hostname or "", target.netloc)


def _system_route(scheme: str, host: str, host_and_port: str) -> Route:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    kind = next((kind for kind in (scheme, "all") if proxies.get(kind)), None)
    if kind is None or proxy_bypass(host_and_port) or _in_networks(host, proxies.get("no", "")):
        return Route(None, tr("direct"))
    variables = (f"{kind}_proxy", f"{kind.upper()}_PROXY")
    source = next((name for name in variables if os.environ.get(name)), tr("the system's settings"))
    proxy = parse_proxy(proxies[kind], source)
    return Route(proxy, tr("through {proxy}, from {source}", proxy=proxy.url, source=source))


def _in_networks(host: str, exceptions: str) -> bool:
    """The standard library knows names in NO_PROXY, but not ranges such as 10.0.0.0/8."""
    for entry in exceptions.split(","):
        try:
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
        except ValueError:
            continue
    return False
