"""Measures `workbench eval` and the Test view, each beside its baseline. docs/performance.md has the method."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.projects import write_project

AT_ONCE, ROUNDS = 16, 5
CHECKS = [{"type": "contains", "value": "positive"}, {"type": "regex", "value": "^[a-z]+$"}]


class Used(NamedTuple):
    cpu: float
    mebibytes: float
    output: str


def measured(module, *arguments):
    """The children that it waited for are counted in its CPU time."""
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    assert process.returncode == 0, text
    return Used(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def project(folder, url, cases):
    os.environ["WORKBENCH_HOME"] = str(folder / f"home-{cases}")
    measured("workbench", "connection", "add", "instant", "--base-url", url)
    lines = (f"Review number {number}: I liked it\n" for number in range(cases))
    (folder / f"{cases}.csv").write_text("text\n" + "".join(lines))
    fields = {"models": ["instant/a", "instant/b"], "cases": f"{cases}.csv", "checks": CHECKS}
    return write_project(folder / f"{cases}.json", {"purpose": "Classify the sentiment: {{ text }}"}, **fields)


def evaluated(path):
    return measured("workbench", "eval", path, "--no-cache", "--concurrency", AT_ONCE)


def report(work, ours, baseline, unit):
    print(f"{work:<52}{ours:>10.3f}{baseline:>10.3f} {unit:<4}{ours / baseline:>7.2f}×", flush=True)


def main(folder, url):
    print(f"{'':<52}{'measured':>10}{'baseline':>10}")
    path, bare = (
        project(folder, url, 1000),
        ("tests.benchmarks.bare_httpx", f"{url}/v1/chat/completions", 2000, AT_ONCE),
    )
    rounds = [(evaluated(path).cpu, measured(*bare).cpu) for _ in range(ROUNDS)]
    report("2,000 calls against bare httpx: CPU", *map(statistics.median, zip(*rounds, strict=True)), "s")
    single = statistics.median(measured(*bare[:-1], 1).cpu for _ in range(ROUNDS))
    report("The same against one call at a time: CPU", statistics.median(ours for ours, _ in rounds), single, "s")
    runs, views = [], []
    for cases in (50_000, 5000):
        runs.append(evaluated(path := project(folder, url, cases)))
        views.append(json.loads(re.search(r"\{.*\}", measured("tests.benchmarks.cases_table", path).output)[0]))
    report("100,000 cells against 10,000: CPU", runs[0].cpu, runs[1].cpu, "s")
    report("100,000 cells against 10,000: memory", runs[0].mebibytes, runs[1].mebibytes, "MiB")
    for name in views[0]:
        report(f"The same in the Test view: {name}", views[0][name], views[1][name], "s")


if __name__ == "__main__":
    os.environ |= {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring", "QT_QPA_PLATFORM": "offscreen"}
    serving = [sys.executable, "-m", "tests.benchmarks.instant_server"]
    with (
        subprocess.Popen(serving, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        main(Path(scratch), f"http://127.0.0.1:{int(server.stdout.readline())}")
