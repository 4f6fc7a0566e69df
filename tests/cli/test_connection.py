from tests.support.command import workbench, workbench_json
from tests.support.projects import KEY, files_holding
from tests.support.server import fails


def test_a_connection_is_added_tested_listed_edited_and_removed(gnome_keyring, server, other_server, home):
    status, added = workbench_json(
        "connection", "add", "work", "--base-url", server.url, "--key-stdin", stdin=f"{KEY}\r\n"
    )
    assert (status, added["url"], added["status"]) == (0, f"{server.url}/v1/chat/completions", "has a key")
    assert "lists 2 models" in workbench("connection", "test", "work").stdout
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert workbench("connection", "models", "work").stdout == "work/tiny\nwork/large\n"
    assert "exists already" in workbench("connection", "add", "work", "--base-url", server.url).stderr
    listed = workbench("connection", "list").stdout
    assert listed.startswith("work ") and "needs a key: OPENAI_API_KEY" in listed and KEY not in listed
    assert files_holding(KEY, home) + files_holding(server.url, home) == []

    assert "key was removed" in workbench("connection", "edit", "work", "--base-url", other_server.url).stderr
    workbench("connection", "test", "work")
    assert "authorization" not in other_server.requests[0].headers
    assert workbench("connection", "remove", "work").returncode == 0
    assert workbench("connection", "test", "work").returncode == 2


def test_without_a_keyring_a_secret_is_refused_and_a_variable_works(server, home, monkeypatch):
    for secret in (["--key-stdin"], ["--proxy", f"http://me:{KEY}@127.0.0.1:9"]):
        refused = workbench("connection", "add", "work", "--base-url", server.url, *secret, stdin=KEY)
        assert (refused.returncode, "no keyring" in refused.stderr, KEY in refused.stderr) == (2, True, False)
    monkeypatch.setenv("WORK_API_KEY", KEY)
    added = workbench("connection", "add", "work", "--base-url", server.url, "--key-env", "WORK_API_KEY")
    assert (added.returncode, "saved to a file" in added.stderr) == (0, True)
    server.script = [fails(401, f"Wrong key {KEY}")]
    status, result = workbench_json("connection", "test", "work")
    assert (status, result["error"]["kind"]) == (3, "auth")
    assert result["error"]["message"] == "work answered 401: Wrong key ••••••••\nThe key came from WORK_API_KEY."
    assert files_holding(KEY, home) == []
