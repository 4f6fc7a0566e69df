"""The arguments that several commands share."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import suggestions
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def option(name: str, metavar: str, text: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, **settings)


def flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def argument(metavar: str, text: str, **settings: Any) -> Any:
    return typer.Argument(metavar=metavar, help=text, **settings)


def model_option(name: str, text: str) -> Any:
    return option(name, "MODEL", text, autocompletion=suggestions.models)


def variant_option(text: str) -> Any:
    return option("--variant", "NAME", text, autocompletion=suggestions.variants)


def refuse_together(some: dict[str, object], others: dict[str, object]) -> None:
    """Each gives the options' values by their names."""
    for one, other in ((one, other) for one in some for other in others if some[one] and others[other]):
        raise InputError(tr("{one} and {other} cannot be used together.", one=one, other=other))


def _amount(dollars: float | None) -> float | None:
    if dollars is not None and not math.isfinite(dollars):
        raise InputError(tr("--max-cost takes an amount of US dollars, such as 2.50."))
    return dollars


AsJson = Annotated[bool, flag("--json", tr("Print one JSON value, also on failure."))]
ProjectFile = Annotated[Path, argument("PROJECT", tr("The project's JSON file."))]
OneModel = Annotated[str | None, model_option("--model", tr("Use this model, not the project's first."))]
Models = Annotated[list[str] | None, model_option("--model", tr("Use these models, not the project's."))]
Var = Annotated[list[str] | None, option("--var", "NAME=VALUE", tr("Set a variable."))]
VarsFile = Annotated[Path | None, option("--vars", "FILE", tr("Set variables from a JSON object. --var wins over it."))]
Variant = Annotated[str | None, variant_option(tr("Use this variant of the prompt."))]
Locale = Annotated[
    str | None, option("--locale", "LOCALE", tr('Use the blocks\' texts for this locale; "" for their own.'))
]
Trust = Annotated[bool, flag("--trust", tr("Let the project's code run this once: Python checks, tools, MCP servers."))]
CasesFile = Annotated[Path | None, option("--cases", "FILE", tr("Use these cases, not the project's."))]
Maps = Annotated[list[str] | None, option("--map", "COLUMN=VARIABLE", tr("Rename a column of the cases."))]
Repeats = Annotated[int, option("--repeat", "N", tr("Ask each case this many times."), min=1, max=1000)]
Sample = Annotated[int | None, option("--sample", "N", tr("Only so many cases, the same each time."), min=1)]
Concurrency = Annotated[int | None, option("--concurrency", "N", tr("Calls at once, in all."), min=1, max=1000)]
MostDollars = Annotated[
    float | None, option("--max-cost", "DOLLARS", tr("Never spend more than this."), min=0, callback=_amount)
]
DryRun = Annotated[bool, flag("--dry-run", tr("Print the number of calls and their cost; send nothing."))]
