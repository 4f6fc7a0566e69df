"""HTTP. No other module imports the library, so its errors and habits stop here."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import lru_cache
from typing import Any, cast
from urllib.parse import urlsplit

import httpx
import truststore
from httpx_sse import EventSource
from socksio import ProtocolError as SocksError

from workbench.connections.access import Access
from workbench.connections.addresses import origin
from workbench.connections.certificates import explain, read_authorities
from workbench.connections.protocols import chat_url
from workbench.connections.proxies import Proxy
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import appended, sentences
from workbench.providers import compression, limits

_BOM = b"\xef\xbb\xbf"
_CONNECT_SECONDS = 20
_DRAIN_SECONDS = 0.1
_USUAL_HEADERS = {
    "Accept": "*/*",
    "Accept-Encoding": compression.ACCEPTED,
    "Connection": "keep-alive",
    "User-Agent": f"python-httpx/{httpx.__version__}",
}
_PROXY_REFUSALS = ("401 ", "407 ", "Invalid username", "Requested ")  # how httpcore words a failed login

# They would log whole URLs, which may hold a token, and the password of a SOCKS proxy.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)

_Authorities = str | bytes  # those of a CA file; empty for the system's alone


class _EventText:
    """All that `EventSource` asks of a response. A real one would decode and rechunk the body a second time."""

    headers = {"content-type": "text/event-stream"}

    def __init__(self, body: AsyncIterator[bytes]) -> None:
        self._body = body

    async def aiter_text(self) -> AsyncIterator[str]:
        async for chunk in self._body:
            yield chunk.decode("latin-1")  # which keeps every byte


class Reply:
    """A body is bytes here, as only whole events can be told to be valid UTF-8."""

    def __init__(self, response: httpx.Response, host: str, timeout: float) -> None:
        self.status = response.status_code
        self.headers: Mapping[str, str] = response.headers
        self.has_ended = False
        self._host, self._patience = host, timeout * limits.PATIENCE
        self._deadline = time.monotonic() + self._patience
        self._size = limits.ReplySize()
        self._chunks, self._start = self._received(response), b""

    async def begin(self) -> None:
        """Reads enough of the body to tell what kind it is, because servers mislabel theirs."""
        async for chunk in self._chunks:
            self._start = (self._start + chunk).lstrip()
            while self._start.startswith(_BOM):
                self._start = self._start.removeprefix(_BOM).lstrip()
            if len(self._start) >= len(b"retry:"):
                break

    @property
    def is_event_stream(self) -> bool:
        return self._start.startswith((b"data:", b"event:", b"id:", b"retry:", b":"))

    @property
    def is_json(self) -> bool:
        return self._start.startswith((b"{", b"["))

    def note_progress(self) -> None:
        self._deadline = time.monotonic() + self._patience

    async def whole(self) -> bytes:
        return self._size.end_event(b"".join([self._start, *[chunk async for chunk in self._chunks]]))

    async def complaint(self) -> str:
        """The start of a body that is no answer. However it ends, the status still holds."""
        body = bytearray(self._start)
        with suppress(TimeoutError, httpx.HTTPError, ProviderError):
            async with asyncio.timeout(limits.COMPLAINT_SECONDS):
                async for chunk in self._chunks:
                    body += chunk
                    if len(body) > limits.COMPLAINT_BYTES:
                        break
        return body.decode(errors="replace")

    async def events(self, *, is_complete: Callable[[], bool]) -> AsyncGenerator[bytes, None]:
        """The data of each server-sent event. Once the answer is complete, silence or a reset only ends them."""
        source = EventSource(cast(httpx.Response, _EventText(self._body(is_complete))))
        async with aclosing(source.aiter_sse()) as events:
            async for event in events:
                if data := event.data:
                    yield self._size.end_event(data.encode("latin-1"))

    async def lines(self, *, is_complete: Callable[[], bool]) -> AsyncGenerator[bytes, None]:
        """The lines of newline-delimited JSON. httpx's own would also split at U+2028."""
        unfinished = bytearray()
        async for chunk in self._body(is_complete):
            *ended, rest = chunk.split(b"\n")
            for line in ended:
                if unfinished:
                    line, unfinished = bytes(unfinished) + line, bytearray()
                if line.strip():
                    yield self._size.end_event(line)
            unfinished += rest

    async def skip(self, rest: AsyncIterator[object] | None = None) -> None:
        """A connection can be used again only if its reply was read to the end.

        It also lets the generators behind `rest` end. Each abandoned one would take a task of its own to close.
        """
        with suppress(TimeoutError, httpx.HTTPError, ProviderError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                async for _ in rest or self._chunks:
                    pass

    async def aclose(self) -> None:
        await self._chunks.aclose()

    async def _received(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        async for chunk in compression.unpacked(response.aiter_raw(), response.headers.get("content-encoding", "")):
            if time.monotonic() > self._deadline:
                message = tr("{host} kept the connection alive for {seconds:g} seconds without answering.")
                raise ProviderError("timeout", message.format(host=self._host, seconds=self._patience))
            self._size.add(chunk)
            yield chunk
        self.has_ended = True

    async def _body(self, is_complete: Callable[[], bool]) -> AsyncIterator[bytes]:
        yield self._start
        try:
            async for chunk in self._chunks:
                yield chunk
        except (httpx.TransportError, ProviderError):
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
    """Serves one event loop. Each request in flight has a pool to itself, which scales better than a shared one.

    It does without httpx's client, so nothing keeps cookies, or follows a redirect that could carry a key away.
    """

    def __init__(self) -> None:
        self._tls: dict[_Authorities, ssl.SSLContext] = {"": _tls_context("")}
        self._idle: dict[tuple[Proxy | None, _Authorities], list[httpx.AsyncHTTPTransport]] = {}

    @asynccontextmanager
    async def open(
        self, url: str, headers: Mapping[str, str], body: Any, access: Access, timeout: float
    ) -> AsyncIterator[Reply]:
        """POST `body` as JSON, or GET without one. `timeout` is the longest silence."""
        proxy, authorities = access.route.proxy, await self._authorities(access.connection.ca_file)
        idle = self._idle.setdefault((proxy, authorities), [])
        pool = idle.pop() if idle else _new_pool(proxy, self._tls[authorities])
        response, setup = None, _Setup()
        try:
            waits = httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
            request = httpx.Request(
                "GET" if body is None else "POST",
                _parsed(url),
                headers=_with_extra(headers, url, access),
                content=None if body is None else format_json(body, indent=None).encode(),
                extensions={"trace": setup.trace, "timeout": waits.as_dict()},
            )
            async with asyncio.timeout(timeout):  # httpx would wait for a silent SOCKS server for ever
                response = await pool.handle_async_request(request)
            async with aclosing(Reply(response, urlsplit(url).netloc, timeout)) as reply:
                if response.is_success:
                    await reply.begin()
                yield reply
                if not reply.has_ended:
                    await reply.skip()
        except (httpx.HTTPError, httpx.InvalidURL, SocksError, OSError) as error:
            raise _translated(error, url, access, timeout, setup, answering=response is not None) from error
        finally:
            if response is None:
                # A tunnel whose handshake failed would hold its place in the pool for ever.
                await pool.aclose()
                await setup.abandon()
            elif proxy and proxy.url.startswith("http") and not url.lower().startswith("https"):
                # Without a tunnel, a proxy may hang up after a reply unannounced, just as the next request leaves.
                await response.aclose()
                await pool.aclose()
            else:
                idle.append(pool)
                await response.aclose()

    async def aclose(self) -> None:
        idle, self._idle = self._idle, {}
        for pool in (pool for pools in idle.values() for pool in pools):
            await pool.aclose()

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


def _new_pool(proxy: Proxy | None, tls: ssl.SSLContext) -> httpx.AsyncHTTPTransport:
    through = None
    if proxy:
        login = (proxy.user, proxy.password) if proxy.user else None
        through = httpx.Proxy(proxy.url, auth=login, ssl_context=tls if proxy.url.startswith("https") else None)
    return httpx.AsyncHTTPTransport(verify=tls, proxy=through, trust_env=False)


@lru_cache(maxsize=32)
def _parsed(url: str) -> httpx.URL:
    return httpx.URL(url)


def _with_extra(headers: Mapping[str, str], url: str, access: Access) -> httpx.Headers:
    """The connection's headers replace the provider's, and go only to the connection's own origin."""
    merged = httpx.Headers(_USUAL_HEADERS)
    merged.update(headers)
    if access.headers and origin(url) == origin(chat_url(access.connection)):
        merged.update(access.headers)
    return merged


def _translated(
    error: Exception, url: str, access: Access, timeout: float, setup: _Setup, *, answering: bool
) -> ProviderError:
    route, host, cause = access.route, urlsplit(url).netloc, _root_cause(error)
    connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    if (isinstance(cause, ssl.SSLError) and not answering) or (connecting and setup.first_handshake_failed):
        why, fix = explain(cause, access.connection.ca_file)
        if route.proxy and setup.first_handshake_failed:
            message = tr("No secure connection to the proxy {proxy} could be made: {cause}.")
            return ProviderError("proxy", sentences(message.format(proxy=route.proxy.url, cause=why), fix))
        message = tr("No secure connection to {host} could be made: {cause}.", host=host, cause=why)
        return ProviderError("network", sentences(message, fix))
    reason = _reason(error, cause)
    hung_up = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError) and not answering
    if route.proxy and (connecting or hung_up or isinstance(error, httpx.ProxyError | SocksError)):
        message = tr("The proxy {proxy} did not pass the request on: {reason}.", proxy=route.proxy.url, reason=reason)
        if reason.startswith(_PROXY_REFUSALS):
            message += appended(tr("Check the proxy's user and password."))
        elif isinstance(error, SocksError):
            message += appended(tr("Is it a SOCKS5 proxy?"))
        elif connecting:
            message += appended(tr("Check the proxy's address, and that it is running."))
        return ProviderError("proxy", message, passing=hung_up)
    if isinstance(error, httpx.TimeoutException | TimeoutError) and not connecting:
        return ProviderError("timeout", tr("{host} was silent for {seconds:g} seconds.", host=host, seconds=timeout))
    if answering:
        return ProviderError("stream_error", tr("The answer broke off: {reason}.", reason=reason), passing=True)
    message = tr("{host} could not be reached: {reason}.", host=host, reason=reason)
    if isinstance(cause, ConnectionRefusedError):
        message += appended(tr("Is the server running?"))
    return ProviderError("network", message, passing=hung_up)


def _reason(error: Exception, cause: BaseException) -> str:
    if isinstance(error, httpx.ConnectTimeout):
        return tr("it did not answer in time")
    if isinstance(cause, ConnectionRefusedError):
        return tr("the connection was refused")
    if isinstance(cause, ConnectionResetError):
        return tr("the connection was reset")
    return str(cause).rstrip(".") or type(error).__name__


def _root_cause(error: BaseException) -> BaseException:
    while not isinstance(error, ssl.SSLError):
        deeper = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
        if deeper is None or isinstance(deeper, asyncio.CancelledError | ssl.SSLWantReadError):
            break
        error = deeper
    return error
