"""`workbench desk`"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AsJson,
    Locale,
    OneModel,
    ProjectFile,
    Trust,
    Var,
    Variant,
    VarsFile,
    flag,
    option,
    refuse_together,
)
from workbench.core.errors import InputError
from workbench.core.i18n import tr

app = typer.Typer()


@app.command(help=tr("Work on files in rounds, or without any, hold a conversation."))
def desk(
    project: ProjectFile,
    steps: Annotated[list[str], option("--step", "TEXT", tr("The purpose of one round."))],
    files: Annotated[list[Path] | None, option("--file", "FILE", tr("Put this file on the desk."))] = None,
    text: Annotated[str | None, option("--text", "TEXT", tr("Start from this text, not from files."))] = None,
    write: Annotated[bool, flag("--write", tr("Write the final desk to the files, unless a round failed."))] = False,
    model: OneModel = None,
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> int:
    from workbench.cli.inputs import read_inputs
    from workbench.cli.with_services import with_services
    from workbench.cli.work.desk import Rounds

    refuse_together({"--file": files, "--write": write}, {"--text": text is not None})
    if not all(map(str.strip, steps)):
        raise InputError(tr("A --step is empty."))
    rounds = Rounds(
        read_inputs(project, var, vars_file, variant, locale), model, files or [], text, steps, write, as_json
    )
    return with_services(rounds.carry_out, trust=trust)
