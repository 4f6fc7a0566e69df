"""The dialog for a fault that comes before the window has applied the theme."""

import sys
from contextlib import closing

import pytest

from tests.durability.processes import Program
from workbench.core.folders import Folders
from workbench.ui.preferences import Preferences
from workbench.ui.theme.colours import DARK

BROKEN_WINDOW = "from workbench.ui.window import MainWindow; MainWindow._build = lambda _: 1 / 0"
BROKEN_THEME = "from workbench.ui.theme import theme; theme._palette = lambda _: 1 / 0"


@pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")
@pytest.mark.parametrize("fault", [BROKEN_WINDOW, BROKEN_THEME], ids=["window", "theme"])
def test_it_has_the_chosen_theme_unless_the_fault_lies_there(fault):
    Preferences(Folders.for_user().config).set("theme", "dark")
    with closing(Program("open", first=fault)) as program:
        [colour] = program.do("report = await dialog('fault'); tell(report.palette().window().color().name())")
    assert (colour == DARK.window.lower()) == (fault == BROKEN_WINDOW)
