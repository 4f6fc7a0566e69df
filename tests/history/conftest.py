from contextlib import closing

import pytest

from workbench.core.folders import Folders
from workbench.history.store import History


@pytest.fixture
def history(home):
    with closing(History(Folders.for_user())) as made:
        yield made
