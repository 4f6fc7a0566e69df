import pytest

import workbench
from tests.support.projects import write_project
from workbench.api.runtime import close_runtimes
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.folders import Folders


@pytest.fixture(autouse=True)
def _connected(home, server):
    """Unlike `connect`, it starts no event loop."""
    ConnectionStore(Folders.for_user()).save(Connection("test", "custom", base_url=server.url))
    yield
    close_runtimes()


@pytest.fixture
def saved(tmp_path):
    def save(layers=None, *, file="prompt.json", **fields):
        return write_project(tmp_path / file, layers, **{"models": ["test/tiny"], **fields})

    return save


@pytest.fixture
def prompt():
    return workbench.Prompt(system="Be brief.", model="test/tiny")
