"""The real program on a real X server, driven from outside."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.command import COMMAND, workbench
from tests.support.projects import write_project


def wait_for(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError(f"never became true: {condition.__code__}")


@contextmanager
def window(display, *arguments):
    environment = {**os.environ, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=environment, capture_output=True, text=True).stdout.strip()

    with subprocess.Popen([*COMMAND, *arguments], env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = wait_for(lambda: xdotool("search", "--onlyvisible", "--pid", str(process.pid)))
            xdotool("windowfocus", "--sync", found.split()[0])
            yield process, xdotool
        finally:
            process.kill()


def test_edits_and_answers_come_back_after_a_kill(xvfb, server, tmp_path, home):
    workbench("connection", "add", "test", "--base-url", server.url)
    path = write_project(tmp_path / "p.json", {"purpose": ""}, models=["test/tiny"])
    with window(xvfb, path) as (_, xdotool):
        xdotool("type", "draft 41")
        xdotool("key", "ctrl+Return")
        wait_for(lambda: any(b"Hello." in draft.read_bytes() for draft in home.glob("drafts/*/draft.json")))
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "draft 41"}]
    assert "draft 41" not in path.read_text()

    with window(xvfb) as (process, xdotool):
        xdotool("key", "ctrl+s")
        wait_for(lambda: "draft 41" in path.read_text())
        xdotool("key", "ctrl+q")
        assert (process.wait(60), "Traceback" in process.stderr.read()) == (0, False)
    assert json.loads(path.read_bytes())["session"]["columns"][0]["answers"][0]["text"] == "Hello."
    assert list(home.glob("drafts/*")) == []


@pytest.mark.skipif(sys.platform == "win32", reason="there Qt shows a box of its own")
def test_a_display_that_qt_cannot_use_leads_to_the_doctor():
    environment = {**os.environ, "QT_QPA_PLATFORM": "nonesuch"}
    result = subprocess.run(COMMAND, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 2 and '"nonesuch"' in result.stderr and "workbench doctor" in result.stderr
