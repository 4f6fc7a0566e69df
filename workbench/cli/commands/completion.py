"""`workbench completion`, and the answer to each press of Tab."""

import io
import os
import re
from contextlib import redirect_stdout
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
    kept = _rejoin_bash_words() if instruction == "complete_bash" else ""
    with redirect_stdout(io.StringIO()) as offers:
        status = shell_complete(command_tree(), {}, PROGRAM, COMPLETION_VARIABLE, instruction)
    write(re.sub(f"(?m)^{re.escape(kept)}", "", offers.getvalue()))
    return status


def _rejoin_bash_words() -> str:
    """bash cuts `NAME=VALUE` and `ollama/qwen3:8b` in three. Returns the part of the value that it keeps."""
    typed = os.environ["COMP_WORDS"].split("\n")[: int(os.environ["COMP_CWORD"]) + 1]
    words = re.sub(r"\n([:=]+)(\n|\Z)", r"\1", "\n".join(typed)).split("\n")
    os.environ.update(COMP_WORDS="\n".join(words), COMP_CWORD=str(len(words) - 1))
    value = words[-1].rpartition("=")[2]
    return value[: value.rfind(":") + 1]
