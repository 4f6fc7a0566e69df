"""A folder for the manual's examples, and a shell in which only the scripted server can be reached."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys

from tests.support.evaluations import asked
from tests.support.server import says
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.folders import Folders
from workbench.core.resources import resource_path

MODEL = "llamacpp/tiny"
_CONNECTIONS = ("llamacpp", "ollama", "openai", "anthropic", "work")
_CASES = 18  # the fewest that the optimiser takes
_ADDRESS = re.compile(r"https?://[^\s/'\"]+")

# Every Python that an example starts loads this first.
_FENCE = """
import sys

def refuse_others(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise ConnectionRefusedError("an example may look up no name")
    if event == "socket.connect" and isinstance(arguments[1], tuple) and arguments[1][:2] != ("127.0.0.1", {port}):
        raise ConnectionRefusedError("an example may reach only the test's server")

sys.addaudithook(refuse_others)
"""
_PROGRAMS = {"python": "", "workbench": "-m workbench"}


def ticket_labels():
    with resource_path("examples", "en", "tickets.csv").open(encoding="utf-8", newline="") as file:
        return {row["input"]: row["expected"] for row in csv.DictReader(file)}


class Sandbox:
    def __init__(self, root, server):
        self.folder, self.server, self._programs = root / "project", server, root / "bin"
        self.folder.mkdir()
        self._programs.mkdir()
        (self._programs / "sitecustomize.py").write_text(_FENCE.format(port=server.server_port))
        for name, arguments in _PROGRAMS.items():
            self.add_program(name, f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        self.labels = ticket_labels()  # what the model answers, by input
        server.script = [lambda body: says(self.labels.get(asked(body), "Fine."))]
        for name in _CONNECTIONS:
            ConnectionStore(Folders.for_user()).save(Connection(name, "llamacpp", base_url=server.url))

    def add_program(self, name, script):
        (self._programs / name).write_text(script, encoding="utf-8")
        (self._programs / name).chmod(0o755)

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (self.folder / name).write_text(text, encoding="utf-8")

    def furnish(self):
        """With the files that the pages name."""
        examples = shutil.copytree(resource_path("examples", "en"), self.folder, dirs_exist_ok=True)
        lines = (examples / "tickets.csv").read_text(encoding="utf-8").splitlines(keepends=True)[: _CASES + 1]
        router, sql = (json.loads((examples / f"{name}.json").read_bytes()) for name in ("ticket-router", "sql-writer"))
        for name in ("my-prompt.json", "router.json", "prompts/router.json"):
            self.write(name, router | {"models": [MODEL]})
        for name in ("tickets.csv", "cases.csv", "prompts/tickets.csv"):
            self.write(name, "".join(lines))
        terse = {"terse": {"params": {"max_tokens": 64}}}
        self.write("sql-writer.json", sql | {"models": [MODEL], "variants": terse})
        (self.folder / "chat.json").unlink()  # an import makes it
        self.write("chat.prompty", "---\nname: Chat\n---\nsystem:\nBe brief.\n\nuser:\n{{ input }}\n")

    def run(self, script):
        """With each address in it turned into the server's. Returns what it printed."""
        variables = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
        variables |= {"PATH": f"{self._programs}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(self._programs)}
        variables |= {"HF_HUB_OFFLINE": "1", "HOME": str(self.folder), "GITHUB_STEP_SUMMARY": "summary.md"}
        command = ["bash", "-e", "-o", "pipefail", "-c", _ADDRESS.sub(self.server.url, script)]
        result = subprocess.run(
            command, cwd=self.folder, env=variables, input="", capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, f"{script}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    def run_python(self, code):
        self.write("example.py", code)
        return self.run("python example.py")
