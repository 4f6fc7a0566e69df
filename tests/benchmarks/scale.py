"""Many cells, many runs and a long answer, each beside a tenth of it."""

import time
from contextlib import closing

from tests.benchmarks.evaluation import evaluated, project
from tests.benchmarks.measuring import Row, figures, medians, new_home
from tests.benchmarks.screen import own_screen
from tests.history.runs import version_of
from tests.support.projects import project_of, write_project
from workbench.core.chunks import Finish, Sent, TextDelta, Usage
from workbench.core.folders import Folders
from workbench.history.records import Asked
from workbench.history.store import History

_MOST_RATIO = 12
_FLUID = {"longest stall meanwhile": 3, "scrolling, a frame": 2}  # these should hardly grow with the size at all
_FILLER = " The parcel came late, but the lamp is just as it was described." * 4


def _compared(title, baseline, whole, tenth):
    for index, name in enumerate(whole):
        work = f"… {name}" if index else f"{title}: {name}"
        yield Row(work, "" if index else baseline, whole[name], tenth[name], "s", _FLUID.get(name, _MOST_RATIO))


def _cells(folder, count):
    with new_home(folder):
        path = project(folder, count // 2)
        command = evaluated(path)
        return {"`workbench eval`": command["seconds"], **figures("tests.benchmarks.windows.cells", path)}, command[
            "MiB"
        ]


def cell_rows(folder):
    with own_screen(folder):
        (whole, memory), (tenth, less_memory) = _cells(folder, 100_000), _cells(folder, 10_000)
    yield from _compared("100,000 cells", "10,000", whole, tenth)
    yield Row("… memory of `workbench eval`", "", memory, less_memory, "MiB")


def _record_runs(path, count):
    """Each has a prompt and an answer of its own."""
    written = project_of({"purpose": "{{ text }}"})
    with closing(History(Folders.for_user())) as history:
        for number in range(count):
            prompt = f"Review {number}:{_FILLER}"
            body = {"messages": [{"role": "user", "content": prompt}]}
            asked = Asked(version_of(written, text=prompt), "http://127.0.0.1/v1", body, f"{number:06x}", ())
            tape = history.begin(asked, prompt, path, lambda _: None)
            for chunk in (Sent(), TextDelta(f"Answer {number}:{_FILLER}"), Usage(70, 70), Finish("stop")):
                tape.add(chunk)
            tape.end()
            if number % 500 == 0:
                tape.writes[-1].result()


def _runs(folder, count):
    path = write_project(folder / "runs.json", {"purpose": "Hi"}, models=["bench/a"])
    with new_home(folder):
        began = time.perf_counter()
        _record_runs(path, count)
        recording = time.perf_counter() - began
        [view] = medians(3, lambda: figures("tests.benchmarks.windows.runs", path, count))
    return {"recording them": recording, **view}


def run_rows(folder):
    with own_screen(folder):
        yield from _compared("100,000 runs in History", "10,000", _runs(folder, 100_000), _runs(folder, 10_000))


def _line(folder, characters):
    path = write_project(folder / "line.json", {"purpose": "Hi"}, models=[f"bench/line-{characters}"])
    with new_home(folder):
        return figures("tests.benchmarks.windows.long_line", path, characters)


def line_rows(folder):
    with own_screen(folder):
        whole, tenth = medians(3, lambda: _line(folder, 1_000_000), lambda: _line(folder, 100_000))
    yield from _compared("A 1 MB answer on one line", "100 KB", whole, tenth)
