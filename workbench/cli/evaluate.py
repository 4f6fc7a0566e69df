"""`workbench eval`"""

import math
from pathlib import Path
from typing import Annotated, Any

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
    VarsFile,
    Verbose,
    renaming,
)
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def _option(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar or None, help=text, **limits)


def evaluate(
    project: ProjectFile,
    models: Annotated[
        list[str] | None, _option("--model", "M", "Ask this model, not the project's. May be repeated.")
    ] = None,
    variants: Annotated[
        list[str] | None, _option("--variant", "NAME", "Run this variant, not all. May be repeated.")
    ] = None,
    cases_file: CasesFile = None,
    maps: Maps = None,
    repeats: Annotated[int, _option("--repeat", "N", "Ask each case this many times.", min=1, max=1000)] = 1,
    var: Var = None,
    vars_file: VarsFile = None,
    locale: Locale = None,
    tags: Annotated[list[str] | None, _option("--tag", "TAG", "Only cases with this tag. May be repeated.")] = None,
    names: Annotated[
        list[str] | None, _option("--case", "ID", "Only this case, by id or number. May be repeated.")
    ] = None,
    failing: Annotated[bool, _option("--failing", "", "Only cases that failed or erred in the last run.")] = False,
    sample: Annotated[int | None, _option("--sample", "N", "Only so many cases, the same each time.", min=1)] = None,
    concurrency: Concurrency = None,
    no_cache: Annotated[bool, _option("--no-cache", "", "Ask again, and replace the cached answers.")] = False,
    most_dollars: MostDollars = None,
    dry_run: DryRun = False,
    trust: Trust = False,
    reports: Annotated[
        list[Path] | None,
        _option("--report", "FILE", "Write .html, .md, .csv, .jsonl, .json or .xml (JUnit). May be repeated."),
    ] = None,
    baseline: Annotated[
        Path | None, _option("--baseline", "FILE", "Compare every column with this saved baseline.")
    ] = None,
    save_baseline: Annotated[Path | None, _option("--save-baseline", "FILE", "Save the scores as a baseline.")] = None,
    least_rate: Annotated[
        str | None, _option("--min-pass-rate", "RATE", "Fail below this, such as 0.9 or 90%.")
    ] = None,
    fail_if_worse: Annotated[bool, _option("--fail-if-worse", "", "Fail if a column's verdict is “worse”.")] = False,
    most_broken: Annotated[
        int | None, _option("--max-broken", "N", "Fail if a column breaks more cases.", min=0)
    ] = None,
    write_batch: Annotated[
        Path | None, _option("--write-batch", "FILE", "Write the calls as batch JSONL; send nothing.")
    ] = None,
    read_batches: Annotated[
        list[Path] | None, _option("--read-batch", "FILE", "Score a batch's output. May be repeated.")
    ] = None,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> int:
    """Run the prompt on its cases, and say whether a variant is better."""
    from workbench.calls.bulk import Limits
    from workbench.cli.evaluating import Choice, Evaluating, Outputs
    from workbench.cli.inputs import read_inputs
    from workbench.cli.with_services import with_services
    from workbench.evaluation.gates import Gates
    from workbench.evaluation.job import Job

    gates = Gates(None if least_rate is None else _rate(least_rate), fail_if_worse, most_broken)
    results = {"--report": reports, "--save-baseline": save_baseline, "--read-batch": read_batches}
    comparing = {"--fail-if-worse": fail_if_worse, "--max-broken": most_broken is not None}
    # Whoever runs the batch knows of no cap and no gate.
    bounds = {**comparing, "--min-pass-rate": least_rate, "--max-cost": most_dollars is not None}
    _refuse_together({"--write-batch": write_batch}, {**results, **bounds, "--dry-run": dry_run})
    _refuse_together({"--dry-run": dry_run, "--no-cache": no_cache}, {"--read-batch": read_batches})
    # Among cases that failed, none can break, now or in a later run.
    _refuse_together({"--failing": failing}, {**comparing, "--save-baseline": save_baseline})
    inputs = read_inputs(project, var, vars_file, None, locale)
    job = Job(
        inputs.project,
        inputs.folder,
        inputs.path,
        inputs.entries(models or []),
        variants or (),
        repeats,
        inputs.given,
        cases_file,
        dict(map(renaming, maps or ())),
    )
    evaluating = Evaluating(
        job,
        Choice(tags or (), names or (), failing, sample),
        Limits(concurrency, most_dollars, no_cache),
        gates,
        Outputs(reports or (), save_baseline, write_batch, dry_run, as_json),
        baseline,
        read_batches or (),
    )
    return with_services(evaluating.carry_out, trust=trust)


def _refuse_together(some: dict[str, object], others: dict[str, object]) -> None:
    for one, other in ((one, other) for one in some for other in others if some[one] and others[other]):
        raise InputError(tr("{one} and {other} cannot be used together.", one=one, other=other))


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
