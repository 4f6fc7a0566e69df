"""What every executable of the application runs first."""

import os
import sys
from pathlib import Path

INTERPRETER = "workbench-python"


def restore_environment() -> None:
    """The bootloader's variables would make the user's own programs load our libraries."""
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":  # the loader has read it by now, and our executables each set it anew
        os.environ.pop("LD_LIBRARY_PATH", None)
        if users := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = users


def main() -> None:
    restore_environment()
    program = Path(sys.executable)
    if program.stem == INTERPRETER:
        from application.interpreter import interpret

        interpret(sys.argv[1:])
        return
    # Workers, and a project's own Python, are started through this.
    sys.executable = str(program.with_stem(INTERPRETER))
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # on Windows, without a console
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    from workbench.cli.main import main as workbench

    workbench()


if __name__ == "__main__":
    main()
