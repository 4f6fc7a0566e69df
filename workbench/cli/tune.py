"""`workbench ablate` and `workbench optimize`"""

from typing import Annotated

import typer

from workbench.cli.options import (
    AsJson,
    CasesFile,
    Concurrency,
    DryRun,
    Locale,
    Maps,
    MostDollars,
    ProjectFile,
    Trust,
    Var,
    Variant,
    VarsFile,
    Verbose,
)

_Model = Annotated[str | None, typer.Option("--model", metavar="M", help="By default, the project's first.")]


def ablate(
    project: ProjectFile,
    model: _Model = None,
    variant: Variant = None,
    examples: Annotated[bool, typer.Option("--examples", help="Also leave out each example.")] = False,
    paragraphs: Annotated[bool, typer.Option("--paragraphs", help="Also leave out each paragraph.")] = False,
    slim: Annotated[
        bool, typer.Option("--slim", help="Add the shortest prompt that is not worse as a variant.")
    ] = False,
    sample: Annotated[int | None, typer.Option("--sample", metavar="N", min=1, help="Only so many cases.")] = None,
    repeats: Annotated[int, typer.Option("--repeat", metavar="N", min=1, max=1000, help="Ask each case so often.")] = 1,
    budget: Annotated[int | None, typer.Option("--budget", metavar="CALLS", min=0, help="Never make more.")] = None,
    cases_file: CasesFile = None,
    maps: Maps = None,
    var: Var = None,
    vars_file: VarsFile = None,
    locale: Locale = None,
    concurrency: Concurrency = None,
    most_dollars: MostDollars = None,
    dry_run: DryRun = False,
    trust: Trust = False,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> int:
    """Run the cases without each block in turn, and say what each is worth."""
    from workbench.calls.bulk import Limits
    from workbench.cli.ablating import Ablating
    from workbench.cli.inputs import read_inputs
    from workbench.cli.tuning import Tuning

    inputs = read_inputs(project, var, vars_file, variant, locale)
    limits = Limits(concurrency, most_dollars, calls=budget)
    tuning = Tuning(inputs, model, cases_file, maps or (), repeats, limits, dry_run, as_json)
    return tuning.carry_out(Ablating(tuning, examples, paragraphs, slim, sample).work, trust=trust)


def optimize(
    project: ProjectFile,
    budget: Annotated[int, typer.Option("--budget", metavar="CALLS", min=1, help="Never make more, all told.")],
    model: _Model = None,
    variant: Variant = None,
    reflection_model: Annotated[
        str | None, typer.Option("--reflect", metavar="M", help="Also have this model rewrite the unlocked texts.")
    ] = None,
    split_by: Annotated[
        str | None, typer.Option("--split-by", metavar="COLUMN", help="It says train, validation or test.")
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="For the split and the search.")] = 0,
    most_examples: Annotated[int, typer.Option("--max-examples", metavar="N", min=0, help="In one request.")] = 32,
    fixed_examples: Annotated[
        bool, typer.Option("--fixed-examples", help="The same examples for every input.")
    ] = False,
    cases_file: CasesFile = None,
    maps: Maps = None,
    var: Var = None,
    vars_file: VarsFile = None,
    locale: Locale = None,
    concurrency: Concurrency = None,
    most_dollars: MostDollars = None,
    dry_run: DryRun = False,
    trust: Trust = False,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> int:
    """Search for a better prompt, and add it as the variant "optimized"."""
    from functools import partial

    from workbench.calls.bulk import Limits
    from workbench.cli.inputs import read_inputs
    from workbench.cli.optimizing import optimizing
    from workbench.cli.tuning import Tuning
    from workbench.project.edits import model_entry
    from workbench.tuning.optimiser import Settings

    reflects = model_entry(reflection_model).model if reflection_model else None
    settings = Settings(budget, seed, split_by, reflects, most_examples, fixed_examples)
    inputs = read_inputs(project, var, vars_file, variant, locale)
    limits = Limits(concurrency, most_dollars, calls=budget)
    tuning = Tuning(inputs, model, cases_file, maps or (), 1, limits, dry_run, as_json)
    return tuning.carry_out(partial(optimizing, tuning, settings), trust=trust)
