"""`workbench completion`, and the answer to each press of Tab."""

from typing import Annotated, Literal

import typer

from workbench.cli.commands import COMPLETION_VARIABLE
from workbench.cli.options import argument
from workbench.cli.output import write
from workbench.cli.parser import PROGRAM, command_tree
from workbench.core.i18n import tr

app = typer.Typer()


# typer's own --install-completion would rewrite the shell's start-up file, and PowerShell's execution policy.
@app.command(help=tr("Print the script that lets a shell complete commands, options and names."))
def completion(
    shell: Annotated[
        Literal["bash", "zsh", "fish", "powershell"], argument("SHELL", tr("bash, zsh, fish or powershell."))
    ],
) -> None:
    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    write(get_completion_script(prog_name=PROGRAM, complete_var=COMPLETION_VARIABLE, shell=shell) + "\n")


def complete(instruction: str) -> int:
    from typer.completion import completion_init, shell_complete  # type: ignore[attr-defined]

    completion_init()
    return shell_complete(command_tree(), {}, PROGRAM, COMPLETION_VARIABLE, instruction)
