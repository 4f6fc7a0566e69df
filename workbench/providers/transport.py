"""HTTP. No other module imports the library, so its errors and habits stop here."""

import asyncio
import logging
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
import truststore
from httpx_sse import EventSource
from socksio import ProtocolError as SocksError

from workbench.connections.addresses import origin
from workbench.connections.certificates import explain, read_authorities
from workbench.connections.connection import Access
from workbench.connections.protocols import chat_url
from workbench.connections.proxies import Proxy
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json

MAX_REPLY_BYTES = 128 * 2**20
_CONNECT_SECONDS = 20
_DRAIN_SECONDS = 0.1
_PROXY_REFUSALS = ("401 ", "407 ", "Invalid username", "Requested ")  # how httpcore words a failed login

# They would log whole URLs, which may hold a token, and the password of a SOCKS proxy.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)

_Authorities = str | bytes  # those of a CA file; empty for the system's alone


class Reply:
    def __init__(self, response: httpx.Response, chunks: AsyncIterator[bytes], start: bytes) -> None:
        self.status = response.status_code
        self.headers: Mapping[str, str] = response.headers
        self._chunks, self._start = chunks, start.removeprefix(b"\xef\xbb\xbf")

    @property
    def is_event_stream(self) -> bool:
        """Judged by the body, because servers mislabel theirs."""
        return self._start.lstrip().startswith((b"data:", b"event:", b"id:", b"retry:", b":"))

    async def text(self) -> str:
        parts = [self._start]
        try:
            async for chunk in self._chunks:
                parts.append(chunk)
        except httpx.ReadError:
            # A server that refuses a request without reading it resets the connection, but its status still holds.
            if self.status < 400:
                raise
        return b"".join(parts).decode(errors="replace")

    async def events(self, *, is_complete: Callable[[], bool]) -> AsyncGenerator[str, None]:
        """The data of each server-sent event. Once the answer is complete, silence or a reset only ends them."""
        relabelled = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=self._body(is_complete))
        async with aclosing(EventSource(relabelled).aiter_sse()) as events:
            async for event in events:
                if event.data:
                    yield event.data

    async def lines(self, *, is_complete: Callable[[], bool]) -> AsyncGenerator[str, None]:
        """The lines of newline-delimited JSON. httpx's own would also split at U+2028."""
        unfinished: list[bytes] = []
        async for chunk in self._body(is_complete):
            *ended, rest = chunk.split(b"\n")
            for end in ended:
                line, unfinished = b"".join([*unfinished, end]), []
                if line.strip():
                    yield line.decode(errors="replace")
            unfinished.append(rest)

    async def skip(self, rest: AsyncIterator[object]) -> None:
        """Lets the generators behind `rest` end. Each abandoned one would take a task of its own to close."""
        await _drain(rest)

    async def _body(self, is_complete: Callable[[], bool]) -> AsyncIterator[bytes]:
        yield self._start
        try:
            async for chunk in self._chunks:
                yield chunk
        except httpx.TransportError:
            if not is_complete():
                raise
            return
        yield b"\n\n"  # some servers leave their last event open


class _Setup:
    """Follows httpcore while it connects."""

    def __init__(self) -> None:
        self.first_handshake_failed = False  # behind a proxy, that is the one with the proxy
        self._socks_stream: Any = None

    async def trace(self, step: str, details: Mapping[str, Any]) -> None:
        if step == "connection.start_tls.failed":
            self.first_handshake_failed = True
        elif step == "socks.connect_tcp.complete":
            self._socks_stream = details["return_value"]

    async def abandon(self) -> None:
        """httpcore leaves the socket open when a SOCKS proxy refuses."""
        if self._socks_stream is not None:
            await self._socks_stream.aclose()


class Transport:
    """Serves one event loop. Each request in flight has a client to itself, which scales better than a shared pool."""

    def __init__(self) -> None:
        self._tls: dict[_Authorities, ssl.SSLContext] = {"": _tls_context("")}
        self._idle: dict[tuple[Proxy | None, _Authorities], list[httpx.AsyncClient]] = {}

    @asynccontextmanager
    async def open(
        self, url: str, headers: Mapping[str, str], body: Any, access: Access, timeout: float
    ) -> AsyncIterator[Reply]:
        """POST `body` as JSON, or GET without one. `timeout` is the longest silence."""
        proxy, authorities = access.route.proxy, await self._authorities(access.connection.ca_file)
        idle = self._idle.setdefault((proxy, authorities), [])
        client = idle.pop() if idle else _new_client(proxy, self._tls[authorities])
        client.cookies.clear()  # a request holds only what its preview shows
        response, setup = None, _Setup()
        try:
            request = client.build_request(
                "GET" if body is None else "POST",
                url,
                headers=_with_extra(headers, url, access),
                content=None if body is None else format_json(body, indent=None).encode(),
                timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                extensions={"trace": setup.trace},
            )
            async with asyncio.timeout(timeout):  # httpx would wait for a silent SOCKS server for ever
                response = await client.send(request, stream=True)
            async with aclosing(_bounded(response)) as chunks:
                yield Reply(response, chunks, await _first_bytes(chunks) if response.is_success else b"")
                await _drain(chunks)
        except (httpx.HTTPError, httpx.InvalidURL, SocksError, OSError) as error:
            raise _translated(error, url, access, timeout, setup, answering=response is not None) from error
        finally:
            if response is None:
                # A tunnel whose handshake failed would hold its place in the client's pool for ever.
                await client.aclose()
                await setup.abandon()
            elif proxy and proxy.url.startswith("http") and not url.lower().startswith("https"):
                # Without a tunnel, a proxy may hang up after a reply unannounced, just as the next request leaves.
                await response.aclose()
                await client.aclose()
            else:
                idle.append(client)
                await response.aclose()

    async def aclose(self) -> None:
        idle, self._idle = self._idle, {}
        for client in (client for clients in idle.values() for client in clients):
            await client.aclose()

    async def _authorities(self, ca_file: str) -> _Authorities:
        """The file is read for each request, so that a corrected one counts at once."""
        if not ca_file:
            return ""
        try:
            authorities = await asyncio.to_thread(read_authorities, ca_file)
        except InputError as error:
            raise ProviderError("network", error.message) from None
        if authorities not in self._tls:
            self._tls[authorities] = await asyncio.to_thread(_tls_context, authorities)
        return authorities


def _tls_context(authorities: _Authorities) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if authorities:
        context.load_verify_locations(cadata=authorities)
    return context


def _new_client(proxy: Proxy | None, tls: ssl.SSLContext) -> httpx.AsyncClient:
    through = None
    if proxy:
        login = (proxy.user, proxy.password) if proxy.user else None
        through = httpx.Proxy(proxy.url, auth=login, ssl_context=tls if proxy.url.startswith("https") else None)
    # A redirect could carry the key to another host.
    return httpx.AsyncClient(verify=tls, proxy=through, trust_env=False, follow_redirects=False)


def _with_extra(headers: Mapping[str, str], url: str, access: Access) -> httpx.Headers:
    """The connection's headers replace the provider's, and go only to the connection's own origin."""
    merged = httpx.Headers(headers)
    if access.headers and origin(url) == origin(chat_url(access.connection)):
        merged.update(access.headers)
    return merged


async def _bounded(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_REPLY_BYTES:
            raise ProviderError("stream_error", tr("The reply was cut off at {mb} MB.", mb=MAX_REPLY_BYTES >> 20))
        yield chunk


async def _first_bytes(chunks: AsyncIterator[bytes]) -> bytes:
    """Enough of the body to tell what kind it is."""
    start = b""
    async for chunk in chunks:
        start = (start + chunk).lstrip()
        if len(start) >= 10:
            break
    return start


async def _drain(chunks: AsyncIterator[object]) -> None:
    """A connection can be used again only if its reply was read to the end."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in chunks:
                pass


def _translated(
    error: Exception, url: str, access: Access, timeout: float, setup: _Setup, *, answering: bool
) -> ProviderError:
    route, host, cause = access.route, urlsplit(url).netloc, _root_cause(error)
    connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    if (isinstance(cause, ssl.SSLError) and not answering) or (connecting and setup.first_handshake_failed):
        why = explain(cause, access.connection.ca_file)
        if route.proxy and setup.first_handshake_failed:
            message = tr("No secure connection to the proxy {proxy} could be made: {cause}")
            return ProviderError("proxy", message.format(proxy=route.proxy.url, cause=why))
        return ProviderError(
            "network", tr("No secure connection to {host} could be made: {cause}", host=host, cause=why)
        )
    reason = tr("the connection was refused") if isinstance(cause, ConnectionRefusedError) else str(cause).rstrip(".")
    reason = (
        tr("it did not answer in time") if isinstance(error, httpx.ConnectTimeout) else reason or type(error).__name__
    )
    hung_up = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError) and not answering
    if route.proxy and (connecting or hung_up or isinstance(error, httpx.ProxyError | SocksError)):
        message = tr("The proxy {proxy} did not pass the request on: {reason}.", proxy=route.proxy.url, reason=reason)
        if reason.startswith(_PROXY_REFUSALS):
            message += " " + tr("Check the proxy's user and password.")
        elif isinstance(error, SocksError):
            message += " " + tr("Is it a SOCKS5 proxy?")
        elif connecting:
            message += " " + tr("Check the proxy's address, and that it is running.")
        return ProviderError("proxy", message, passing=hung_up)
    if isinstance(error, httpx.TimeoutException | TimeoutError) and not connecting:
        return ProviderError("timeout", tr("{host} was silent for {seconds:g} seconds.", host=host, seconds=timeout))
    if answering:
        return ProviderError("stream_error", tr("The answer broke off: {reason}.", reason=reason), passing=True)
    message = tr("{host} could not be reached: {reason}.", host=host, reason=reason)
    if isinstance(cause, ConnectionRefusedError):
        message += " " + tr("Is the server running?")
    return ProviderError("network", message, passing=hung_up)


def _root_cause(error: BaseException) -> BaseException:
    while not isinstance(error, ssl.SSLError):
        deeper = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
        if deeper is None or isinstance(deeper, asyncio.CancelledError | ssl.SSLWantReadError):
            break
        error = deeper
    return error
