"""An installed `workbench`, run in a folder and an environment that know nothing of the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.evaluations import EQUALS, LOUD, words
from tests.support.projects import write_project
from tests.tuning.labs import shouts_if

_KEPT = {"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "TEMP", "WORKBENCH_HOME", "OLLAMA_HOST"}
_FOR_DOWNLOADS = ("HF_", "SSL_CERT_")


class Program:
    def __init__(self, path, folder):
        self.path, self.folder = Path(path), folder
        self.is_standalone = self.path.resolve().with_stem("workbench-python").exists()
        self.variables = {
            name: value for name, value in os.environ.items() if name in _KEPT or name.startswith(_FOR_DOWNLOADS)
        }
        self.variables |= {
            "PATH": os.path.expandvars(r"%SYSTEMROOT%\System32") if sys.platform == "win32" else os.defpath,
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }

    def run(self, *arguments, stdin="", status=0, within=()):
        command = [*within, self.path, *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, cwd=self.folder, env=self.variables, capture_output=True, encoding="utf-8"
        )
        assert status in (result.returncode, None), result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def connect(self, server, *options, **more):
        self.run("connection", "add", "test", "--base-url", server.url, *options, **more)

    def project(self, layers=None, **fields):
        return write_project(self.folder / "p.json", layers, **{"models": ["test/tiny"], **fields})

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name


def does_the_main_job(program, server):
    """Render, run and evaluate, with a template, so that a worker has to start."""
    program.connect(server)
    layers = {"purpose": "{{ input | trim }}"}
    path = program.project(layers, variants=LOUD, cases=words(8, capitals=8), checks=EQUALS)
    server.script = [shouts_if("Shout.")]
    assert program.json("render", path, "--var", "input= 你好 ")["messages"] == [{"role": "user", "content": "你好"}]
    assert program.json("run", path, "--variant", "loud", "--var", "input=hi")[0]["text"] == "HI"
    columns = program.json("eval", path, "--report", "report.html", status=1)["columns"]
    assert [column["pass_rate"] for column in columns] == [0, 1]
    assert "loud" in (program.folder / "report.html").read_text(encoding="utf-8")
