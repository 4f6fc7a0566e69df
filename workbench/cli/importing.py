"""`workbench import`"""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import AsJson, Verbose
from workbench.cli.output import print_json, say
from workbench.core.errors import InputError
from workbench.core.i18n import tr

_STANDARD_INPUT = Path("-")


def import_prompt(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Another tool's prompt, or - for standard input.")],
    out: Annotated[Path, typer.Option("--out", metavar="PROJECT", help="The project file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the project if it exists.")] = False,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> None:
    """Make a project from another tool's prompt, a request or a curl command."""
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
    for sentence in dropped:
        say(tr("Note: {note}", note=sentence))
    say(tr("Imported as {format} into {name}.", format=imported.format, name=out))
