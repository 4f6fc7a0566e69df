"""`workbench eval` and `run`, beside promptfoo.

promptfoo posts an event to its makers even with telemetry off, so all of this runs in a network namespace of its own.
"""

import json
import os
import socket
import sys
from pathlib import Path

from tests.benchmarks.evaluation import AT_ONCE, CASES, CHECKS, PROMPT, ROUNDS, evaluated, project, used
from tests.benchmarks.measuring import Row, measured, medians, new_home, python
from tests.support.outside import TOOLS, offline_command
from tests.support.projects import write_project

_SWITCHES = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


def _promptfoo(folder, url, models, tests):
    settings = {"apiBaseUrl": url, "apiKey": "none"}
    providers = [{"id": f"openai:chat:{model}", "config": settings} for model in models]
    config = {"prompts": [PROMPT], "providers": providers, "defaultTest": {"assert": CHECKS}, "tests": tests}
    (folder / "peer.json").write_text(json.dumps(config))
    command = [TOOLS / "node/bin/node", TOOLS / "npm/node_modules/.bin/promptfoo", "eval", "-c", "peer.json"]
    command += ["--no-cache", "-j", str(AT_ONCE), "--no-table", "--no-progress-bar"]
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return used(command, cwd=folder, env=variables | {f"PROMPTFOO_DISABLE_{name}": "1" for name in _SWITCHES})


def _measure(folder):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "it must be offline"
    many, values = project(folder, CASES), {"text": "I liked it"}
    one = write_project(folder / "one.json", {"purpose": PROMPT}, variables=values, models=["bench/a"])
    with new_home(folder) as url:
        single = (
            lambda: used(python("workbench", "run", one)),
            lambda: _promptfoo(folder, url, "a", [{"vars": values}]),
        )
        medians(1, *single)  # each makes its database
        ours, theirs = medians(
            ROUNDS, lambda: evaluated(many), lambda: _promptfoo(folder, url, "ab", f"file://{CASES}.csv")
        )
        run, their_run = medians(5, *single)
    return [
        Row("`workbench eval`, 1,000 cases × 2 models: CPU", "promptfoo", ours["cpu"], theirs["cpu"], "s", 1 / 4),
        Row("… memory", "", ours["MiB"], theirs["MiB"], "MiB", 1 / 3),
        Row("`workbench run`, one case", "promptfoo", run["seconds"], their_run["seconds"], "s", 1 / 3),
    ]


def rows(folder):
    output = measured([*offline_command(), *python("tests.benchmarks.peer", folder)]).output
    return [Row(*row) for row in json.loads(output.splitlines()[-1])]


if __name__ == "__main__":
    print(json.dumps(_measure(Path(sys.argv[1]))))
