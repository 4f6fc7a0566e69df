"""Each part that is loaded late, by name, or in another process."""

import json
import shutil
import sys

import openpyxl
import pytest

from tests.agent.tools.boxes import SDK_SERVER
from tests.installed.program import does_the_main_job
from tests.support.evaluations import EQUALS, echo
from tests.support.projects import KEY, files_holding
from tests.support.rounds import calls
from tests.support.server import says
from tests.tuning.labs import START, learner, tickets
from workbench.exchange.exports.registry import FORMATS

AGENT = {"protocol": "native", "max_steps": 2}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's libraries and keyring")


def tool_results(program, server, tools, *wanted, stdin=""):
    program.connect(server)
    server.script = [calls(*wanted), says("Done.")]
    program.run("run", program.project(tools=tools, agent=AGENT), "--var", "input=Go", "--trust", stdin=stdin)
    return [message["content"] for message in server.requests[-1].body["messages"] if message["role"] == "tool"]


def test_the_main_job(program, server):
    does_the_main_job(program, server)
    assert program.json("history", "list")[0]["model"] == "test/tiny"


def test_completion(program):
    program.variables |= {"_WORKBENCH_COMPLETE": "complete_zsh", "_TYPER_COMPLETE_ARGS": "workbench opt"}
    assert "optimize" in program.run().stdout


@linux_only
def test_the_doctor_can_load_qt_and_the_embedded_runtime(program, without_network):
    program.variables["QT_QPA_PLATFORM"] = "offscreen"
    findings = program.json("doctor", within=without_network)["findings"]
    assert "on the platform offscreen" in findings[0]["message"]
    assert next(each["status"] for each in findings if each["topic"] == "embedded") == "ok"


def test_help_and_chinese(program):
    assert program.run("--version").stdout.startswith("Prompt Workbench 1.")
    assert "optimize" in program.run("--help").stdout
    program.variables["WORKBENCH_LANGUAGE"] = "zh"
    assert "不存在" in program.run("render", "missing.json", status=2).stderr


def test_a_workbook_of_cases_meets_each_check_that_needs_a_library(program, server):
    answers = {
        '{"a": 1}': [
            {"type": "json-schema", "value": {"required": ["a"]}},
            {"type": "json-path", "path": "$.a", "value": 1},
            {"type": "regex", "value": r"\p{L}"},
            {"type": "edit-distance", "value": '{"a": 2}'},
            {"type": "is-python"},
        ],
        "<a:b> <a:c> <a:d> .": [{"type": "is-turtle"}],
        "<a/>": [{"type": "is-xml"}],
        "SELECT 1": [{"type": "sql", "value": "SELECT 2 - 1"}],
    }
    book = openpyxl.Workbook()
    for row in [("input", "__checks"), *((text, json.dumps(checks)) for text, checks in answers.items())]:
        book.active.append(row)
    book.save(program.folder / "cases.xlsx")
    program.connect(server)
    server.script = [echo]
    cells = program.json("eval", program.project(), "--cases", "cases.xlsx")["cells"]
    assert [cell["status"] for cell in cells] == ["passed"] * 4


def test_a_case_file_in_an_old_encoding_and_a_known_price(program, server):
    question = "请把这句话翻译成英文，并且说明理由。"
    (program.folder / "cases.csv").write_bytes(f"input\n{question}\n".encode("gbk"))
    path = program.project(models=["openai/gpt-4o"])
    assert program.json("eval", path, "--cases", "cases.csv", "--dry-run")["cost"] > 0
    program.connect(server)
    program.run("eval", path, "--cases", "cases.csv", "--model", "test/tiny")
    assert server.requests[-1].body["messages"][0]["content"] == question


def test_a_python_check_has_the_standard_library(program, server):
    imports = "import csv, difflib, fractions, statistics, tomllib, unittest.mock, wave, xml.dom.minidom, zoneinfo"
    program.write("checks.py", f"{imports}\ndef good(answer, values):\n    return answer == 'Hello.'\n")
    program.connect(server)
    path = program.project(cases=[{"input": "x"}], checks=[{"type": "python", "value": "checks.py:good"}])
    assert program.json("eval", path, "--trust")["cells"][0]["status"] == "passed"


def test_functions_mcp_servers_and_the_terminal(program, server):
    program.write("tools.py", 'def twice(n: int):\n    """Doubles."""\n    return 2 * n\n')
    shutil.copy(SDK_SERVER, program.folder / "server.py")
    tools = [{"python": "tools.py:twice"}, {"mcp": {"command": ["python", "server.py"]}}, {"builtin": "terminal"}]
    wanted = ("twice", {"n": 21}), ("add", {"a": 1, "b": 2}), ("terminal", {"command": "echo hi"})
    assert tool_results(program, server, tools, *wanted, stdin="y\n") == ["42", "3", "hi\nExit status: 0"]


def test_a_missing_package_is_explained(standalone, server):
    standalone.write("tools.py", "import pandas\ndef f():\n    pass\n")
    (result,) = tool_results(standalone, server, [{"python": "tools.py:f"}], ("f", {}))
    assert "No module named 'pandas'. The stand-alone application cannot take more Python packages" in result
    path = standalone.project(tools=[{"mcp": {"command": ["python", "tools.py"]}}], agent=AGENT)
    said = standalone.run("run", path, "--var", "input=Go", "--trust", status=None).stderr
    assert "No module named 'pandas'\nThe stand-alone application" in said


@linux_only
def test_a_projects_programs_are_not_given_our_libraries(program, server):
    program.write("tools.py", "import subprocess\ndef env():\n    return subprocess.getoutput('env')\n")
    tools = [{"python": "tools.py:env"}, {"builtin": "terminal"}]
    results = tool_results(program, server, tools, ("env", {}), ("terminal", {"command": "env"}), stdin="y\n")
    assert [("HOME=" in each, "LD_LIBRARY_PATH" in each, "_PYI" in each) for each in results] == [
        (True, False, False)
    ] * 2


@linux_only
def test_git_and_the_browser_get_the_users_own_library_path(standalone):
    """Unlike a project's code, they inherit the whole environment. Every executable restores it in the same way."""
    standalone.path = standalone.path.resolve().with_stem("workbench-python")
    standalone.variables["LD_LIBRARY_PATH"] = "/opt/own"
    lines = standalone.run("-c", "import os; os.system('env')").stdout.splitlines()
    assert [line for line in lines if line.startswith(("LD_", "_PYI", "QT_"))] == ["LD_LIBRARY_PATH=/opt/own"]


def test_every_export_and_an_import(program, server):
    program.connect(server)
    path = program.project({"system": "Be brief."}, variables={"input": "x"}, cases=[{"input": "y"}])
    for name, chosen in FORMATS.items():
        program.run("export", path, "--to", name, "--out", f"out{chosen.suffix}")
        assert "Be brief." in (program.folder / f"out{chosen.suffix}").read_text(encoding="utf-8")
    assert program.json("import", "out.prompty", "--out", "back.json")["format"] == "prompty"
    assert program.json("render", "back.json", "--var", "input=x")["messages"][0]["content"] == "Be brief."


def test_the_optimiser_with_a_model_that_rewrites(program, server, other_server):
    program.connect(server)
    program.run("connection", "add", "wise", "--base-url", other_server.url)
    server.script, other_server.script = [learner], [says("```\nName the team in capitals.\n```")]
    path = program.project(START, cases=tickets(45), checks=EQUALS)
    result = program.json("optimize", path, "--budget", 300, "--reflect", "wise/large", "--max-examples", 0)
    assert (result["held_out"] > 0, len(other_server.requests) > 0) == (True, True)


@linux_only
def test_the_keyring_is_found_and_keeps_the_key(program, server, home, gnome_keyring):
    del program.variables["PYTHON_KEYRING_BACKEND"]
    program.variables["DBUS_SESSION_BUS_ADDRESS"] = gnome_keyring.bus_address
    program.connect(server, "--key-stdin", stdin=KEY)
    program.run("run", program.project(), "--var", "input=x")
    assert (server.requests[-1].headers["authorization"], files_holding(KEY, home)) == (f"Bearer {KEY}", [])


@linux_only
def test_a_socks_proxy(program, server, microsocks):
    program.connect(server, "--proxy", f"socks5://127.0.0.1:{microsocks.port}")
    error = program.json("run", program.project(params={"retries": 0}), "--var", "input=x", status=3)[0]["error"]
    assert error["kind"] == "proxy"  # it spoke SOCKS, and was asked for a password


@linux_only
def test_no_command_loads_qt(program):
    program.variables["LD_DEBUG"] = "files"
    loaded = program.run("render", program.project(), "--var", "input=x").stderr
    assert ("libc.so" in loaded, "libQt6" in loaded) == (True, False)


def test_the_licences_are_those_of_what_is_bundled(standalone):
    folder = standalone.path.resolve().parent
    if sys.platform == "darwin":
        folder = folder.with_name("Resources")
    text = (folder / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8")
    index = text.partition("=====")[0]
    for name in ("PySide6_Essentials", "Python 3.", "pyinstaller", "onnxruntime", "Jinja2", "keyring"):
        assert f"\n  {name}" in index
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert "pytest" not in index
    assert [*folder.rglob("*VirtualKeyboard*"), *folder.rglob("libreadline*")] == []
