"""`workbench export`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AsJson,
    Locale,
    OneModel,
    ProjectFile,
    Var,
    Variant,
    VarsFile,
    flag,
    option,
)
from workbench.cli.output import CHECK_FAILED, print_json, say, say_notes, write
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.exchange.exports.registry import FORMATS, file_name

app = typer.Typer()


@app.command(help=tr("Write the prompt as code, or as another tool's file."))
def export(
    project: ProjectFile,
    to: Annotated[
        str, option("--to", "FORMAT", tr("One of: {names}.", names=listed(FORMATS)), autocompletion=lambda: FORMATS)
    ],
    out: Annotated[
        Path | None, option("--out", "PATH", tr("A file or a folder. Without it, the export is printed."))
    ] = None,
    model: OneModel = None,
    var: Var = None,
    vars_file: VarsFile = None,
    variant: Variant = None,
    locale: Locale = None,
    freeze: Annotated[bool, flag("--freeze", tr("Fix logic that the format lacks at today's values."))] = False,
    with_test: Annotated[bool, flag("--with-test", tr("Add an offline test of the cases' requests."))] = False,
    check: Annotated[bool, flag("--check", tr("Write nothing, and fail if PATH is out of date."))] = False,
    as_json: AsJson = False,
) -> int:
    from workbench.app.services import Services
    from workbench.cli.inputs import read_inputs
    from workbench.core.folders import Folders
    from workbench.exchange.exports import registry
    from workbench.exchange.exports.outline import Order
    from workbench.exchange.exports.result import refuse_foreign_test, save, stale_files

    usual_name = file_name(project.stem, to)
    if out is None and (check or with_test or as_json):
        raise InputError(tr("--check, --with-test and --json need --out."))
    path = out / usual_name if out and out.is_dir() else out
    inputs = read_inputs(project, var, vars_file, variant, locale)
    with closing(Services(Folders.for_user())) as services:
        [today] = inputs.compose([inputs.first_entry(model)], services.templates)
        name = path.name if path else usual_name
        order = Order(inputs.project, inputs.folder, today.entry, name, inputs.given, freeze, with_test)
        result = registry.export(to, order, services.bench)
    stale = stale_files(result, path) if path and check else []
    if path is None and result.beside:
        raise InputError(tr("This export has several files, so it needs --out."))
    if path is None:
        write(result.text)
    elif not check:
        refuse_foreign_test(result, path)
        save(result, path, inputs.project, inputs.path)
    files = [str(each) for each in result.files(path)] if path else []
    if as_json:
        print_json({"files": files, "dropped": result.dropped} | ({"stale": list(map(str, stale))} if check else {}))
    elif check:
        for each in stale:
            say(tr("{name} is out of date. Run the same command without --check.", name=each))
    else:
        say_notes(*result.dropped)
        for name in files:
            say(tr("Wrote {name}", name=name))
    return CHECK_FAILED if stale else 0
