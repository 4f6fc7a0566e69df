"""Checks a server's address and builds the URLs of its endpoints."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, urlsplit

from workbench.core.errors import InputError
from workbench.core.i18n import tr

_ENDPOINT = re.compile(r"/(chat/completions|completions|responses|messages|models(/[^/]+:\w+)?)$")
_API_ROOT = re.compile(r"/(v[12](/chat/completions)?|api(/chat|/generate)?|rpc/2\.0/.*)$")
_SECRET_NAME = re.compile("key|token|secret|password|sig|auth|code", re.IGNORECASE)


def split_address(address: str, schemes: tuple[str, ...]) -> SplitResult | None:
    try:
        parts = urlsplit(address)
        (parts.hostname or "").encode("idna")
        usable = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if usable and address.isprintable() and " " not in address else None


def with_scheme(address: str) -> str:
    """A server on this machine may be named without one. For any other, http or https would be a guess."""
    local = None if "://" in address else split_address(f"http://{address}", ("http",))
    return f"http://{address}" if local and is_loopback(local.hostname or "") else address


def check_base_url(address: str) -> None:
    """Errors do not quote the address, which may hold a secret."""
    parts = split_address(address, ("http", "https"))
    if parts is None:
        raise InputError(tr("The address must look like https://example.com/v1 or http://localhost:8080."))
    if "@" in parts.netloc or any(_SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query)):
        raise InputError(tr("The address holds a password or a key. Give that as the key, so that it stays secret."))


@lru_cache(maxsize=128)  # an evaluation asks once for each cell
def endpoint(base_url: str, name: str, *, version: str = "", from_root: bool = False) -> str:
    """The URL of the endpoint `name`, which may have a query. `version` goes into an address that has no path."""
    parts, (path, _, query) = urlsplit(base_url), name.partition("?")
    root = (_API_ROOT if from_root else _ENDPOINT).sub("", parts.path.rstrip("/"))
    if version and not parts.path.strip("/"):
        root = f"/{version}"
    return with_query(parts._replace(path=f"{root}/{path}", fragment="").geturl(), query)


def with_query(url: str, query: str) -> str:
    parts = urlsplit(url)
    fields = dict.fromkeys(filter(None, [*parts.query.split("&"), *query.split("&")]))
    return parts._replace(query="&".join(fields)).geturl()


def origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def with_host(base_url: str, host: str) -> str:
    """Moves an address to a host written as servers take it: `name`, `:port`, `name:port` or a URL."""
    usual, given = urlsplit(base_url), host.strip().rstrip("/")
    if "://" not in given:
        name, slash, path = given.partition("/")
        name = "127.0.0.1" + name if name.startswith(":") else name
        port = "" if re.search(r":\d+$", name) else f":{usual.port}"
        given = f"http://{name}{port}{slash}{path}"
    return given.replace("//0.0.0.0", "//127.0.0.1").removesuffix(usual.path) + usual.path


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
