import trustme

from tests.support.command import workbench, workbench_json
from tests.support.projects import KEY, files_holding
from tests.support.server import fails
from workbench.connections.store import ConnectionStore
from workbench.core.folders import Folders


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


def test_headers_are_sent_masked_and_removed(gnome_keyring, server, other_server, home):
    headers = ["--header", f"X-Token: {KEY}", "--header", "X-Team:blue"]
    status, added = workbench_json("connection", "add", "work", "--base-url", server.url, *headers)
    assert (status, added["headers"]) == (0, ["X-Token", "X-Team"])
    assert workbench("connection", "edit", "work", "--remove-header", "x-team").returncode == 0
    server.script = [fails(403, f"Not {KEY}")]
    failed = workbench("connection", "test", "work", "--verbose")
    assert ("Not ••••••••" in failed.stderr, KEY in failed.stderr, files_holding(KEY, home)) == (True, False, [])
    assert (server.requests[0].headers["x-token"], "x-team" in server.requests[0].headers) == (KEY, False)
    assert "X-Token" in workbench("connection", "edit", "work", "--base-url", other_server.url).stderr
    assert (workbench("connection", "test", "work").returncode, other_server.requests) == (3, [])


def test_without_a_keyring_a_header_comes_from_a_variable(server, monkeypatch):
    add = ["connection", "add", "work", "--base-url", server.url, "--header"]
    assert "NAME:$VARIABLE" in workbench(*add, "X-Team: blue").stderr
    monkeypatch.setenv("WORK_TEAM", "blue")
    assert workbench(*add, "X-Team: $WORK_TEAM").returncode == 0
    assert workbench("connection", "test", "work").returncode == 0
    assert server.requests[0].headers["x-team"] == "blue"


def test_a_ca_file_is_checked_and_kept_by_its_full_path(server, tmp_path):
    add = ["connection", "add", "work", "--base-url", server.url, "--ca-file", "ca.pem"]
    assert "cannot be read" in workbench(*add, cwd=tmp_path).stderr
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    assert workbench_json(*add, cwd=tmp_path)[1]["ca_file"] == str(tmp_path / "ca.pem")
    assert workbench_json("connection", "edit", "work", "--ca-file", "")[1]["ca_file"] == ""


def test_both_halves_of_a_key_are_read_from_standard_input(gnome_keyring, server):
    add = ["connection", "add", "work", "--base-url", server.url, "--key-stdin", "--secret-stdin"]
    assert "Only the protocol ernie-token" in workbench(*add).stderr
    assert workbench(*add, "--protocol", "ernie-token", stdin=f"{KEY}\nsecond-half\n").returncode == 0
    store = ConnectionStore(Folders.for_user())
    assert store.access(store.get("work")).secrets == [KEY, "second-half"]


def test_limits_are_saved_listed_checked_and_reset(server):
    limits = ["--concurrency", "16", "--requests-per-minute", "500"]
    assert workbench("connection", "add", "work", "--base-url", server.url, *limits).returncode == 0
    assert workbench("connection", "list").stdout.splitlines()[0].endswith("16 calls at once, 500 requests per minute")
    refused = workbench("connection", "edit", "work", "--requests-per-minute", "-1")
    assert (refused.returncode, "Requests per minute must be" in refused.stderr) == (2, True)
    edited = workbench_json("connection", "edit", "work", "--concurrency", "0")[1]
    assert (edited["concurrency"], edited["requests_per_minute"]) == (4, 500)
    assert ConnectionStore(Folders.for_user()).get("local").most_at_once == 1
