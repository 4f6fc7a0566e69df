"""The arguments that several commands share."""

import math
from pathlib import Path
from typing import Annotated

import typer

from workbench.app.logs import configure_logging
from workbench.core.errors import InputError
from workbench.core.i18n import tr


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


def _amount(dollars: float | None) -> float | None:
    if dollars is not None and not math.isfinite(dollars):
        raise InputError(tr("--max-cost takes an amount of US dollars, such as 2.50."))
    return dollars


def renaming(text: str) -> tuple[str, str]:
    column, equals, variable = text.rpartition("=")
    if not (column and equals):
        raise InputError(tr("--map takes COLUMN=VARIABLE, not “{given}”.", given=text))
    return column, variable.strip()


CasesFile = Annotated[Path | None, typer.Option("--cases", metavar="FILE", help="Use these cases, not the project's.")]
Maps = Annotated[
    list[str] | None, typer.Option("--map", metavar="COLUMN=VARIABLE", help="Rename a column. May be repeated.")
]
Concurrency = Annotated[
    int | None, typer.Option("--concurrency", metavar="N", min=1, max=1000, help="Calls at once, in all.")
]
MostDollars = Annotated[
    float | None,
    typer.Option("--max-cost", metavar="DOLLARS", min=0, callback=_amount, help="Never spend more than this."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the number of calls and their cost; send nothing.")]
