"""Render workers that are killed from outside, and that outlive their parent."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.durability.processes import children_of, has_ended, wait_for
from tests.support.projects import write_project
from workbench.rendering.workers import RenderWorkers

pytestmark = pytest.mark.usefixtures("launch")

SLOW = "{% for _ in range(200) %}{% for _ in range(5000) %}{% endfor %}{% endfor %}{{ a }}"
ENDLESS = "{% for _ in range(99999) %}{% for _ in range(99999) %}{% endfor %}{% endfor %}"


@pytest.fixture
def workers(monkeypatch):
    # On a loaded machine, a slow kill would count as the time limit.
    monkeypatch.setattr("workbench.rendering.workers.TIME_LIMIT_SECONDS", 300)
    with closing(RenderWorkers()) as made:
        yield made


@pytest.fixture
def started():
    """The processes that the test has started since it began."""
    earlier = set(children_of(os.getpid()))
    return lambda: set(children_of(os.getpid())) - earlier


def text_of(workers, source):
    outcome = workers.render("jinja2", source, {"a": "Fine"}, Path())
    return outcome["faults"][0]["message"] if outcome["faults"] else outcome["pieces"][-1].text


def kill(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: all(map(has_ended, pids)))


def ticks_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11])


def test_all_idle_workers_are_killed(workers, started):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(text_of, [workers] * 2, [SLOW] * 2)) == ["Fine"] * 2
    idle = started()
    assert len(idle) == 2
    kill(*idle)
    assert text_of(workers, "{{ a }}") == "Fine"


@pytest.mark.parametrize(("kills", "outcome"), [(1, "Fine"), (2, "the process that renders it ended unexpectedly")])
def test_a_worker_is_killed_in_mid_render(workers, started, kills, outcome):
    text_of(workers, "{{ a }}")
    [worker] = started()
    os.kill(worker, signal.SIGSTOP)  # so that it cannot finish first
    with ThreadPoolExecutor() as pool:
        rendering = pool.submit(text_of, workers, SLOW if kills == 1 else ENDLESS)
        wait_for(lambda: workers._busy)
        for _ in range(kills):
            kill(*wait_for(started))
        assert outcome in rendering.result()
    assert text_of(workers, "{{ a }}") == "Fine"


def test_a_worker_that_cannot_start_is_explained(workers, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", str(tmp_path / "removed by an update"))
        assert "could not be started: No such file" in text_of(workers, "{{ a }}")
    assert text_of(workers, "{{ a }}") == "Fine"


def test_a_worker_in_an_endless_template_does_not_outlive_its_parent_for_long(launch, path):
    program = launch("render", write_project(path, {"purpose": ENDLESS}))
    [worker] = wait_for(lambda: children_of(program.pid))
    wait_for(lambda: ticks_of(worker))
    assert program.kill() == 1
