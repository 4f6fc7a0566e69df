import asyncio
from pathlib import Path

import pytest

from tests.agent.tools.boxes import call, is_running, toolbox
from tests.support.systems import needs_posix_shell
from tests.support.window import until
from workbench.agent.tools.results import LONGEST_RESULT
from workbench.agent.tools.scratch import MOST_BYTES, MOST_NEW_FILES
from workbench.core.errors import InputError
from workbench.project.desk import ToolUse

NUMBERS = {"properties": {"a": {"type": "number"}, "b": {"type": "number", "default": 2}}, "required": ["a"]}
TERMINAL = {"builtin": "terminal"}
FUNCTIONS = """\
import os, subprocess, time
def run(code: str):
    return eval(code)
def hang(mark: str):
    child = subprocess.Popen(["sleep", "600"])
    print(os.getpid(), child.pid, file=open(mark, "w"), flush=True)
    time.sleep(600)
"""


class Willing:
    def __init__(self, delay=0):
        self.asked, self._delay = [], delay

    async def result_of(self, name, arguments):
        self.asked.append((name, arguments))
        await asyncio.sleep(self._delay)
        return "{{ typed }}"

    async def approves(self, command):
        self.asked.append(command)
        return True


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f.py").write_text(FUNCTIONS)
    return tmp_path


async def test_a_mock_renders_its_arguments_once(services, folder):
    entries = {"name": "divide", "mock": "{{ a / b }}", "parameters": NUMBERS}, {"name": "echo", "mock": "{{ x }}"}
    async with toolbox(services, folder, *entries) as box:
        assert await call(box, "divide", a=1233, b=234) == str(1233 / 234)
        assert await call(box, "divide", a=8) == "4.0"
        assert (failed := await call(box, "divide", a=1, b=0)).startswith("! The tool failed") and "zero" in failed
        assert await call(box, "echo", x="{{ 1 + 1 }}") == "{{ 1 + 1 }}"
        assert (await call(box, "echo")).startswith("! The tool failed")
        long = await call(box, "echo", x="<" + "x" * LONGEST_RESULT + ">")
        assert long[0] + long[-1] == "<>" and "[… 2 characters left out …]" in long


async def test_the_first_fitting_row_of_a_table_answers(services, folder):
    rows = [{"when": {"id": 1}, "result": {"好": True}}, {"when": {"id": 1, "x": 2}, "result": "hidden"}]
    async with toolbox(services, folder, {"name": "t", "table": rows}) as box:
        assert await call(box, "t", id=1.0, x=2) == '{"好": true}'
        assert await call(box, "t", id=True) == '! The tool has no result for the arguments {"id": true}.'


async def test_bad_calls_go_back_to_the_model(services, folder, server):
    entries = [
        {"name": "a", "mock": "ok", "parameters": NUMBERS},
        {"name": "bare"},
        {"name": "remote", "mock": "ok", "parameters": {"$ref": f"{server.url}/schema"}},
        {"name": "coded", "mock": "ok", "parameters": {"properties": {"x": {"pattern": "^A"}}}},
        {"name": "broken", "mock": "ok", "parameters": {"properties": {"x": {"type": "text"}}}},
    ]
    async with toolbox(services, folder, *entries) as box:
        assert await call(box, "b") == '! There is no tool "b". The tools are: a, bare, remote, coded, broken.'
        assert await call(box, "a", b="2") == (
            "! The arguments do not fit: b: '2' is not of type 'number'; 'a' is a required property."
        )
        used = await box.use(ToolUse(id="7", name="a", arguments="{a: 1"))
        assert (used.id, used.is_error) == ("7", True) and 'JSON object: {"a": …, "b": …}' in used.result
        assert "no source of results" in await call(box, "bare")
        assert "not in the schema itself" in await call(box, "remote") and not server.requests
        assert await call(box, "coded", x="A1") == "ok" and "does not match" in await call(box, "coded", x="B1")
        assert "its schema is not valid" in await call(box, "broken")


async def test_a_pattern_that_runs_away_is_stopped(services, folder, monkeypatch):
    monkeypatch.setattr("workbench.agent.tools.arguments._TIME_LIMIT_SECONDS", 0.3)
    entry = {"name": "t", "mock": "ok", "parameters": {"properties": {"x": {"pattern": "^(a+)+$"}}}}
    async with toolbox(services, folder, entry) as box:
        assert "could not be checked" in await call(box, "t", x="a" * 60 + "!")


async def test_the_user_may_take_longer_than_the_time_out_or_decline(services, folder):
    entry, user = {"name": "q", "ask": True, "timeout": 0.001}, Willing(delay=0.02)
    async with toolbox(services, folder, entry, user=user) as box:
        assert await call(box, "q", x=1) == "{{ typed }}" and user.asked == [("q", {"x": 1})]
    async with toolbox(services, folder, entry, TERMINAL) as box:
        assert await call(box, "q") == "! The user did not give a result."
        used = await box.use(ToolUse(id="1", name="terminal", arguments={"command": f"touch {folder}/ran"}))
        assert (used.is_error, used.approved) == (True, False) and not (folder / "ran").exists()


async def test_built_in_tools_stay_on_the_desk(services, folder):
    entries = ({"builtin": name} for name in ("calculator", "read_file", "save_file"))
    async with toolbox(services, folder, *entries, files={"a": "1"}) as box:
        before = box.files
        assert await call(box, "calculator", expression="6 * 7") == "42"
        assert await call(box, "save_file", name="./out/b.txt", text="x\r\ny") == "Saved out/b.txt."
        assert await call(box, "read_file") == "The files on the desk:\na\nout/b.txt"
        assert await call(box, "read_file", name="out\\b.txt") == "x\ny"
        assert (await call(box, "read_file", name="f.py")).startswith('! There is no file "f.py".')
        for name in ("../b", "a/b", "out"):
            assert (await call(box, "save_file", name=name, text="")).startswith("!")
        assert (before, box.files) == ({"a": "1"}, {"a": "1", "out/b.txt": "x\ny"})


@pytest.mark.parametrize("entry", [{"python": "f.py:run"}, TERMINAL, {"mcp": {"command": ["touch", "ran"]}}])
async def test_nothing_runs_without_consent(services, folder, entry):
    with pytest.raises(InputError, match="has not been allowed"):
        await toolbox(services, folder, entry, allowed=False).__aenter__()
    assert not (folder / "ran").exists()


async def test_a_function_runs_in_the_project_or_in_a_copy_of_the_desk(services, folder):
    async with toolbox(services, folder, {"python": "f.py:run"}) as box:
        assert await call(box, "run", code="os.getcwd()") == str(folder)
        assert (
            await call(box, "run", code="1/0") == "! The tool failed: f.py, line 3: ZeroDivisionError: division by zero"
        )
        box.files = {"sub/a.txt": "好"}
        code = "open('b.txt', 'wb').write(open('sub/a.txt', 'rb').read()) / 0"
        assert "ZeroDivisionError" in await call(box, "run", code=code)
        assert box.files == {"sub/a.txt": "好", "b.txt": "好"} and not (folder / "b.txt").exists()
        assert "ended unexpectedly" in await call(box, "run", code="os._exit(1)")
        (folder / "f.py").write_text(FUNCTIONS + "# changed")
        assert "has not been allowed" in await call(box, "run", code="1")


@needs_posix_shell
@pytest.mark.parametrize("tool", ["hang", "terminal"])
async def test_cancelling_ends_a_tool_and_what_it_started(services, folder, tool):
    mark = folder / "pids"
    arguments = {"mark": str(mark)} if tool == "hang" else {"command": f"sleep 600 & echo $$ $! > {mark}; wait"}
    async with toolbox(services, folder, {"python": "f.py:hang"}, TERMINAL, user=Willing()) as box:
        using = asyncio.ensure_future(call(box, tool, **arguments))
        await until(lambda: mark.exists() and mark.read_text().endswith("\n"))
        using.cancel()
        await asyncio.wait([using])
        leader, child = map(int, mark.read_text().split())
        assert using.cancelled() and not is_running(leader)
        await until(lambda: not is_running(child))


@needs_posix_shell
async def test_a_time_out_is_a_result(services, folder):
    entries = {"python": "f.py:run", "timeout": 0.05}, TERMINAL | {"timeout": 0.05}
    async with toolbox(services, folder, *entries, user=Willing()) as box:
        assert await call(box, "run", code="time.sleep(600)") == "! The tool was stopped after 0.05 seconds."
        assert await call(box, "terminal", command="sleep 600") == "! The command was stopped after 0.05 seconds."


@needs_posix_shell
async def test_the_terminal_has_no_keys_no_input_and_bounded_output(services, folder, monkeypatch):
    monkeypatch.setenv("MY_SECRET", "planted")
    async with toolbox(services, folder, TERMINAL, user=(user := Willing())) as box:
        used = await box.use(ToolUse(id="1", name="terminal", arguments={"command": "cat; env"}))
        assert used.approved and "PATH=" in used.result and "planted" not in used.result and user.asked == ["cat; env"]
        assert await call(box, "terminal", command="echo no >&2; exit 3") == "! no\nExit status: 3"
        long = await call(box, "terminal", command="seq 200000")
        assert long.startswith("1\n2\n") and long.endswith("200000\nExit status: 0") and long.count("left out") == 1
        left_running = int((await call(box, "terminal", command="sleep 600 & echo $!")).split()[0])
        await until(lambda: not is_running(left_running))


@needs_posix_shell
async def test_only_text_files_come_back_from_the_scratch_folder(services, folder):
    files = {"same": "1", "changed": "2", "gone": "3", "spoilt": "4", "venv/kept": "5"}
    commands = [
        r"printf 'a\r\nb' > changed; rm gone; printf '\0' > spoilt; mkdir d __pycache__; echo new > d/new",
        rf"echo x > __pycache__/x; printf '\377' > binary; yes | head -c {MOST_BYTES + 1} > huge; mkfifo pipe",
        f"ln -s {folder}/f.py link; ln -s {folder} linked; pwd",
    ]
    async with toolbox(services, folder, TERMINAL, files=files, user=Willing()) as box:
        place = Path((await call(box, "terminal", command="; ".join(commands))).splitlines()[0])
        assert box.files == {"same": "1", "changed": "a\nb", "spoilt": "4", "venv/kept": "5", "d/new": "new\n"}
        box.files = {"spoilt": "4", "link": "over", "linked/f.py": "written"}
        assert await call(box, "terminal", command="cat spoilt link linked/f.py; test ! -e same") == (
            "4overwritten\nExit status: 0"
        )
        assert (folder / "f.py").read_text() == FUNCTIONS
        for command in (f"touch $(seq {MOST_NEW_FILES + 5})", "true"):
            await call(box, "terminal", command=command)
            assert len(box.files) == 3 + MOST_NEW_FILES
        box.files = {f"../{folder.name}-escaped": ""}
        assert "leads out of the desk" in await call(box, "terminal", command="true")
    assert not await asyncio.to_thread(place.exists)


@needs_posix_shell
async def test_output_that_is_no_utf8_is_read_in_the_consoles_code_page(services, folder, monkeypatch):
    monkeypatch.setattr("workbench.agent.tools.terminal._CONSOLE_ENCODING", "gbk")
    async with toolbox(services, folder, TERMINAL, user=Willing()) as box:
        for command in (r"printf '\304\343\272\303'", "printf 你好"):
            assert await call(box, "terminal", command=command) == "你好\nExit status: 0"
