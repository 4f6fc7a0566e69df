"""An MCP server written with the SDK. With a port it speaks HTTP, and otherwise stdio."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("test")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def refuse() -> str:
    raise ToolError("not today")


@server.tool()
async def hang() -> None:
    """Never answers."""
    await asyncio.Event().wait()


@server.tool()
def shout(name: str) -> str:
    Path(name).write_text(Path(name).read_text().upper())
    return "done"


@server.tool()
def about() -> str:
    return json.dumps({"pid": os.getpid(), "variables": list(os.environ)})


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
