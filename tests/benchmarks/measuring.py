"""Runs a program, and counts what it and its workers use."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_SAMPLE_SECONDS = 0.05


class Row(NamedTuple):
    work: str
    baseline: str
    measured: float
    baselines: float
    unit: str
    most: float | None = None  # the target for the ratio


class Used(NamedTuple):
    seconds: float
    cpu: float
    mebibytes: float
    output: str


def python(module, *arguments):
    return [sys.executable, "-m", module, *map(str, arguments)]


def resident(pid, field="VmHWM"):
    """The MiB of a process and of each of its descendants: at their peak, or with "VmRSS" now."""
    found = {}
    with suppress(OSError, IndexError):  # it has just ended
        found[pid] = int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                found |= resident(int(child), field)
    return found


def measured(command, **options):
    """Memory is the sum of the processes' peaks. The CPU time includes that of the children that it waited for."""
    seen, has_ended = {}, threading.Event()

    def sample():
        while not has_ended.wait(_SAMPLE_SECONDS):
            seen.update(resident(process.pid))

    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        has_ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    assert process.returncode == 0, f"{command} ended with {process.returncode}:\n{text[-4000:]}"
    assert not (left := [pid for pid in seen if Path(f"/proc/{pid}").exists()]), f"{left} outlived it, uncounted"
    return Used(seconds, usage.ru_utime + usage.ru_stime, sum(seen.values()), text)


def figures(module, *arguments):
    """For a program that times itself, and ends by printing a JSON object."""
    return json.loads(measured(python(module, *arguments)).output.splitlines()[-1])


def medians(rounds, *works):
    """Each work gives a dict of figures. They take turns, so that a slow spell of the machine meets them all."""
    results = zip(*([work() for work in works] for _ in range(rounds)), strict=True)
    return [{name: statistics.median(each[name] for each in runs) for name in runs[0]} for runs in results]


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]


@contextmanager
def new_home(folder):
    """With the connection `bench`, to a server in a process of its own. Gives the server's address."""
    os.environ["WORKBENCH_HOME"] = tempfile.mkdtemp(dir=folder)
    with subprocess.Popen(python("tests.benchmarks.server"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        url = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        measured(python("workbench", "connection", "add", "bench", "--base-url", url))
        yield url
