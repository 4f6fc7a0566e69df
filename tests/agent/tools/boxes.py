"""Toolboxes for tests, and real MCP servers for them to use on either event loop."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import accepts_connections, free_port, running
from tests.support.projects import project_of
from workbench.agent.tools.toolbox import Nobody, Toolbox, unallowed_code
from workbench.project.desk import ToolUse

SDK_SERVER = Path(__file__).with_name("sdk_server.py")
# It speaks the older protocol, lists one tool a page, and starts far sooner than one written with the SDK.
PLAIN_SERVER = """\
import json, os, sys
names = sys.argv[1:]
print("Starting up", flush=True)
for request in map(json.loads, sys.stdin):
    params, reply = request.get("params") or {}, {"error": {"code": -32601, "message": "unknown"}}
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "plain", "version": "1"}}
        reply = {"result": {"protocolVersion": "2025-03-26", **about}}
    elif request["method"] == "tools/list":
        at = int(params.get("cursor", 0))
        more = {"nextCursor": str(at + 1)} if names[at + 1 :] else {}
        reply = {"result": {"tools": [{"name": names[at], "inputSchema": {"type": "object"}}], **more}}
    elif request["method"] == "tools/call":
        if params["name"] == "crash":
            sys.exit(1)
        reply = {"result": {"content": [{"type": "text", "text": params["name"] + " in " + os.getcwd()}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def tools_of(*entries):
    return project_of(tools=list(entries)).tools


def toolbox(services, folder, *entries, files=None, user=None, allowed=True):
    tools = tools_of(*entries)
    for code in unallowed_code(tools, folder, services.scripts) if allowed else ():
        services.consents.grant(code)
    return Toolbox(tools, folder, services.templates, services.scripts, user or Nobody(), files or {})


async def call(box, tool, /, **arguments):
    used = await box.use(ToolUse(id="1", name=tool, arguments=arguments))
    return f"! {used.result}" if used.is_error else used.result


def is_running(pid):
    if sys.platform == "win32":  # where signal 0 is Ctrl+C
        return b'"%d"' % pid in subprocess.check_output(["tasklist", "/FI", f"PID eq {pid}", "/FO", "CSV"])
    try:
        os.kill(pid, 0)
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return not Path("/proc").exists()


@contextmanager
def http_server():
    port = free_port()
    with running([sys.executable, str(SDK_SERVER), str(port)], ready=lambda: accepts_connections(port)):
        yield f"http://127.0.0.1:{port}/mcp"


async def use_stdio_server(services, folder, monkeypatch):
    monkeypatch.setenv("MY_SECRET", "planted")
    shutil.copy(SDK_SERVER, folder / "server.py")
    server = {"command": ["python", "server.py"]}
    entries = {"mcp": server}, {"mcp": server, "name": "hang", "timeout": 0.05}
    async with toolbox(services, folder, *entries, files={"a.txt": "one"}) as box:
        await _use_server(box)
        box.files = {"a.txt": "two"}
        assert await call(box, "shout", name="a.txt") == "done"
        assert box.files == {"a.txt": "TWO"}
        about = json.loads(await call(box, "about"))
    assert "MY_SECRET" not in about["variables"] and not is_running(about["pid"])
    assert [path.name for path in folder.iterdir()] == ["server.py"]


async def use_http_server(services, folder, monkeypatch, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        entries = {"mcp": {"url": url}}, {"mcp": {"url": url}, "name": "hang", "timeout": 0.05}
        async with toolbox(services, folder, *entries) as box:
            await _use_server(box)


async def _use_server(box):
    assert [spec.name for spec in box.specs] == ["hang", "add", "refuse", "shout", "about"]
    assert box.specs[0].description == "Never answers."
    assert box.specs[1].parameters["required"] == ["a", "b"]
    assert (late := await call(box, "hang")) == "! The tool was stopped after 0.05 seconds.", late
    assert await call(box, "add", a=2, b=3) == "5"
    assert (refusal := await call(box, "refuse")).startswith("! ") and "not today" in refusal
