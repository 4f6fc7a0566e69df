"""The window, driven from outside."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.server import says

needs_x11 = pytest.mark.skipif(sys.platform != "linux", reason="keys are pressed with xdotool")


def wait_for(condition, process, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert process.poll() is None, "the program has ended"
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.5)
    return result


@contextmanager
def started(program, *arguments):
    log = program.folder / "log.txt"
    with log.open("wb") as file:
        process = subprocess.Popen([program.path, *arguments], cwd=program.folder, env=program.variables, stderr=file)
    try:
        yield process, lambda: log.read_text(encoding="utf-8")
    finally:
        process.kill()
        process.wait()
        print(log.read_text(encoding="utf-8"))


def answer_in_the_window(program, display, path, look=lambda process: None):
    """Runs the project, saves it and quits, all by keys."""
    program.variables["DISPLAY"] = display

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=program.variables, capture_output=True, text=True).stdout

    with started(program, path) as (process, log):
        found = wait_for(lambda: xdotool("search", "--onlyvisible", "--pid", str(process.pid)), process)
        xdotool("windowfocus", "--sync", found.split()[0])
        xdotool("key", "ctrl+Return")
        wait_for(lambda: any(run["finish"] for run in program.json("history", "list")), process, 280)
        look(process)
        wait_for(lambda: xdotool("key", "ctrl+s") or b'"answers"' in path.read_bytes(), process)
        xdotool("key", "ctrl+q")
        assert (process.wait(60), "Traceback" in log()) == (0, False)
    return json.loads(path.read_bytes())["session"]["columns"][0]["answers"][0]


@pytest.mark.skipif(sys.platform == "linux", reason="the tests below do more")
def test_the_window_opens_and_previews(program):
    path = program.project({"purpose": "{{ 1 + 1 }}"})
    with started(program, "--verbose", path) as (process, log):
        wait_for(lambda: "Started render worker" in log(), process)
        assert "Traceback" not in log()


@needs_x11
def test_a_prompt_runs_in_a_chinese_window(program, server, xvfb):
    def look(process):
        loaded = Path(f"/proc/{process.pid}/maps").read_text()
        assert [name for name in ("libqxcb", "libqsvg", "qtbase_zh_CN.qm") if name not in loaded] == []

    program.connect(server)
    program.variables |= {"LANG": "C.UTF-8", "WORKBENCH_LANGUAGE": "zh", "QT_API": "pyqt5"}
    server.script = [says("**好**\n```python\nx = 1\n```")]
    answer = answer_in_the_window(program, xvfb, program.project({"purpose": "{{ 6 * 7 }}"}), look)
    assert (server.requests[-1].body["messages"][0]["content"], answer["text"][:5]) == ("42", "**好**")


def test_the_embedded_model_is_downloaded_and_answers(program, request):
    layers = {"purpose": "What is the capital of {{ 'france' | title }}?", "prefix": "The capital of France is"}
    path = program.project(layers, models=["local/smollm2-135m"], params={"temperature": 0, "max_tokens": 4})
    if sys.platform == "linux":
        answer = answer_in_the_window(program, request.getfixturevalue("xvfb"), path)
    else:
        (answer,) = program.json("run", path)
    assert answer["text"].startswith("The capital of France is Paris"), answer
