"""`workbench eval`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AsJson,
    CasesFile,
    Concurrency,
    DryRun,
    Locale,
    Maps,
    Models,
    MostDollars,
    ProjectFile,
    Repeats,
    Sample,
    Trust,
    Var,
    VarsFile,
    flag,
    option,
    refuse_together,
    variant_option,
)
from workbench.core.errors import InputError
from workbench.core.i18n import tr

app = typer.Typer()


@app.command("eval", help=tr("Run the prompt on its cases, and say whether a variant is better."))
def evaluate(
    project: ProjectFile,
    models: Models = None,
    variants: Annotated[
        list[str] | None, variant_option(tr("Run these variants, not all. The first is the baseline."))
    ] = None,
    cases_file: CasesFile = None,
    maps: Maps = None,
    repeats: Repeats = 1,
    var: Var = None,
    vars_file: VarsFile = None,
    locale: Locale = None,
    tags: Annotated[list[str] | None, option("--tag", "TAG", tr("Only cases with this tag."))] = None,
    names: Annotated[list[str] | None, option("--case", "ID", tr("Only this case, by id or number."))] = None,
    failing: Annotated[bool, flag("--failing", tr("Only cases that failed or erred in the last run."))] = False,
    sample: Sample = None,
    concurrency: Concurrency = None,
    no_cache: Annotated[bool, flag("--no-cache", tr("Ask again, and replace the cached answers."))] = False,
    most_dollars: MostDollars = None,
    dry_run: DryRun = False,
    trust: Trust = False,
    reports: Annotated[
        list[Path] | None,
        option("--report", "FILE", tr("Write .html, .md, .csv, .jsonl, .json or .xml (JUnit).")),
    ] = None,
    baseline: Annotated[
        Path | None, option("--baseline", "FILE", tr("Compare every column with this saved baseline."))
    ] = None,
    save_baseline: Annotated[
        Path | None, option("--save-baseline", "FILE", tr("Save the scores as a baseline."))
    ] = None,
    least_rate: Annotated[
        str | None, option("--min-pass-rate", "RATE", tr("Fail below this pass rate, such as 0.9 or 90%."))
    ] = None,
    fail_if_worse: Annotated[bool, flag("--fail-if-worse", tr("Fail if a column's verdict is “worse”."))] = False,
    most_broken: Annotated[
        int | None, option("--max-broken", "N", tr("Fail if a column breaks more cases."), min=0)
    ] = None,
    write_batch: Annotated[
        Path | None, option("--write-batch", "FILE", tr("Write the calls as batch JSONL; send nothing."))
    ] = None,
    read_batches: Annotated[list[Path] | None, option("--read-batch", "FILE", tr("Score a batch's output."))] = None,
    as_json: AsJson = False,
) -> int:
    from workbench.calls.bulk import Limits
    from workbench.cli.inputs import read_inputs
    from workbench.cli.with_services import with_services
    from workbench.cli.work.eval import Choice, Evaluating, Outputs
    from workbench.evaluation.gates import Gates

    gates = Gates(None if least_rate is None else _rate(least_rate), fail_if_worse, most_broken)
    results = {"--report": reports, "--save-baseline": save_baseline, "--read-batch": read_batches}
    comparing = {"--fail-if-worse": fail_if_worse, "--max-broken": most_broken is not None}
    # Whoever runs the batch knows of no cap and no gate.
    bounds = {**comparing, "--min-pass-rate": least_rate, "--max-cost": most_dollars is not None}
    refuse_together({"--write-batch": write_batch}, {**results, **bounds, "--dry-run": dry_run})
    refuse_together({"--dry-run": dry_run, "--no-cache": no_cache}, {"--read-batch": read_batches})
    # Among cases that failed, none can break, now or in a later run.
    refuse_together({"--failing": failing}, {**comparing, "--save-baseline": save_baseline})
    inputs = read_inputs(project, var, vars_file, None, locale)
    evaluating = Evaluating(
        inputs.job(models, variants, repeats, cases_file, maps),
        Choice(tags or (), names or (), failing, sample),
        Limits(concurrency, most_dollars, no_cache),
        gates,
        Outputs(reports or (), save_baseline, write_batch, dry_run, as_json),
        baseline,
        read_batches or (),
    )
    return with_services(evaluating.carry_out, trust=trust)


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = math.nan
    if not 0 <= rate <= 1:
        raise InputError(
            tr("--min-pass-rate takes a fraction or a percentage, such as 0.9 or 90%, not “{text}”.", text=text)
        )
    return rate
