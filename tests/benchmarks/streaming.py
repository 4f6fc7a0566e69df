"""Eight answers at once, and a thousand in a row."""

from tests.benchmarks.measuring import Row, figures, medians, new_home
from tests.benchmarks.screen import own_screen
from tests.support.projects import write_project

_CHUNKS, _ROUNDS = 5000, 5


def rows(folder):
    model = f"paced-{_CHUNKS}"
    path = write_project(folder / "eight.json", {"purpose": "Go on."}, models=[f"bench/{model}"] * 8)
    with own_screen(folder), new_home(folder) as url:
        ours, bare = medians(
            _ROUNDS,
            lambda: figures("tests.benchmarks.windows.columns", path, _CHUNKS),
            lambda: figures("tests.benchmarks.baselines.columns", url, model),
        )
    work = "Eight columns at 1,000 chunks a second: p99 lag"
    yield Row(work, "Eight bare `QPlainTextEdit`s", ours["lag"], bare["lag"], "s", 2)
    yield Row("… until the last is shown", "", ours["seconds"], bare["seconds"], "s")


def memory_rows(folder):
    layers = {"system": "You are a patient {{ 'tutor' | upper }}. " * 40, "purpose": "Hi"}
    path = write_project(folder / "many.json", layers, models=["bench/paced-50"])
    with own_screen(folder), new_home(folder):
        after = figures("tests.benchmarks.windows.many_runs", path)
    yield Row("Memory after 1,000 edits and runs", "After 100", after["1000"], after["100"], "MiB", 1.1)
    yield Row("…", "After 500", after["1000"], after["500"], "MiB")
