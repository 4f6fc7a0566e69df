"""`workbench [PROJECT]`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Verbose
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def open_window(
    projects: Annotated[list[Path] | None, typer.Argument(metavar="[PROJECT]...", help="Projects to open.")] = None,
    _verbose: Verbose = False,
) -> int:
    """Open the window. This is the default command."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InputError(tr("There is no display to open the window on. “workbench run PROJECT” needs none."))
    try:
        from workbench.ui.start import run_window
    except ImportError as error:
        raise InputError(tr("The window cannot open, as Qt did not load: {cause}", cause=error)) from None
    return run_window(projects or [])
