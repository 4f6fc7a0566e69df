import textwrap
from contextlib import closing

import pytest

from tests.providers.embedded.hub import Hub
from workbench.providers.embedded import client
from workbench.providers.embedded.engine import EmbeddedEngine


@pytest.fixture(scope="session")
def tiny_files():
    from tests.providers.embedded import tiny_model

    return tiny_model.files()


@pytest.fixture
def hub(tiny_files, monkeypatch, tmp_path_factory):
    server = Hub(tiny_files)
    monkeypatch.setenv("HF_ENDPOINT", server.address)
    monkeypatch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hf")))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield server
    server.stop()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "模型 folder"


@pytest.fixture
def engine(hub, folder):
    """Has no model yet, and gets the tiny one from the stand-in hub."""
    with closing(EmbeddedEngine(folder)) as engine:
        yield engine


@pytest.fixture
def children(monkeypatch):
    """The processes that engines start during the test."""
    started = []

    class WatchedChild(client.Child):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            started.append(self)

    monkeypatch.setattr(client, "Child", WatchedChild)
    return started


@pytest.fixture
def run_in_children(tmp_path_factory, monkeypatch):
    """Sets code that Python runs at the start of every later child process."""

    def install(code):
        place = tmp_path_factory.mktemp("site")
        (place / "sitecustomize.py").write_text("import os, sys, threading\n" + textwrap.dedent(code))
        monkeypatch.setenv("PYTHONPATH", str(place))

    return install
