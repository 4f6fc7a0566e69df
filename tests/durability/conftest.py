import sys
from contextlib import ExitStack, closing

import pytest

from tests.durability.processes import Program
from tests.support.projects import write_project


@pytest.fixture(autouse=True)
def _no_secrets_of_other_tests(monkeypatch):
    monkeypatch.setattr("workbench.core.seen_secrets._seen", set())


@pytest.fixture
def launch():
    if sys.platform != "linux":
        pytest.skip("processes are watched through /proc")
    with ExitStack() as programs:
        yield lambda *arguments, **options: programs.enter_context(closing(Program(*arguments, **options)))


@pytest.fixture
def window(launch):
    def open_window(*paths, **options):
        program = launch("open", *paths, **options)
        program.do("await activate(app.window); await app.preview()")
        return program

    return open_window


@pytest.fixture
def path(tmp_path, connect):
    """A project whose model is the scripted server."""
    connect("vllm")
    return write_project(tmp_path / "project" / "p.json", {"purpose": "Hi"}, models=["test/tiny"])
