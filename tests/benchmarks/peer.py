"""`workbench eval` and `run`, beside promptfoo.

promptfoo posts an event to its makers even with telemetry off, so all of this runs in a network namespace of its own.
"""

import json
import os
import sys
from pathlib import Path

from tests.benchmarks.evaluation import AT_ONCE, CASES, CHECKS, FILTERED, PROMPT, ROUNDS, evaluated, project, used
from tests.benchmarks.measuring import Row, measured, medians, new_home, python
from tests.support.outside import TOOLS, offline_command
from tests.support.projects import write_project

_SWITCHES = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


def _promptfoo(folder, url, prompt, models, tests):
    settings = {"apiBaseUrl": url, "apiKey": "none"}
    providers = [{"id": f"openai:chat:{model}", "config": settings} for model in models]
    config = {"prompts": [prompt], "providers": providers, "defaultTest": {"assert": CHECKS}, "tests": tests}
    (folder / "peer.json").write_text(json.dumps(config))
    command = [TOOLS / "node/bin/node", TOOLS / "npm/node_modules/.bin/promptfoo", "eval", "-c", "peer.json"]
    command += ["--no-cache", "-j", str(AT_ONCE), "--no-table", "--no-progress-bar"]
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return used(command, cwd=folder, env=variables | {f"PROMPTFOO_DISABLE_{name}": "1" for name in _SWITCHES})


def _one_case(folder, url, prompt):
    values = {"text": "I liked it"}
    path = write_project(folder / "one.json", {"purpose": prompt}, variables=values, models=["bench/a"])
    works = (
        lambda: used(python("workbench", "run", path)),
        lambda: _promptfoo(folder, url, prompt, ["a"], [{"vars": values}]),
    )
    medians(1, *works)  # each makes its database
    return [each["seconds"] for each in medians(5, *works)]


def _many_cases(folder, url, prompt):
    path, tests = project(folder, CASES, prompt), f"file://{CASES}.csv"
    ours, theirs = medians(ROUNDS, lambda: evaluated(path), lambda: _promptfoo(folder, url, prompt, ["a", "b"], tests))
    return (ours["cpu"], theirs["cpu"]), (ours["MiB"], theirs["MiB"])


def _measure(folder):
    assert not Path("/proc/net/route").read_text().splitlines()[1:], "there must be no way out"
    with new_home(folder) as url:
        run, run_with_worker = (_one_case(folder, url, prompt) for prompt in (PROMPT, FILTERED))
        plain, with_worker = (_many_cases(folder, url, prompt) for prompt in (PROMPT, FILTERED))
    return [
        Row("`workbench eval`, 1,000 cases × 2 models: CPU", "promptfoo", *plain[0], "s", 1 / 4),
        Row("… with a render worker", "", *with_worker[0], "s", 1 / 4),
        Row("… memory", "", *plain[1], "MiB", 1 / 3),
        Row("… with a render worker", "", *with_worker[1], "MiB", 1 / 3),
        Row("`workbench run`, one case", "promptfoo", *run, "s", 1 / 3),
        Row("… with a render worker", "", *run_with_worker, "s", 1 / 3),
    ]


def rows(folder):
    output = measured([*offline_command(), *python("tests.benchmarks.peer", folder)]).output
    return [Row(*row) for row in json.loads(output.splitlines()[-1])]


if __name__ == "__main__":
    print(json.dumps(_measure(Path(sys.argv[1]))))
