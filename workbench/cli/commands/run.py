"""`workbench run`"""

import typer

from workbench.cli.options import (
    AsJson,
    Locale,
    Models,
    ProjectFile,
    Trust,
    Var,
    Variant,
    VarsFile,
)
from workbench.cli.output import CALL_FAILED, INTERRUPTED, print_json
from workbench.core.i18n import tr

app = typer.Typer()


@app.command(help=tr("Send the prompt and stream the answer."))
def run(
    project: ProjectFile,
    models: Models = None,
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> int:
    from workbench.cli.inputs import read_inputs
    from workbench.cli.with_services import with_services
    from workbench.cli.work.streaming import answer_all

    inputs = read_inputs(project, var, vars_file, variant, locale)
    entries = inputs.entries(models or [])
    answers = with_services(lambda services: answer_all(services, inputs, entries, quiet=as_json), trust=trust)
    if as_json:
        print_json([answer.as_json() for answer in answers])
    finishes = {answer.finish for answer in answers}
    return INTERRUPTED if "cancelled" in finishes else CALL_FAILED if "error" in finishes else 0
