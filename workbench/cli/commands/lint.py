"""`workbench lint`"""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import (
    AsJson,
    Locale,
    ProjectFile,
    Var,
    VarsFile,
    flag,
    model_option,
    variant_option,
)
from workbench.cli.output import CHECK_FAILED, print_json, say, write
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import labelled, sentences

if TYPE_CHECKING:
    from workbench.app.services import Services
    from workbench.connections.connection import Connection
    from workbench.project.schema import ModelEntry
    from workbench.tuning.lint.findings import Finding
    from workbench.tuning.lint.linter import Report

app = typer.Typer()


@app.command(help=tr("Find likely mistakes in the prompt, without a model."))
def lint(
    project: ProjectFile,
    variant: Annotated[list[str] | None, variant_option(tr("Only these variants."))] = None,
    model: Annotated[list[str] | None, model_option("--model", tr("Check against these models' limits."))] = None,
    fix: Annotated[bool, flag("--fix", tr("Save the fixes that neither guess nor delete data."))] = False,
    var: Var = None,
    vars_file: VarsFile = None,
    locale: Locale = None,
    as_json: AsJson = False,
) -> int:
    from workbench.app.services import Services
    from workbench.cli.inputs import read_inputs
    from workbench.core.folders import Folders
    from workbench.project.files import load_project, save_project
    from workbench.project.schema import MAIN_VARIANT
    from workbench.tuning.lint.linter import Linter, Scope
    from workbench.tuning.lint.variants import fix_variants, lint_variants

    on_disk = load_project(project) if fix else None
    inputs = read_inputs(project, var, vars_file, None, locale)
    names = sorted(dict.fromkeys(variant or [MAIN_VARIANT, *inputs.project.variants]), key=MAIN_VARIANT.__ne__)
    entries = inputs.entries(model or [])
    with closing(Services(Folders.for_user())) as services:
        connections = _connections(services, entries, must_exist=bool(model))
        scope = Scope(inputs.folder, connections=connections, models=entries, given=inputs.given)
        linter = Linter(services.templates, services.prepare, lambda: services.checks)
        stored, fixed = fix_variants(linter, inputs.project, scope, names) if fix else (inputs.project, [])
        report = lint_variants(linter, stored, scope, names)
    if on_disk and fixed:
        in_own_locale = stored.model_copy(update={"locale": on_disk.project.locale})
        save_project(in_own_locale, inputs.path, replacing=on_disk.version)
    if as_json:
        groups = {"findings": report.findings, "silenced": report.silenced, "fixed": fixed}
        print_json({name: [each.as_json() for each in group] for name, group in groups.items()})
    else:
        _print(report, fixed)
    return CHECK_FAILED if report.findings else 0


def _connections(services: "Services", entries: Sequence["ModelEntry"], *, must_exist: bool) -> dict[str, "Connection"]:
    """A project is often linted where its connections are not set up, as in CI."""
    from workbench.project.schema import split_model

    found = {}
    for name in dict.fromkeys(split_model(entry.model)[0] for entry in entries):
        try:
            found[name] = services.connections.get(name)
        except InputError:
            if must_exist:
                raise
            say(tr("Note: The connection “{name}” is not set up, so its models' limits are not checked.", name=name))
    return found


def _print(report: "Report", fixed: Sequence["Finding"]) -> None:
    for finding in fixed:
        write(tr("Fixed: {finding}", finding=_line(finding)) + "\n")
    for finding in report.findings:
        write(_line(finding) + "\n")
    count, fixable = len(report.findings), sum(bool(each.fix and each.fix.automatic) for each in report.findings)
    summary = [trn("{n} finding.", "{n} findings.", count) if count else tr("No findings.")]
    summary += [tr("--fix mends {n}.", n=fixable)] if fixable else []
    summary += [tr("{n} silenced.", n=len(report.silenced))] if report.silenced else []
    say(sentences(*summary))


def _line(finding: "Finding") -> str:
    from workbench.project.schema import MAIN_VARIANT

    line = f"{labelled(finding.place, finding.message)} [{finding.rule}]"
    return (
        line
        if finding.variant == MAIN_VARIANT
        else tr("In {variant}: {problem}", variant=finding.variant, problem=line)
    )
