"""One connection to an MCP server. No other module imports the SDK, so its errors and habits stop here."""

import asyncio
import errno
import logging
import os
import re
import ssl
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import IO, Any, TextIO, cast

import anyio
import httpx2
import mcp_types as types
import truststore
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from workbench.agent.tools.results import failure
from workbench.connections.proxies import choose_route
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.programs import installed_program
from workbench.core.tools import ToolResult, ToolSpec
from workbench.project.server_command import Launch, server_title
from workbench.project.tools import McpServer
from workbench.scripts.environment import plain_environment

_CONNECT_SECONDS = 20
_MOST_PAGES = 100
_LAST_WORDS_BYTES = 600

# It logs a traceback for each stray line that a server prints, and for failures that are reported here anyway.
logging.getLogger("mcp").setLevel(logging.CRITICAL)


class Session:
    """The SDK's task groups would cancel whichever task entered them, so they get a task of their own."""

    def __init__(self, server: McpServer, launch: Launch | None, place: Path, seconds: float) -> None:
        self._server, self._launch, self._place, self._seconds = server, launch, place, seconds
        self._client: Client | None = None
        self._tools: list[types.Tool] | None = None
        self._error: Exception | None = None
        self._last_words = ""
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope()  # unlike Task.cancel(), it lets the SDK end the server's process
        self._task = asyncio.ensure_future(self._hold())

    async def tools(self) -> list[ToolSpec]:
        """Waits for the connection. Raises `InputError`."""
        await self._settled.wait()
        if self._tools is None:
            title = server_title(self._server)
            if self._launch:
                raise InputError(
                    tr("The MCP server {server} did not start: {cause}", server=title, cause=self._fault())
                )
            raise InputError(tr("The MCP server {server} cannot be used: {cause}", server=title, cause=self._fault()))
        return [
            ToolSpec(_usable(tool.name), (tool.description or "").strip(), {"type": "object", **tool.input_schema})
            for tool in self._tools
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if self._client is None:
            return failure(f"The tool's server has ended: {self._fault()}")
        own_name = next(tool.name for tool in self._tools or () if _usable(tool.name) == name)
        try:
            result = await self._client.call_tool(own_name, arguments)
        except Exception as error:
            return failure(f"The tool's server failed: {_cause(error)}")
        parts = [_text_of(block) for block in result.content]
        if not parts and result.structured_content is not None:
            parts = [as_text(result.structured_content)]
        return ToolResult("\n".join(parts), result.is_error)

    def end(self) -> None:
        self._scope.cancel()

    async def aclose(self) -> None:
        self.end()
        await asyncio.shield(self._task)

    def _fault(self) -> str:
        """Worded when it is needed, as either the user or the model may read it."""
        if isinstance(self._error, TimeoutError):
            return tr("it did not answer in {n:g} seconds.", n=self._seconds) + self._last_words
        return _cause(self._error) + self._last_words if self._error else ""

    async def _hold(self) -> None:
        with tempfile.TemporaryFile() as log:
            try:
                with self._scope, anyio.fail_after(self._seconds) as limit:
                    async with AsyncExitStack() as stack:
                        self._client = await stack.enter_async_context(await self._new_client(stack, log))
                        self._tools = await _all_tools(self._client)
                        limit.deadline = float("inf")
                        self._settled.set()
                        await anyio.Event().wait()  # sleep_forever() overflows the timer of Qt's loop
            except Exception as error:
                self._error, self._last_words = error, _last_words(log)
            finally:
                self._client = None
                self._settled.set()

    async def _new_client(self, stack: AsyncExitStack, log: IO[bytes]) -> Client:
        if self._launch:
            name, *arguments = self._launch.command
            if (program := await asyncio.to_thread(installed_program, name)) is None:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
            variables = plain_environment() | self._launch.variables
            variables["PYTHONDONTWRITEBYTECODE"] = "1"  # or it would litter the project's folder
            parameters = StdioServerParameters(command=program, args=arguments, env=variables, cwd=self._place)
            transport = stdio_client(parameters, errlog=cast(TextIO, log))
        else:
            url = self._server.url or ""
            http = await stack.enter_async_context(await asyncio.to_thread(_http_client, url))
            transport = streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
        # The model gets the text, so a server's output schema need not be run against it.
        return Client(transport, validate_tool_results=False)


def _http_client(url: str) -> httpx2.AsyncClient:
    """The SDK's own would send even local traffic to the system's proxy."""
    tls, through = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), None
    if proxy := choose_route(url, "").proxy:
        login = (proxy.user, proxy.password) if proxy.user else None
        through = httpx2.Proxy(proxy.url, auth=login, ssl_context=tls if proxy.url.startswith("https") else None)
    timeout = httpx2.Timeout(_CONNECT_SECONDS, read=None)  # each tool has its own
    return httpx2.AsyncClient(verify=tls, proxy=through, trust_env=False, timeout=timeout)


async def _all_tools(client: Client) -> list[types.Tool]:
    tools, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise InputError(tr("its list of tools has more than {n} pages.", n=_MOST_PAGES))


def _usable(name: str) -> str:
    """MCP allows names that providers refuse."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"[A link to {block.uri}]"
    return f"[The {block.type} in the result cannot be shown.]"


def _cause(error: BaseException) -> str:
    while not isinstance(error, ssl.SSLError):
        deeper = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
        if deeper is None and isinstance(error, Exception) and type(error).__module__.startswith("httpcore"):
            deeper = error.__context__
        if not isinstance(deeper, Exception):
            break
        error = deeper
    text = tr("the connection was refused") if isinstance(error, ConnectionRefusedError) else str(error)
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    return (text or type(error).__name__).rstrip(".") + "."


def _last_words(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
    lines = log.read().decode(errors="replace").strip().splitlines()
    return "".join(f"\n{line}" for line in lines[-4:])
