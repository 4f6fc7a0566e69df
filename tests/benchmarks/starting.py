"""From the start of the process to a painted window."""

import shutil
import subprocess
import time

from tests.benchmarks.measuring import Row, medians, new_home, python, resident
from tests.benchmarks.screen import own_screen
from workbench.core.resources import resource_path

_ROUNDS, _SETTLING_SECONDS = 11, 1.5
_PREVIEW_LINES = range(150, 250, 5)


def _started(screen, command):
    blank, began = screen.line(600), time.perf_counter()
    with subprocess.Popen(command) as process:
        while screen.line(600) == blank:
            assert process.poll() is None
            time.sleep(0.002)
        painted = settled = time.perf_counter()
        shown = list(map(screen.line, _PREVIEW_LINES))
        while (now := time.perf_counter()) < painted + _SETTLING_SECONDS:
            time.sleep(0.005)
            if shown != (shown := list(map(screen.line, _PREVIEW_LINES))):
                settled = now
        memory = resident(process.pid)
        process.terminate()
    while screen.line(600) != blank:
        time.sleep(0.01)
    return {"painted": painted - began, "settled": settled - began, "MiB": sum(memory.values()), "all": len(memory)}


def rows(folder):
    examples = shutil.copytree(resource_path("examples", "en"), folder / "examples")
    commands = python("workbench", examples / "sql-writer.json"), python("tests.benchmarks.baselines.window")
    with own_screen(folder) as screen, new_home(folder):
        works = [lambda command=command: _started(screen, command) for command in commands]
        medians(1, *works)  # fills the caches of fonts and bytecode
        ours, bare = medians(_ROUNDS, *works)
    assert ours["all"] > 1, "the project should need a render worker"
    yield Row("Start to a painted window", "A bare `QMainWindow`", ours["painted"], bare["painted"], "s", 3.5)
    yield Row("… until the preview is in it too", "", ours["settled"], bare["painted"], "s")
    yield Row("… memory by then", "", ours["MiB"], bare["MiB"], "MiB", 3)
