"""Opens the window, or says why it cannot."""

import gc
from pathlib import Path

from workbench.app.installation import has_display
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def show_window(projects: list[Path]) -> int:
    if not has_display():
        raise InputError(tr("There is no display to open the window on. “workbench run PROJECT” needs none."))
    gc.disable()  # the window collects for itself
    try:
        from workbench.ui.start import run_window
    except ImportError as error:
        message = tr("The window cannot open, as Qt did not load: {cause}", cause=error)
        raise InputError(f"{message}\n{tr('“workbench doctor” says how to fix it.')}") from None
    gc.freeze()  # modules last, so no later collection need pause the window to look at them
    return run_window(projects)
