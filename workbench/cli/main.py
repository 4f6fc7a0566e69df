"""The `workbench` command. Commands import what they need when they run, which keeps each one quick to start."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from workbench.app.logs import configure_logging
from workbench.cli import (
    connection,
    desk,
    evaluate,
    export,
    history,
    importing,
    lint,
    render,
    replay,
    run,
    tune,
    window,
)
from workbench.cli.options import Verbose
from workbench.cli.output import BAD_INPUT, CALL_FAILED, INTERRUPTED, print_json, say
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr
from workbench.core.suggest import did_you_mean

_COMMANDS = (
    "open",
    "render",
    "run",
    "eval",
    "ablate",
    "optimize",
    "lint",
    "desk",
    "export",
    "import",
    "history",
    "replay",
    "connection",
)

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("open")(window.open_window)
app.command("render")(render.render)
app.command("run")(run.run)
app.command("eval")(evaluate.evaluate)
app.command("ablate")(tune.ablate)
app.command("optimize")(tune.optimize)
app.command("lint")(lint.lint)
app.command("desk")(desk.desk)
app.command("export")(export.export)
app.command("import")(importing.import_prompt)
app.add_typer(history.app, name="history")
app.command("replay")(replay.replay)
app.add_typer(connection.app, name="connection")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"Prompt Workbench {version('prompt-workbench')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _workbench(
    _verbose: Verbose = False,
    _version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Write, preview, run and test layered prompts. "workbench [PROJECT]" opens the window."""


def _with_command(arguments: list[str]) -> list[str]:
    first = next((argument for argument in arguments if not argument.startswith("-")), None)
    if first in _COMMANDS or {"-h", "--help", "--version"} & set(arguments):
        return arguments
    if first and not Path(first).suffix and not os.access(first, os.F_OK):
        raise InputError(tr("“{name}” is neither a command nor a file.", name=first) + did_you_mean(first, _COMMANDS))
    return ["open", *arguments]


def _fail(error: WorkbenchError, arguments: list[str]) -> int:
    if "--json" in arguments:
        print_json({"error": error.as_json()})
    else:
        say(tr("Error: {message}", message=error.message))
    return BAD_INPUT if isinstance(error, InputError) else CALL_FAILED


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    configure_logging(verbose=False)
    arguments = sys.argv[1:]
    try:
        status = app(_with_command(arguments), prog_name="workbench", standalone_mode=False)
    except typer.TyperException as error:
        status = _fail(InputError(f"{error.format_message()} {tr('See “workbench --help”.')}"), arguments)
    except WorkbenchError as error:
        status = _fail(error, arguments)
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    sys.exit(status)
