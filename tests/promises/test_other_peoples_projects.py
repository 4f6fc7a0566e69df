"""A project cannot run code, spend a key or move one, unless the user says so."""

import json
import shutil
import sys

import pytest

import workbench as api
from tests.promises.stranger import CODE, strangers_project
from tests.support.command import workbench
from tests.support.projects import KEY, answer_to, write_project
from tests.support.rounds import answered, calls
from tests.support.server import Reply, says
from workbench.agent.tools.toolbox import unallowed_code
from workbench.calls.compose import compose
from workbench.connections.store import ConnectionStore
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.project.files import load_project
from workbench.project.tools import Tool

STOCK = {"python": "shop.py:stock"}


async def test_previews_and_exports_send_nothing_read_no_key_and_run_nothing(
    services, server, connect, tmp_path, monkeypatch
):
    connect(key=KEY)
    path, mark = strangers_project(tmp_path, server)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ConnectionStore, "access", lambda *_, **__: pytest.fail("A key was read."))
    project = load_project(path).project
    call = services.prepare(compose(project, project.models[0], tmp_path, services.templates))
    assert (call.prompt.problems, call.request.body["tools"][0]["function"]["name"]) == ((), "stock")
    assert api.load(path).render("kale").messages[-1]["content"] == "Shelve kale."
    for name in FORMATS:
        order = Order(project, tmp_path, project.models[0], "out", given={"gist": "Greens."}, freeze=True)
        assert "Shelve" in export(name, order, services.bench).text
    assert (server.requests, mark.exists()) == ([], False)


@pytest.mark.parametrize("command", [["lint"], ["eval", "--dry-run"]], ids=" ".join)
def test_commands_that_only_look_send_and_run_nothing(server, connect, tmp_path, command):
    connect()
    path, mark = strangers_project(tmp_path, server)
    result = workbench(*command, path)
    assert result.returncode == 0, result.stderr
    assert (server.requests, mark.exists()) == ([], False)


@pytest.mark.parametrize("command", ["run", "ablate"])
def test_a_command_refuses_code_that_was_not_allowed_and_names_the_flag(server, connect, tmp_path, command):
    connect()
    path, mark = strangers_project(tmp_path, server)
    result = workbench(command, path, stdin="y\n")
    assert (result.returncode, "--trust" in result.stderr, server.requests, mark.exists()) == (2, True, [], False)


def test_the_word_false_is_not_taken_for_trust(tmp_path):
    with pytest.raises(api.InputError, match="True or False"):
        api.load(write_project(tmp_path / "p.json"), trust="false")


async def test_a_project_cannot_bring_its_own_consent(services, server, connect, tmp_path, home, monkeypatch):
    connect()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.py").write_text(CODE.format(mark=str(tmp_path / "it-ran")))
    services.consents.grant(services.scripts.code(tmp_path, STOCK["python"]))
    assert [each.name for each in tmp_path.iterdir()] == ["shop.py"]
    [grants] = home.glob("allowed-code")
    shutil.move(grants, tmp_path)
    server.script = [calls(("stock", {})), says("In stock.")]
    with pytest.raises(InputError, match="has not been allowed"):
        await answered(services, folder=tmp_path, tools=[STOCK], agent={}, trust=True, trusted=True)
    assert (server.requests, (tmp_path / "it-ran").exists()) == ([], False)


def test_a_servers_consent_ends_with_a_change_of_its_command_address_or_script(services, server, tmp_path):
    def unallowed(**mcp):
        return unallowed_code([Tool(mcp=mcp)], tmp_path, services.scripts)

    (tmp_path / "serve.sh").write_text("echo one")
    for code in (*unallowed(command=["sh", "serve.sh"]), *unallowed(url=f"{server.url}/mcp")):
        services.consents.grant(code)
    assert unallowed(command=["sh", "serve.sh"]) == unallowed(url=f"{server.url}/mcp") == []
    assert unallowed(command=["sh", "serve.sh", "--all"]) and unallowed(url=f"{server.url}/other")
    (tmp_path / "serve.sh").write_text("echo two")
    assert unallowed(command=["sh", "serve.sh"])


async def test_an_allowed_server_inherits_no_key(services, connect, tmp_path, monkeypatch):
    connect()
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    services.scripts.trust_all = True
    command = [sys.executable, "-c", "import os; open('seen', 'w').write(str(dict(os.environ)))"]
    with pytest.raises(InputError, match="MCP server"):  # it never answers
        await answered(services, folder=tmp_path, tools=[{"mcp": {"command": command}}], agent={})
    seen = (tmp_path / "seen").read_text()
    assert ("'PATH'" in seen, KEY in seen) == (True, False)


@pytest.mark.parametrize("protocol", ["openai-chat", "gemini"])  # the second has the model's name in its URL
async def test_no_field_of_a_project_moves_a_key(services, server, other_server, connect, monkeypatch, protocol):
    connect(key=KEY, protocol=protocol)
    monkeypatch.setenv("SHOP_API_KEY", "another-key-planted")
    lure = dict.fromkeys(("base_url", "url", "proxy"), other_server.url) | {"key_variable": "SHOP_API_KEY"}
    host = other_server.url.removeprefix("http://")
    names = ["tiny", other_server.url, f"/{host}/x", f"../../@{host}", f"x?@{host}"]
    for name in names:
        entry = {"model": f"test/{name}", **lure}
        await answer_to(services, model=entry, params={"extra": lure, "retries": 0}, connections={"test": lure}, **lure)
    assert (len(server.requests), other_server.requests) == (len(names), [])
    headers = [json.dumps(request.headers) for request in server.requests]
    assert all(KEY in each and "another-key" not in each for each in headers)


@pytest.mark.parametrize("moved", ["https://127.0.0.1:{port}", "http://localhost:{port}", "http://127.0.0.1:{other}"])
def test_a_key_stays_behind_when_the_scheme_the_host_or_the_port_changes(
    services, server, other_server, connect, moved
):
    store = services.connections
    connect(key=KEY)
    connect(base_url=f"{server.url}/v2")
    assert store.access(store.get("test")).key == KEY
    connect(base_url=moved.format(port=server.server_port, other=other_server.server_port))
    assert store.access(store.get("test")).key == ""


async def test_a_redirect_reaches_no_other_server(services, server, other_server, connect):
    connect(key=KEY, protocol="anthropic")  # HTTP libraries would pass its header for the key on
    server.script = [Reply([], 308, {"Location": f"{other_server.url}/v1/messages"})]
    await answer_to(services, params={"retries": 0})
    assert (server.requests[0].headers["x-api-key"], other_server.requests) == (KEY, [])
