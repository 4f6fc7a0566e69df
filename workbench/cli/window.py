"""`workbench [PROJECT]`"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.display import show_window
from workbench.cli.options import Verbose


def open_window(
    projects: Annotated[list[Path] | None, typer.Argument(metavar="[PROJECT]...", help="Projects to open.")] = None,
    _verbose: Verbose = False,
) -> int:
    """Open the window. This is the default command."""
    return show_window(projects or [])
