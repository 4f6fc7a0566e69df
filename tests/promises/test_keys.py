"""A key that the server repeats, in whatever spelling, is in nothing that is kept or shown."""

import json
import logging
import threading
from urllib.parse import quote

import keyring.core
import pytest
from keyring.backends import null

import workbench as api
from tests.support.evaluations import asked, evaluated
from tests.support.projects import answer_to, files_holding, write_project
from tests.support.rounds import calls
from tests.support.server import Reply, delta, fails, says
from workbench.connections import vault
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.evaluation.reports.files import FORMATS, write_report
from workbench.evaluation.summary import summarise

CORE = "7c1e9b40d2"
KEY = f"made/up+{CORE}=="  # as Base64 has them: characters that JSON and URLs may spell otherwise


@pytest.fixture(autouse=True)
def _connected(connect, monkeypatch):
    monkeypatch.setenv("GROCER_API_KEY", KEY)
    connect(key_variable="GROCER_API_KEY")


async def test_an_evaluation_leaves_it_in_no_report_cache_or_log(services, server, home, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    replies = {
        "text": says("You are ", KEY[:12], KEY[12:]),
        "thought": says(delta(reasoning=KEY), "Hm."),
        "call": calls(("note", {"text": KEY})),
        "refusal": fails(400, f"Unknown {KEY}"),
        "busy": fails(503, f"Wait, {KEY}", {"retry-after-ms": "1"}),
    }
    server.script = [lambda body: replies[asked(body)]]
    cases = [{"input": name, "expected": "-"} for name in replies]
    results = (await evaluated(services, cases=cases, params={"retries": 1})).results
    for suffix in FORMATS:
        write_report(tmp_path / f"report{suffix}", results, summarise(results))
    services.close()
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert len(files_holding("You are ••••", tmp_path)) == len(FORMATS) and "Wait, ••••" in caplog.text
    assert (files_holding(CORE, home, tmp_path), CORE in caplog.text) == ([], False)


def test_the_python_api_raises_errors_without_it(server, tmp_path):
    server.script = [fails(401, f"Unknown {KEY}")]
    with pytest.raises(api.WorkbenchError, match="Unknown") as raised:
        api.load(write_project(tmp_path / "p.json", models=["test/tiny"])).complete("Hi")
    assert CORE not in str(raised.getrepr(style="short", chain=True)) + repr(vars(raised.value))


@pytest.mark.parametrize(
    "reply",
    [
        Reply([json.dumps({"detail": {"seen": KEY}}).replace("/", "\\/").encode()], 400),
        Reply([json.dumps({"detail": {"seen": KEY}}).replace("+", "\\u002B").encode()], 400),
        Reply([json.dumps({"error": {"message": KEY}}).replace("=", "\\u003d").encode()], 400),
        Reply([], 302, {"Location": f"/sign-in?seen={quote(KEY, safe='')}"}),
        Reply([f"<title>No {KEY.replace('+', '&#43;').replace('/', '&#x2F;')}</title>".encode()], 403),
        Reply([json.dumps({"error": KEY}).replace("=", "\\u003d").encode()], 503, {"retry-after-ms": "1"}),
        calls(("note", json.dumps({"text": KEY}).replace("/", "\\/"))),
    ],
    ids=[
        "PHP's JSON",
        ".NET's JSON",
        "Gson's JSON",
        "in a URL",
        "in HTML",
        "before a retry",
        "escaped in a tool's arguments",
    ],
)
async def test_another_spelling_is_masked_too(services, server, home, caplog, reply):
    caplog.set_level(logging.DEBUG)
    server.script = [reply]
    shown = json.dumps((await answer_to(services)).as_json(), ensure_ascii=False)
    services.close()
    assert (CORE in shown + caplog.text, "••••" in shown, files_holding(CORE, home)) == (False, True, [])


def saved_with(backend, services, monkeypatch):
    """Why the keyring was not used."""
    monkeypatch.setattr(keyring.core, "load_env", backend)
    return ConnectionStore(services.folders).save(Connection("shop", "vllm"), key=KEY)


def test_a_keyring_that_writes_plain_files_is_not_used(services, home, monkeypatch):
    class Plain(null.Keyring):
        __module__ = "keyrings.alt.file"

        def set_password(self, service, name, value):
            (home / name.replace(":", "-")).write_text(value)

    assert (saved_with(Plain, services, monkeypatch), files_holding(CORE, home)) == ("This system has no keyring.", [])


def test_a_keyring_that_refuses_is_quoted_and_no_file_takes_its_place(services, home, monkeypatch):
    class Refusing(null.Keyring):
        def set_password(self, *_):
            raise PermissionError("Access denied")

    assert "Access denied" in str(saved_with(Refusing, services, monkeypatch))
    assert files_holding(CORE, home) == []


def test_a_keyring_that_is_silent_is_not_waited_for(services, monkeypatch):
    unlocked = threading.Event()

    class Silent(null.Keyring):
        def get_password(self, *_):
            unlocked.wait(20)
            unlocked.set()

    monkeypatch.setattr(vault, "_PATIENCE_SECONDS", 0.1)
    problem = saved_with(Silent, services, monkeypatch)
    unlocked.set()
    assert "does not answer" in str(problem)
