"""`workbench optimize`"""

from functools import partial
from typing import Annotated

import typer

from workbench.cli import options
from workbench.cli.options import flag, model_option, option
from workbench.core.i18n import tr

app = typer.Typer()


@app.command(help=tr("Search for a better prompt, and save it as a variant."))
def optimize(
    project: options.ProjectFile,
    budget: Annotated[int, option("--budget", "CALLS", tr("Never make more calls."), min=1)],
    reflection_model: Annotated[
        str | None, model_option("--reflect", tr("Also have this model rewrite the unlocked texts."))
    ] = None,
    split_by: Annotated[
        str | None, option("--split-by", "COLUMN", tr("The column that says train, validation or test."))
    ] = None,
    seed: Annotated[int, option("--seed", "N", tr("The seed of the split and the search."))] = 0,
    most_examples: Annotated[int, option("--max-examples", "N", tr("The most examples in one request."), min=0)] = 32,
    fixed_examples: Annotated[bool, flag("--fixed-examples", tr("Use the same examples for every input."))] = False,
    model: options.OneModel = None,
    variant: options.Variant = None,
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
    from workbench.cli.work.in_lab import Tuning
    from workbench.cli.work.optimize import optimizing
    from workbench.project.edits import model_entry
    from workbench.tuning.optimiser import Settings

    reflects = model_entry(reflection_model).model if reflection_model else None
    settings = Settings(budget, seed, split_by, reflects, most_examples, fixed_examples)
    inputs = read_inputs(project, var, vars_file, variant, locale)
    job = inputs.job([model] if model else None, [variant] if variant else None, 1, cases_file, maps)
    tuning = Tuning(inputs, job, Limits(concurrency, most_dollars, calls=budget), dry_run, as_json)
    return tuning.carry_out(partial(optimizing, tuning, settings), trust=trust)
