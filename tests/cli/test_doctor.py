"""`workbench doctor`. Each preset of a local server is first pointed at a port of the test's own."""

import json
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import COMMAND, workbench_json
from tests.support.local_servers import LOCAL_PRESETS
from tests.support.projects import KEY
from tests.support.server import Reply, fails
from workbench.app.doctor import servers, trial
from workbench.app.doctor.connections import check_connections
from workbench.app.doctor.display import check_display, debian_package
from workbench.app.doctor.embedded import check_embedded
from workbench.app.doctor.folders import check_folders
from workbench.app.doctor.settings import check_settings
from workbench.core.folders import Folders


def by_name(findings, topic):
    return {each.name: each for each in findings if each.topic == topic}


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def one_latin_font(folder):
    [font, *_] = Path("/usr/share/fonts").rglob("DejaVuSans.ttf")
    (folder / font.name).symlink_to(font)
    (folder / "fonts.conf").write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{folder}</cachedir></fontconfig>")
    return str(folder / "fonts.conf")


def test_the_command_reports_everything_and_changes_nothing(own_local_servers, server, connect, home, monkeypatch):
    connect(name="gateway", base_url="https://llm.example/v1", key_variable="GATEWAY_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("HTTPS_PROXY", server.url.replace("//", "//ada:proxy-password@"))
    before = files_in(home)
    status, report = workbench_json("doctor")
    found = {(each["topic"], each["name"]): each for each in report["findings"]}
    assert (status, list(report), files_in(home)) == (1, ["version", "findings"], before)
    assert {tuple(each) for each in found.values()} == {("topic", "name", "status", "message", "fix", "models")}
    assert (
        " ".join(dict.fromkeys(topic for topic, _ in found)) == "display keyring connections servers embedded folders"
    )
    [problem] = [each for each in found.values() if each["status"] == "problem"]
    assert (problem["name"], "GATEWAY_API_KEY" in problem["fix"]) == ("gateway", True)
    assert found["servers", "vllm"]["models"] == ["vllm/tiny", "vllm/large"]
    assert f"through {server.url}, from HTTPS_PROXY" in found["connections", "openai"]["message"]
    assert "offscreen" in found["display", "qt"]["message"]
    assert "not downloaded" in found["embedded", "local/smollm2-360m"]["message"]
    assert [secret for secret in (KEY, "proxy-password") if secret in json.dumps(report)] == []
    # The server is the proxy too, so a hosted service would show here.
    assert {each.path for each in server.requests} == {"/v1/models", "/api/tags"}


def test_a_fresh_machine_without_display_or_network_has_no_problem(without_network, home, monkeypatch):

    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WORKBENCH_LANGUAGE", "zh")
    result = subprocess.run([*without_network, *COMMAND, "doctor"], capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stderr, files_in(home)) == (0, "", {})
    assert "ollama serve" in result.stdout
    assert result.stdout.endswith("\n没有问题。\n")


async def test_each_fault_of_a_saved_server_has_its_fix(
    own_local_servers, services, connect, other_server, monkeypatch
):
    monkeypatch.setattr(servers, "PATIENCE_SECONDS", 1)
    monkeypatch.setenv("LAB_API_KEY", KEY)
    replies = {
        "strict": fails(401, f"Wrong key {KEY}"),
        "empty": Reply([b'{"data": []}']),
        "stuck": Reply([], before=other_server.gate()),
    }
    other_server.by_path = lambda path: replies[path.split("/")[1]]
    for name in replies:
        connect(name=name, base_url=f"{other_server.url}/{name}", key_variable="LAB_API_KEY")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        connect("ollama", name="stopped", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        found = by_name(await check_connections(services), "servers")
    assert [(found[name].status, found[name].fix.split(".")[0]) for name in (*replies, "stopped")] == [
        ("problem", "Enter the key under Models > Connections"),
        ("note", "Load a model in the server"),
        ("problem", "Wait until it has loaded its model, or restart it"),
        ("problem", "Start it with “ollama serve”"),
    ]
    assert KEY not in found["strict"].message


async def test_a_local_address_behind_a_proxy_is_not_asked(own_local_servers, services, connect, other_server):
    connect(name="far", proxy=other_server.url)
    findings = await check_connections(services)
    assert ("far" in by_name(findings, "servers"), other_server.requests) == (False, [])
    assert f"through {other_server.url}" in by_name(findings, "connections")["far"].message


async def test_a_proxy_on_this_machine_that_is_not_running_is_one_problem(own_local_servers, services, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:proxy-password@{address}")
        [problem] = [each for each in await check_connections(services) if each.status == "problem"]
    assert problem.message == f"The proxy http://{address} is not running."


async def test_a_proxy_that_has_lost_its_password_is_noted(own_local_servers, services, connect, other_server):
    connect(name="far", proxy=other_server.url.replace("//", "//ada@"))
    found = by_name(await check_connections(services), "connections")["proxy"]
    assert (found.status, found.message) == ("note", "far: Its proxy has a user, but no password.")


async def test_a_broken_proxy_variable_is_one_problem(own_local_servers, services, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "ftp://ada:proxy-password@nowhere")
    [problem] = [each for each in await check_connections(services) if each.status == "problem"]
    assert "HTTPS_PROXY is not a usable proxy" in problem.message
    assert "proxy-password" not in problem.message


async def test_variables_that_each_call_would_refuse_are_problems(own_local_servers, services, connect, monkeypatch):
    header = {"header_names": ("X-Team",), "header_variables": (("X-Team", "TEAM_NAME"),)}
    connect(name="team", base_url="https://llm.example/v1", **header)
    connect(name="gateway", base_url=f"https://llm.example/{KEY}/v1")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-pasted\u200b")
    found = by_name(await check_connections(services), "connections")
    assert [found[name].status for name in ("team", "anthropic", "gateway")] == ["problem", "problem", "ok"]
    assert ("TEAM_NAME" in found["team"].message, "ANTHROPIC_API_KEY" in found["anthropic"].message) == (True, True)
    assert KEY not in found["gateway"].message


def test_a_damaged_catalogue_and_price_list_are_named(services, home):
    assert list(check_settings(services.prices)) == []
    for name in ("catalogue.json", "prices.json"):
        (home / name).write_text("{")
    found = [(each.status, str(home / each.name) in each.message) for each in check_settings(services.prices)]
    assert found == [("problem", True), ("note", True)]


async def test_a_damaged_list_of_connections_is_named(services, home):
    (home / "connections.json").write_text("{")
    [keyring, problem] = await check_connections(services)
    assert (keyring.status, problem.status, str(home) in problem.message) == ("note", "problem", True)


async def test_a_locked_keyring_is_reported_and_left_locked(gnome_keyring, own_local_servers, services):
    assert (await check_connections(services))[0].message == "SecretService Keyring is ready to store keys."
    gnome_keyring.lock()
    findings = await check_connections(services)
    assert (findings[0].status, findings[0].message) == ("problem", "The system keyring is locked.")
    assert {by_name(findings, "connections")[name].status for name in LOCAL_PRESETS} == {"problem"}
    assert not gnome_keyring.is_unlocked()


async def test_qt_starts_on_a_real_display_and_misses_chinese_only_in_chinese(xvfb, tmp_path, monkeypatch, request):
    for name, value in {"DISPLAY": xvfb, "QT_QPA_PLATFORM": "xcb", "FONTCONFIG_FILE": one_latin_font(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    assert [each.status for each in await check_display()] == ["ok", "note"]
    request.getfixturevalue("chinese")
    [_, fonts] = await check_display()
    assert (fonts.status, "fonts-noto-cjk" in fonts.fix) == ("problem", True)


async def test_a_platform_that_qt_lacks_is_named(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "nonesuch")
    [problem] = await check_display()
    assert (problem.status, "nonesuch" in problem.message, "Unset QT_QPA_PLATFORM" in problem.fix) == (
        "problem",
        True,
        True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only there does Qt need the system's libraries")
async def test_a_library_that_does_not_load_is_named_with_its_package(tmp_path, monkeypatch):
    (tmp_path / "libxcb-icccm.so.4").write_bytes(b"")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.delenv("DISPLAY", raising=False)
    [problem] = await check_display()
    assert "sudo apt install libxcb-icccm4" in problem.fix


def test_packages_are_named_as_the_installer_names_them(monkeypatch):
    packaging = Path(__file__).parents[2] / "packaging"
    monkeypatch.syspath_prepend(packaging)
    known = runpy.run_path(str(packaging / "qt_libraries.py"))
    needs = [*known["EVERY_PLATFORM"], *(need for each in known["BY_PLATFORM"].values() for need in each)]
    assert [debian_package(each.name) for each in needs] == [each.apt for each in needs]


@pytest.mark.parametrize(
    ("code", "cause"),
    [("raise ImportError('DLL load failed')", "DLL load failed"), ("import os; os._exit(1)", "the trial crashed")],
)
async def test_a_runtime_that_does_not_load_is_a_problem(code, cause, tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    [problem] = await check_embedded(Folders.for_user())
    assert (problem.name, cause in problem.message, bool(problem.fix)) == ("runtime", True, True)


async def test_a_trial_that_hangs_is_ended(tmp_path, monkeypatch):
    (tmp_path / "hanging.py").write_text("import time; time.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 0.1)
    assert await trial.tried("hanging") == {"failure": "no answer within 0.1 seconds"}


def test_a_file_in_place_of_a_folder_is_a_problem(tmp_path):
    (tmp_path / "cache").write_text("")
    findings = check_folders(Folders.under(tmp_path))
    assert [each.status for each in findings] == ["ok", "ok", "problem"]
    assert "cache is not a folder" in findings[2].message
