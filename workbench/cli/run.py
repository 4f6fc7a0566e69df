"""`workbench run`"""

from typing import Annotated

import typer

from workbench.cli.options import AsJson, Locale, ProjectFile, Trust, Var, Variant, VarsFile, Verbose
from workbench.cli.output import CALL_FAILED, INTERRUPTED, print_json


def run(
    project: ProjectFile,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="M", help="Ask this model, not the project's. May be repeated."),
    ] = None,
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    trust: Trust = False,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> int:
    """Send the prompt and stream the answer."""
    from workbench.cli.inputs import read_inputs
    from workbench.cli.streaming import answer_all
    from workbench.cli.with_services import with_services

    inputs = read_inputs(project, var, vars_file, variant, locale)
    entries = inputs.entries(model or [])
    answers = with_services(lambda services: answer_all(services, inputs, entries, quiet=as_json), trust=trust)
    if as_json:
        print_json([answer.as_json() for answer in answers])
    finishes = {answer.finish for answer in answers}
    return INTERRUPTED if "cancelled" in finishes else CALL_FAILED if "error" in finishes else 0
