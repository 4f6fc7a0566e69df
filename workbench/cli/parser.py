"""Parses the arguments, and runs the command that they name."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from workbench.app.logs import configure_logging
from workbench.cli.commands import COMMANDS
from workbench.cli.output import INTERRUPTED, write
from workbench.core.errors import InputError
from workbench.core.i18n import tr

PROGRAM = "workbench"


def parse_and_run(arguments: list[str]) -> int:
    # typer inspects every command that it is given, which takes longer than most of them run.
    root = command_tree(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        return root.main(arguments, prog_name=PROGRAM, standalone_mode=False) or 0
    except typer.TyperException as error:
        from workbench.cli.usage_errors import explained

        raise InputError(explained(error)) from None
    except typer.Abort:
        return INTERRUPTED


def command_tree(names: Iterable[str] = COMMANDS) -> TyperGroup:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    summary = tr("Write, preview, run and test layered prompts. “workbench [PROJECT]” opens the window.")
    app.callback(help=summary, context_settings={"help_option_names": []})(_options_of_the_root)
    for name in names:
        app.add_typer(import_module(f"workbench.cli.commands.{name}{'_' * iskeyword(name)}").app)
    root = typer.main.get_group(app)
    everywhere = [each for each in root.params if "--version" not in each.opts]
    for _, command in below(root):
        command.params += everywhere
        command.short_help = command.help  # which completion would cut off
    return root


def below(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every command and sub-command, with the words that call it."""
    for name, command in getattr(group, "commands", {}).items():
        yield path + name, command
        yield from below(command, f"{path}{name} ")


def _print_version(context: typer.Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from importlib.metadata import version

        write(f"Prompt Workbench {version('prompt-workbench')}\n")
        raise typer.Exit


def _print_help(context: typer.Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from workbench.cli.help_page import help_page

        write(help_page(context.command_path, context.command))
        raise typer.Exit


def _turn_up_logging(verbose: bool) -> None:
    if verbose:
        configure_logging(verbose=True)


def _switch(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, is_eager=True, expose_value=False, **settings)


def _options_of_the_root(
    _version: Annotated[bool, _switch("--version", callback=_print_version, help=tr("Print the version."))] = False,
    _verbose: Annotated[
        bool, _switch("--verbose", "-v", callback=_turn_up_logging, help=tr("Log to standard error."))
    ] = False,
    _help: Annotated[bool, _switch("--help", "-h", callback=_print_help, help=tr("Show this help."))] = False,
) -> None:
    pass
