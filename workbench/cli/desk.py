"""`workbench desk`"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import AsJson, Locale, ProjectFile, Trust, Var, Variant, VarsFile, Verbose
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def desk(
    project: ProjectFile,
    steps: Annotated[
        list[str], typer.Option("--step", metavar="TEXT", help="The purpose of one round. May be repeated.")
    ],
    files: Annotated[
        list[Path] | None, typer.Option("--file", metavar="FILE", help="Put this on the desk. May be repeated.")
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Start from this text instead.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Write the final desk to the files.")] = False,
    model: Annotated[
        str | None, typer.Option("--model", metavar="M", help="Ask this model, not the project's first.")
    ] = None,
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    trust: Trust = False,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> int:
    """Work on files in rounds, or without any, hold a conversation."""
    from workbench.cli.inputs import read_inputs
    from workbench.cli.rounds import Rounds
    from workbench.cli.with_services import with_services

    if files and text is not None:
        raise InputError(tr("{one} and {other} cannot be used together.", one="--file", other="--text"))
    if write and text is not None:
        raise InputError(tr("{one} and {other} cannot be used together.", one="--write", other="--text"))
    if not all(map(str.strip, steps)):
        raise InputError(tr("A --step is empty."))
    rounds = Rounds(
        read_inputs(project, var, vars_file, variant, locale), model, files or [], text, steps, write, as_json
    )
    return with_services(rounds.carry_out, trust=trust)
