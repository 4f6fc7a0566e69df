"""As much of Python's command line as workers and MCP servers use. A frozen application has none of its own."""

import getopt
import io
import os
import runpy
import site
import sys
from pathlib import Path

_USAGE = "usage: workbench-python [-BEIOPSsu] [-W ARG] [-X ARG] (-m MODULE | -c CODE | FILE) [ARGS]"


def interpret(arguments: list[str]) -> None:
    flags, kind, target, rest = _parse(arguments)
    site.setquit()
    for stream in (sys.stdout, sys.stderr):
        if "-u" in flags and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, write_through=True)
    if not flags & {"-E", "-I"}:  # last, as they may hold other versions of what is bundled
        sys.path += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if not (flags & {"-P", "-I"} or os.environ.get("PYTHONSAFEPATH")):
        sys.path.insert(0, str(Path.cwd() if kind else Path(target).resolve().parent))
    sys.argv = [kind or target, *rest]
    try:
        _run(kind, target)
    except Exception as error:  # the bootloader would add a line of its own, which hides the cause
        sys.excepthook(type(error), error, error.__traceback__)
        from workbench.core.standalone import why_not_installed

        if isinstance(error, ImportError):
            print(why_not_installed(), file=sys.stderr)
        sys.exit(1)


def _parse(arguments: list[str]) -> tuple[set[str], str, str, list[str]]:
    """The flags; "-m", "-c" or "" for a file; what is to be run; and its arguments."""
    # What follows the module or the code is theirs, even if it looks like an option.
    for end in range(1, len(arguments) + 1):
        try:
            options, words = getopt.getopt(arguments[:end], "BEIOPSsuW:X:m:c:")
        except getopt.GetoptError:
            continue
        flags = {flag for flag, _ in options}
        if words:
            return flags, "", words[0], arguments[end:]
        if flags & {"-m", "-c"}:
            return flags, *options[-1], arguments[end:]
    sys.exit(_USAGE)


def _run(kind: str, target: str) -> None:
    if kind == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    elif kind == "-c":
        exec(compile(target, "<string>", "exec"), {"__name__": "__main__"})
    else:
        runpy.run_path(target, run_name="__main__")
