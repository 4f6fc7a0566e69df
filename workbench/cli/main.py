"""The `workbench` command. It loads only what the command given needs, which keeps each one quick to start."""

import gc
import io
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from workbench.app.logs import configure_logging
from workbench.cli.commands import COMMANDS, COMPLETION_VARIABLE
from workbench.cli.output import BAD_INPUT, CALL_FAILED, INTERRUPTED, print_json, say_error
from workbench.cli.window import show_window
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr, use_language
from workbench.core.language import chosen_language

_OBJECTS_A_COLLECTION = 50_000  # with Python's 700, a tenth of a command's time goes to looking for garbage


def _skip_needless_loading() -> None:
    # pydantic would search every installed package for plug-ins, which are shown all that it validates.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # httpx would load its own command line, and with it click, rich and Pygments. It expects this import to fail.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


def _dispatch(arguments: list[str]) -> int:
    if instruction := os.environ.get(COMPLETION_VARIABLE):
        from workbench.cli.commands.completion import complete

        return complete(instruction)
    first = next((argument for argument in arguments if not argument.startswith("-")), None)
    if first not in COMMANDS and not {"-h", "--help", "--version"} & set(arguments):
        if first and not Path(first).suffix and not os.access(first, os.F_OK):
            from workbench.core.suggest import did_you_mean

            message = tr("“{name}” is neither a command nor a file.", name=first)
            advice = tr("See “{command} --help”.", command="workbench")
            raise InputError(message + (did_you_mean(first, COMMANDS) or f" {advice}"))
        if not any(argument.startswith("-") for argument in arguments):
            return show_window(list(map(Path, arguments)))
        arguments = ["open", *arguments]
    if arguments[0] != "open":  # the window collects in small steps, which it does not stall for
        gc.set_threshold(_OBJECTS_A_COLLECTION)
    from workbench.cli.parser import parse_and_run

    return parse_and_run(arguments)


def _fail(error: WorkbenchError, arguments: list[str]) -> int:
    if "--json" in arguments:
        print_json({"error": error.as_json()})
    else:
        say_error(error.message)
    return BAD_INPUT if isinstance(error, InputError) else CALL_FAILED


def main() -> NoReturn:
    _skip_needless_loading()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    use_language(chosen_language())
    configure_logging(verbose=False)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # then being told to end keeps partial work too
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    arguments = sys.argv[1:]
    try:
        status = _dispatch(arguments)
    except WorkbenchError as error:
        status = _fail(error, arguments)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        from workbench.cli.faults import report_fault

        status = report_fault(error, as_json="--json" in arguments)
    gc.freeze()  # or Python would look through all objects once more as it ends
    sys.exit(status)
