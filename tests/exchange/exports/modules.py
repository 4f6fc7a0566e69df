"""Exports modules, and runs them in one process for each language, in which this product cannot be imported."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from workbench.calls.compose import compose
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.exchange.exports.result import save

_PYTHON = """
import json, runpy, sys
sys.modules["workbench"] = None
loaded, results = {}, []
for path, function, variables in json.load(sys.stdin):
    loaded[path] = loaded.get(path) or runpy.run_path(path)
    try:
        results.append(loaded[path][function](**variables))
    except Exception as error:
        results.append({"raised": f"{type(error).__name__}: {error}"})
print(json.dumps(results))
"""
_NODE = """
import { readFileSync } from "node:fs";
const results = [];
for (const [path, name, variables] of JSON.parse(readFileSync(0, "utf8"))) {
  const module = await import(path);
  try {
    results.push(await module[name](variables));
  } catch (error) {
    results.push({ raised: String(error) });
  }
}
console.log(JSON.stringify(results));
"""


@dataclass
class Modules:
    language: str
    command: list
    folder: Path
    services: object
    written: list = field(default_factory=list)
    dropped: tuple = ()

    def export(self, project, folder=None, **options):
        path = self.folder / f"prompt-{len(self.written)}{FORMATS[self.language].suffix}"
        order = Order(project, folder or self.folder, project.columns()[0], path.name, **options)
        result = export(self.language, order, self.services.bench)
        save(result, path, project, None)
        self.written.append(path)
        self.dropped = result.dropped
        return path

    def run(self, jobs, **variables):
        """Each job is a module, a function and its values. An exception gives {"raised": …}."""
        asked = json.dumps([[str(path), function, values] for path, function, values in jobs])
        done = subprocess.run(
            self.command, input=asked, capture_output=True, text=True, env=os.environ | variables, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def own_request(self, project, values, folder=None):
        """The workbench's, or None if it refuses."""
        try:
            composition = compose(project, project.columns()[0], folder or self.folder, self.services.templates, values)
            composition.prompt.check()
            return self.services.prepare(composition).request.body
        except InputError:
            return None

    def assert_same_requests(self, trials):
        """Each is a module, its project, its values and the project's folder."""
        results = self.run((path, "request", values) for path, _, values, _ in trials)
        for (path, project, values, folder), result in zip(trials, results, strict=True):
            own = self.own_request(project, values, folder)
            assert (None if own is None and "raised" in result else result) == own, (path, values)
        return results


@pytest.fixture(params=["python", "typescript"])
def modules(request, services, tmp_path):
    if request.param == "python":
        return Modules("python", [sys.executable, "-I", "-W", "error", "-c", _PYTHON], tmp_path, services)
    command = [request.getfixturevalue("node"), "--input-type=module", "--eval", _NODE]
    return Modules("typescript", command, tmp_path, services)
