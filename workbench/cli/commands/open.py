"""`workbench [PROJECT]`"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import argument
from workbench.cli.window import show_window
from workbench.core.i18n import tr

app = typer.Typer()


@app.command("open", help=tr("Open the window. This is the default command."))
def open_window(projects: Annotated[list[Path] | None, argument("PROJECT", tr("Projects to open."))] = None) -> int:
    return show_window(projects or [])
