"""Runs a prompt 1,000 times in the real window, and prints the resident MiB of the process and its workers as JSON.

Each run follows an edit, and streams 50 chunks from the scripted server, which has a process of its own.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from contextlib import aclosing
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.support.projects import write_project
from tests.support.window import Driver, activate, fill
from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.core.folders import Folders
from workbench.ui.event_loop import EventLoop
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow

_MARKS = (100, 1000)
_SERVER = """
import sys
from tests.support.server import Server, says
server = Server()
server.script = [lambda _: says(*(f"Word {n} of answer {len(server.requests)}. " for n in range(50)))]
print(server.url, flush=True)
sys.stdin.read()
"""


def resident_mib(without):
    """Of this process and its children. `ps` is on macOS too."""
    with subprocess.Popen(["ps", "-A", "-o", "pid=,ppid=,rss="], stdout=subprocess.PIPE, text=True) as listing:
        rows = [[int(each) for each in line.split()] for line in listing.stdout]
    own = (kib for pid, parent, kib in rows if os.getpid() in (pid, parent) and pid not in (without, listing.pid))
    return round(sum(own) / 1024, 1)


async def measure(folder, url, server_pid):
    layers = {"system": "You are a patient tutor. " * 40, "purpose": "Hi"}
    path, figures = write_project(folder / "p.json", layers, models=["test/tiny"]), {}
    async with aclosing(Services(Folders.under(folder))) as services:
        services.connections.save(Connection("test", "vllm", base_url=url))
        app = Driver(MainWindow(services, [path]))
        app.window.showNormal()
        app.window.resize(1440, 900)
        await activate(app.window)
        for number in range(1, _MARKS[-1] + 1):
            fill(app.editor("purpose"), f"Q{number}")
            await app.preview()
            assert f"Word 49 of answer {number}." in await app.run()
            if number in _MARKS:
                figures[f"after_{number}"] = resident_mib(server_pid)
        await app.window.shut_down(keep_drafts=False)
    return figures


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, "-c", _SERVER], cwd=Path(__file__).parents[2], **pipes) as server,
        collected_on_this_thread(),
        asyncio.Runner(loop_factory=partial(EventLoop, application)) as runner,
    ):
        print(json.dumps(runner.run(measure(Path(folder), server.stdout.readline().strip(), server.pid))))


if __name__ == "__main__":
    main()
