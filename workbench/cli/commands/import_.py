"""`workbench import`"""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AsJson,
    argument,
    flag,
    option,
)
from workbench.cli.output import print_json, say, say_notes
from workbench.core.errors import InputError
from workbench.core.i18n import tr

_STANDARD_INPUT = Path("-")

app = typer.Typer()


@app.command("import", help=tr("Make a project from another tool's prompt, a request or a curl command."))
def import_prompt(
    file: Annotated[Path, argument("FILE", tr("Another tool's prompt, or - for standard input."))],
    out: Annotated[Path, option("--out", "PROJECT", tr("The project file to write."))],
    force: Annotated[bool, flag("--force", tr("Replace the project if it exists."))] = False,
    as_json: AsJson = False,
) -> None:
    from workbench.core.encodings import decode
    from workbench.core.files import MAX_FILE_BYTES
    from workbench.exchange.imports.reading import import_file, import_text, save_imported
    from workbench.exchange.imports.trial import rendering_faults
    from workbench.project.files import version_on_disk
    from workbench.rendering.templates import Templates
    from workbench.rendering.workers import RenderWorkers

    replacing = version_on_disk(out)
    if replacing and file.exists() and file.samefile(out):
        raise InputError(tr("{name} is the file to import. Give --out another name.", name=out))
    if replacing and not force:
        raise InputError(tr("{name} already exists. Add --force to replace it.", name=out))
    warning = None
    if file == _STANDARD_INPUT:
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(tr("Standard input is larger than the limit of {mb} MB.", mb=MAX_FILE_BYTES >> 20))
        text, warning = decode(data, tr("Standard input"))
        imported = import_text(text)
    else:
        imported = import_file(file)
    save_imported(imported, out, replacing=replacing)
    dropped = [*filter(None, [warning]), *imported.dropped]
    with closing(RenderWorkers()) as workers:
        dropped += rendering_faults(imported.project, out.resolve().parent, Templates(workers))
    if as_json:
        print_json({"format": imported.format, "dropped": dropped})
        return
    say_notes(*dropped)
    say(tr("Imported as {format} into {name}.", format=imported.format, name=out))
