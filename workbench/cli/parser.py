"""Parses the arguments, and runs the command that they name."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Annotated

import typer

from workbench.cli.commands import COMMANDS
from workbench.cli.options import Verbose
from workbench.cli.output import INTERRUPTED
from workbench.core.errors import InputError
from workbench.core.i18n import tr


def parse_and_run(arguments: list[str]) -> int:
    # typer inspects every command that it is given, which takes longer than most of them run.
    app = _application(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        return app(arguments, prog_name="workbench", standalone_mode=False) or 0
    except typer.TyperException as error:
        raise InputError(f"{error.format_message()} {tr('See “workbench --help”.')}") from None
    except typer.Abort:
        return INTERRUPTED


def _application(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_workbench)
    for name in names:
        command = resolve_name(COMMANDS[name])
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"Prompt Workbench {version('prompt-workbench')}")
        raise typer.Exit


def _workbench(
    _verbose: Verbose = False,
    _version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Write, preview, run and test layered prompts. "workbench [PROJECT]" opens the window."""
