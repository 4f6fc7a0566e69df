"""Opens the window, or says why it cannot."""

import gc
import os
import sys
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.i18n import tr


def show_window(projects: list[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InputError(tr("There is no display to open the window on. “workbench run PROJECT” needs none."))
    gc.disable()  # the window collects for itself
    try:
        from workbench.ui.start import run_window
    except ImportError as error:
        raise InputError(tr("The window cannot open, as Qt did not load: {cause}", cause=error)) from None
    gc.freeze()  # modules last, so no later collection need pause the window to look at them
    return run_window(projects)
