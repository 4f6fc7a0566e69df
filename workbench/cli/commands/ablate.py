"""`workbench ablate`"""

from typing import Annotated

import typer

from workbench.cli import options
from workbench.cli.options import flag, option
from workbench.core.i18n import tr

app = typer.Typer()


@app.command(help=tr("Run the cases without each block in turn, and say what each is worth."))
def ablate(
    project: options.ProjectFile,
    examples: Annotated[bool, flag("--examples", tr("Also leave out each example."))] = False,
    paragraphs: Annotated[bool, flag("--paragraphs", tr("Also leave out each paragraph."))] = False,
    slim: Annotated[bool, flag("--slim", tr("Save the shortest prompt that is not worse as a variant."))] = False,
    budget: Annotated[int | None, option("--budget", "CALLS", tr("Never make more calls."), min=0)] = None,
    model: options.OneModel = None,
    variant: options.Variant = None,
    sample: options.Sample = None,
    repeats: options.Repeats = 1,
    cases_file: options.CasesFile = None,
    maps: options.Maps = None,
    var: options.Var = None,
    vars_file: options.VarsFile = None,
    locale: options.Locale = None,
    concurrency: options.Concurrency = None,
    most_dollars: options.MostDollars = None,
    dry_run: options.DryRun = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> int:
    from workbench.calls.bulk import Limits
    from workbench.cli.inputs import read_inputs
    from workbench.cli.work.ablate import Ablating
    from workbench.cli.work.in_lab import Tuning

    inputs = read_inputs(project, var, vars_file, variant, locale)
    job = inputs.job([model] if model else None, [variant] if variant else None, repeats, cases_file, maps)
    tuning = Tuning(inputs, job, Limits(concurrency, most_dollars, calls=budget), dry_run, as_json)
    return tuning.carry_out(Ablating(tuning, examples, paragraphs, slim, sample).work, trust=trust)
