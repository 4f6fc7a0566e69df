import asyncio

import pytest

from tests.exchange.exports.promptfoo_runs import Promptfoo
from workbench.app.services import Services
from workbench.core.folders import Folders


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """One for a whole module, as starting a render worker takes longer than an export."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        services = Services(Folders.for_user())
    yield services.bench
    asyncio.run(services.aclose())


@pytest.fixture(scope="session")
def promptfoo(without_network, node, npm_folder, tmp_path_factory):
    return Promptfoo(without_network, node, npm_folder, tmp_path_factory)
