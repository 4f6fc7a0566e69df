"""The wire formats that a connection can speak, and where each sends its requests."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from workbench.connections.addresses import endpoint

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from workbench.connections.connection import Connection

_ENTRY_POINT_GROUP = "workbench.protocols"


class _Paths(NamedTuple):
    chat: str
    version: str = "v1"  # for an address that has no path; empty if the paths start at the server's root
    raw: str = ""
    unstreamed: str = ""


_BUILT_IN = {
    "openai-chat": _Paths("chat/completions", raw="completions"),
    "openai-responses": _Paths("responses", raw="completions"),
    "openai-completions": _Paths("completions", raw="completions"),
    "anthropic": _Paths("messages"),
    "gemini": _Paths(
        "models/{model}:streamGenerateContent?alt=sse", "v1beta", unstreamed="models/{model}:generateContent"
    ),
    "ollama": _Paths("api/chat", "", raw="api/generate"),
    "ernie-token": _Paths("rpc/2.0/ai_custom/v1/wenxinworkshop/chat/{model}", ""),
}


@cache
def plugins() -> Mapping[str, "EntryPoint"]:
    """Reads the metadata of every installed package, so it is asked only about a name that is not built in."""
    from importlib.metadata import entry_points

    found = entry_points(group=_ENTRY_POINT_GROUP)
    return {each.name: each for each in found if each.name not in (*_BUILT_IN, "embedded")}


def protocol_names() -> list[str]:
    return [*_BUILT_IN, *sorted(plugins())]


def is_protocol(name: str) -> bool:
    return name in _BUILT_IN or name in plugins()


def raw_protocol(protocol: str) -> str | None:
    """The protocol in which a server that speaks `protocol` takes raw completion."""
    if protocol not in _BUILT_IN or not _BUILT_IN[protocol].raw:
        return None
    return "openai-completions" if protocol.startswith("openai") else protocol


def chat_url(
    connection: "Connection", model: str = "MODEL", *, streams: bool = True, continuing: bool = False, path: str = ""
) -> str:
    """Where its requests go. Only a plug-in gives a `path`."""
    if connection.url_as_typed and connection.address:
        return connection.address
    if paths := _BUILT_IN.get(connection.wire):
        path = paths.chat if streams else paths.unstreamed or paths.chat
        path = path.format(model=quote(model, safe="", errors="replace"))
    return _continuing_url(connection, path) if continuing else side_url(connection, path)


def raw_url(connection: "Connection") -> str:
    paths = _BUILT_IN[connection.wire]
    return chat_url(connection, continuing=True) if paths.raw == paths.chat else _continuing_url(connection, paths.raw)


def _continuing_url(connection: "Connection", path: str) -> str:
    """DeepSeek continues a text only under another version of its API."""
    url, native = side_url(connection, path), connection.vendor.prefix
    if not (native and native.version):
        return url
    root, _, query = url.rpartition(f"/{path}")
    return f"{root.removesuffix('/v1').removesuffix(f'/{native.version}')}/{native.version}/{path}{query}"


def side_url(connection: "Connection", path: str) -> str:
    """The URL of any endpoint of the connection's server."""
    connection.require_address()
    vendor, address = connection.vendor, connection.address
    paths = _BUILT_IN.get(connection.wire, _Paths("", ""))
    is_usual = address.rstrip("/") == vendor.base_url
    if is_usual:
        address = vendor.protocol_urls.get(connection.wire, address)
    version = "" if is_usual or not paths.version else vendor.version or paths.version
    return endpoint(address, path, version=version, from_root=connection.wire in _BUILT_IN and not paths.version)
