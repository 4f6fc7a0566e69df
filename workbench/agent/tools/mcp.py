"""MCP servers. The SDK takes a second or more to import, so that waits until a server is used."""

import asyncio
from contextlib import aclosing
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.tools import ToolSpec
from workbench.project.server_command import launch_of
from workbench.project.tools import McpServer

if TYPE_CHECKING:
    from workbench.agent.tools.mcp_session import Session

START_SECONDS = 60  # a server may have to be downloaded first


async def start_session(server: McpServer, folder: Path, place: Path, seconds: float = START_SECONDS) -> "Session":
    """It connects in the background, and must be closed. A command runs in `place`. The caller sees to consent."""
    await asyncio.to_thread(import_module, "workbench.agent.tools.mcp_session")
    from workbench.agent.tools.mcp_session import Session

    launch = await asyncio.to_thread(launch_of, server.command, folder) if server.command else None
    return Session(server, launch, place, seconds)


async def list_tools(server: McpServer, folder: Path) -> list[ToolSpec]:
    """Starts the server and ends it again. The caller sees to consent. Raises `InputError`."""
    async with aclosing(await start_session(server, folder, folder)) as session:
        return await session.tools()
