"""For tests of the doctor, which would otherwise ask whatever listens on this machine's usual ports."""

import pytest

from workbench.connections.presets import presets

LOCAL_PRESETS = [name for name, preset in presets().items() if "//localhost" in preset.base_url]


@pytest.fixture
def own_local_servers(connect):
    """Points each preset of a local server at the scripted one."""
    for name in LOCAL_PRESETS:
        connect(name, name=name)
