"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.app.logs import configure_logging


def _turn_up_logging(verbose: bool) -> None:
    if verbose:
        configure_logging(verbose=True)


Verbose = Annotated[bool, typer.Option("--verbose", "-v", callback=_turn_up_logging, help="Log to standard error.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value, also on failure.")]
ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's JSON file.")]
Var = Annotated[list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="Set a variable. May be repeated.")]
VarsFile = Annotated[Path | None, typer.Option("--vars", metavar="FILE.json", help="Set variables from a JSON object.")]
Variant = Annotated[str | None, typer.Option("--variant", metavar="NAME", help="Use this variant of the prompt.")]
Locale = Annotated[str | None, typer.Option("--locale", metavar="L", help="Use the blocks' texts for this locale.")]
Trust = Annotated[
    bool, typer.Option("--trust", help="Let the project's code run: Python checks and tools, MCP servers.")
]
