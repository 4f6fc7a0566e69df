import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.command import COMMAND, workbench, workbench_json
from tests.support.projects import KEY, write_project
from tests.support.server import fails, says


@pytest.fixture
def project(tmp_path):
    layers = {
        "system": [
            {
                "text": "You write {{ dialect }}.{% if safe %} Read only.{% endif %}",
                "translations": {"zh": "写 {{ dialect }}"},
            }
        ],
        "prefix": "SELECT",
    }
    variables = {"dialect": "SQLite", "safe": True, "input": "Users"}
    variants = {"terse": {"layers": {"system": "SQL only."}}}
    return write_project(tmp_path / "p.json", layers, variables=variables, variants=variants, models=["test/tiny"])


@pytest.fixture
def connected(server, monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", KEY)
    added = workbench(
        "connection", "add", "test", "--preset", "vllm", "--base-url", server.url, "--key-env", "TEST_API_KEY"
    )
    assert added.returncode == 0, added.stderr


def test_render_prints_messages_prefix_and_notes(project):
    messages = [{"role": "system", "content": "You write SQLite. Read only."}, {"role": "user", "content": "Users"}]
    assert workbench_json("render", project) == (0, {"messages": messages, "prefix": "SELECT", "notes": []})
    assert (
        workbench("render", project).stdout
        == "[system]\nYou write SQLite. Read only.\n\n[user]\nUsers\n\n[prefix]\nSELECT\n"
    )


@pytest.mark.parametrize(
    ("options", "system"),
    [
        (["--var", "dialect=a=b", "--var", "safe=false"], "You write a=b."),
        (["--vars", "vars.json", "--var", "safe=no"], "You write 达梦."),
        (["--variant", "terse"], "SQL only."),
        (["--locale", "zh"], "写 SQLite"),
    ],
)
def test_options_choose_what_is_rendered(project, options, system):
    (project.parent / "vars.json").write_bytes('{"dialect": "达梦", "safe": true}'.encode("utf-16"))
    assert workbench_json("render", project, *options, cwd=project.parent)[1]["messages"][0]["content"] == system


def test_a_misspelt_variable_draws_a_warning(project):
    assert "“dialekt”. Did you mean “dialect”?" in workbench("render", project, "--var", "dialekt=x").stderr


def test_run_sends_what_render_shows(project, server, connected):
    _, shown = workbench_json("render", project, "--model", "test/tiny")
    assert server.requests == []
    server.script = [says(" 1", ";")]
    result = workbench("run", project, "--verbose")
    assert (result.returncode, result.stdout) == (0, "SELECT 1;\n")
    assert {"url": server.url + server.requests[0].path, "body": server.requests[0].body} == shown["request"]
    assert "sending to" in result.stderr and "11 → 7 tokens" in result.stderr and KEY not in result.stderr


def test_run_gives_one_answer_per_model_and_one_failure_spoils_no_other(project, server, connected):
    server.script = [says(" 1;")]
    status, [good, bad] = workbench_json("run", project, "--model", "test/tiny", "--model", "openai/any")
    assert (status, bad["finish"], bad["error"]["kind"]) == (3, "error", "auth")
    assert good | {"id": ""} == {
        "id": "",
        "model": "test/tiny",
        "text": "SELECT 1;",
        "reasoning": "",
        "tool_calls": [],
        "finish": "stop",
        "usage": {"input_tokens": 11, "output_tokens": 7},
        "notes": [],
        "error": None,
        "cost": 0,
    }


def test_a_prompt_that_is_too_long_gives_both_sizes(project, server, connected):
    server.script = [
        fails(400, "The maximum context length is 10 tokens. However, your messages resulted in 25 tokens")
    ]
    error = workbench_json("run", project)[1][0]["error"]
    assert (error["kind"], error["current_size"], error["target_size"]) == ("context_too_large", 25, 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "PROJECT is missing"),
        (["run", "nope.json"], "nope.json does not exist"),
        (["run", "p.json", "--var", "x"], "NAME=VALUE"),
        (["run", "p.json", "--var", "safe=maybe"], "yes/no"),
        (["run", "p.json", "--variant", "ters"], "Did you mean “terse”"),
        (["run", "p.json", "--model", "gpt"], "CONNECTION/MODEL"),
        (["run", "p.json", "--model", "test/tiny", "--model", "olama/x"], "Did you mean “ollama”"),
        (["run", "hot.json"], "params.temperature: 3 is not allowed"),
        (["run", "gap.json"], "Purpose, line 1: “input” has no value"),
        (["run", "number.json", "--var", "n=abc"], "--var n: This is not a number"),
        (["x" * 300], "neither a command nor a file"),
        (["rnder", "p.json"], "Did you mean “render”"),
    ],
)
def test_bad_input_sends_nothing_and_exits_with_2(project, server, connected, arguments, message):
    write_project(project.parent / "hot.json", params={"temperature": 3})
    write_project(project.parent / "number.json", variables={"n": 1})
    write_project(project.parent / "gap.json", models=["test/tiny"])
    status, result = workbench_json(*arguments, cwd=project.parent)
    assert (status, result["error"]["kind"], server.requests) == (2, "bad_input", [])
    assert message in result["error"]["message"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_keeps_the_partial_answer(project, server, connected):
    server.script = [says(" so far", server.gate())]
    with subprocess.Popen([*COMMAND, "run", project], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(13) == b"SELECT so far"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), b"Traceback" in process.stderr.read()) == (130, False)


def test_commands_load_neither_qt_nor_the_template_engine(project, server, connected):
    result = workbench("run", project, "--json", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert json.loads(result.stdout)[0]["finish"] == "stop" and "httpx" in imported
    assert not imported & {"PySide6", "jinja2", "numpy", "keyring"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    result = workbench()
    assert (result.returncode, "no display" in result.stderr) == (2, True)
