import asyncio
import socket
import subprocess
import sys

import pytest

from tests.agent.tools.boxes import (
    PLAIN_SERVER,
    call,
    http_server,
    is_running,
    toolbox,
    tools_of,
    use_http_server,
    use_stdio_server,
)
from tests.support.window import until
from workbench.agent.tools.mcp import start_session
from workbench.agent.tools.toolbox import unallowed_code
from workbench.core.errors import InputError
from workbench.project.tools import McpServer


def python(*arguments, **fields):
    return {"mcp": {"command": ["python", *arguments]}, **fields}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN_SERVER)
    return tmp_path


async def test_a_server_over_stdio_works_on_the_desk(services, tmp_path, monkeypatch):
    await use_stdio_server(services, tmp_path, monkeypatch)


async def test_a_server_over_http_is_reached_without_the_proxy(services, tmp_path, monkeypatch):
    with http_server() as url:
        await use_http_server(services, tmp_path, monkeypatch, url)


async def test_an_older_server_with_pages_odd_names_and_a_crash(services, folder):
    async with toolbox(services, folder, python("plain.py", "files.list", "crash")) as box:
        assert await call(box, "files_list") == f"files.list in {folder}"
        for name in ("crash", "files_list"):
            assert (await call(box, name)).startswith("! The tool's server")


async def test_a_module_is_the_project_s_and_never_the_desk_s(services, folder):
    async with toolbox(services, folder, python("-m", "plain", "x"), files={"plain.py": "raise SystemExit"}) as box:
        assert (await call(box, "x")).startswith("x in ")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([python("plain.py", "a"), {"name": "a", "mock": ""}], "Two tools are called “a”"),
        ([python("plain.py", "a"), python("plain.py", "b", "a")], "Two tools are called “a”"),
        ([python("plain.py", "search", name="serch")], "has no tool “serch”. Did you mean “search”"),
        ([python("-c", "import absent_module")], "(?s)did not start.*No module named 'absent_module'"),
        ([{"mcp": {"command": ["no-such-program"]}}], "did not start: no-such-program: No such file"),
        ([python("gone.py")], "gone.py does not exist"),
        ([python("../beyond.py")], "outside the project's folder"),
    ],
)
async def test_what_keeps_a_round_from_starting(services, folder, entries, message):
    with pytest.raises(InputError, match=message):
        async with toolbox(services, folder, *entries):
            pass
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_an_address_that_refuses_or_stays_silent(services, folder):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/mcp"
        with pytest.raises(InputError, match="cannot be used: the connection was refused"):
            await toolbox(services, folder, {"mcp": {"url": url}}).__aenter__()
        ours.listen()
        session = await start_session(McpServer(url=url), folder, folder, 0.1)
        with pytest.raises(InputError, match=r"did not answer in 0\.1 seconds"):
            await session.tools()
        await session.aclose()


async def test_cancelling_the_start_ends_the_server(services, folder):
    (folder / "mute.py").write_text(
        "import os, sys\nprint(os.getpid(), file=open('pid', 'w'), flush=True)\nsys.stdin.read()"
    )
    entering = asyncio.ensure_future(toolbox(services, folder, python("mute.py")).__aenter__())
    pid = int(await until(lambda: (folder / "pid").exists() and (folder / "pid").read_text()))
    entering.cancel()
    await asyncio.wait([entering])
    assert entering.cancelled() and not is_running(pid)


@pytest.mark.parametrize("start", [["srv/main.py"], ["-u", "-m", "srv.main"]])
async def test_consent_covers_what_a_command_names_and_imports(services, tmp_path, start):
    root = "" if "-m" in start else "srv/"
    (tmp_path / "srv").mkdir()
    texts = {"srv/main.py": "import helper", f"{root}helper.py": "", f"{root}anyio.py": "", "settings.ini": "a"}
    for name, text in {**texts, f"{root}unused.py": ""}.items():
        (tmp_path / name).write_text(text)
    entry = python(*start, "--config=settings.ini")
    [code] = unallowed_code(tools_of(entry, entry | {"name": "x"}), tmp_path, services.scripts)
    assert dict(code.texts[1:]) == texts
    for name in texts:
        toolbox(services, tmp_path, entry)
        assert unallowed_code(tools_of(entry), tmp_path, services.scripts) == []
        (tmp_path / name).write_text(texts[name] + " # changed")
        with pytest.raises(InputError, match="has not been allowed"):
            await toolbox(services, tmp_path, entry, allowed=False).__aenter__()


def test_the_sdk_is_not_imported_until_it_is_needed():
    code = "import sys, workbench.agent.tools.toolbox; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
