"""The real promptfoo, cut off from every network. A start takes seconds, so one run takes many exports."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import yaml

from tests.exchange.exports import promptfoo_server
from workbench.connections.connection import Connection

URL = f"http://127.0.0.1:{promptfoo_server.PORT}"
OWN_KEY, VENDOR_KEY = "test-key-own", "test-key-vendor"
_SWITCHES = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


@dataclass
class Run:
    requests: list
    results: list  # in the order of the tests

    def sent_to(self, model):
        return [each for each in self.requests if each["body"].get("model") == model or f"/{model}:" in each["path"]]


def connect(bench, name, preset, **settings):
    bench.connections.save(Connection(name, preset, base_url=URL, **settings))


class Promptfoo:
    def __init__(self, without_network, node, npm_folder, folders):
        program = npm_folder / "node_modules" / ".bin" / "promptfoo"
        self._command = [*without_network, sys.executable, "-I", promptfoo_server.__file__, node, program]
        self._folders = folders

    def run(self, text):
        folder = self._folders.mktemp("promptfoo")
        (folder / "config.yaml").write_bytes(text.encode())
        variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "OWN_KEY": OWN_KEY}
        variables |= dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), VENDOR_KEY)
        variables |= {f"PROMPTFOO_DISABLE_{name}": "1" for name in _SWITCHES}
        options = ["--no-cache", "--no-write", "--no-table", "--no-progress-bar", "-j", "1", "-o", "results.json"]
        command = [*self._command, "eval", "-c", "config.yaml", *options]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8")
        assert (folder / "results.json").exists(), done.stderr
        results = json.loads((folder / "results.json").read_bytes())["results"]["results"]
        return Run(json.loads(done.stdout), sorted(results, key=lambda each: each["testIdx"]))

    def run_together(self, texts):
        """Each export's tests keep their own prompt, provider and defaults."""
        whole = {"prompts": [], "providers": [], "tests": []}
        for number, config in enumerate(map(yaml.safe_load, texts)):
            label, shared = f"export {number}", config["defaultTest"]
            whole["prompts"].append(config["prompts"][0] | {"label": label})
            whole["providers"].append(config["providers"][0] | {"label": label})
            for test in config["tests"]:
                test |= {part: shared.get(part, {}) | test.get(part, {}) for part in ("vars", "options")}
                test["assert"] = [*shared.get("assert", ()), *test.get("assert", ())]
                whole["tests"].append(test | {"prompts": [label], "providers": [label]})
        return self.run(json.dumps(whole))
