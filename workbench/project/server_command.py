"""The command of an MCP server: how it is started, and which of the project's files that brings into play."""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.core.errors import FileError
from workbench.core.files import is_on_another_drive, path_inside
from workbench.core.i18n import tr
from workbench.project.consent import Code
from workbench.project.script import imported_files
from workbench.project.tools import McpServer

_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_OPTION = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)
_MOST_SHOWN_BYTES = 1_000_000


class Launch(NamedTuple):
    command: list[str]  # it works from any folder
    variables: dict[str, str]  # for its environment
    files: set[str]


def server_title(server: McpServer) -> str:
    return server.url or shlex.join(server.command or ())


def server_code(server: McpServer, folder: Path) -> Code:
    """Blocks. Raises `FileError`."""
    title = server_title(server)
    names = sorted(launch_of(server.command, folder).files) if server.command else []
    texts = {title if server.url else f"$ {title}": ""} | {name: _content(folder, name) for name in names}
    entry = f"mcp {json.dumps(server.url or server.command)}"
    return Code.of(folder, entry, tr("The MCP server {server}", server=title), texts)


def launch_of(command: Sequence[str], folder: Path) -> Launch:
    """Blocks. Its files may be missing or outside the folder, which shows when they are read."""
    folder = folder.resolve()
    program, *arguments = command
    launch = Launch([sys.executable if program == "python" else program], {}, set())
    if program != "python" and _is_file(folder, program):
        launch.command[0] = str(folder / program)
        with suppress(FileError):  # a virtual environment's program is a link to one elsewhere
            launch.files.add(path_inside(folder, program).relative_to(folder).as_posix())
    script = _python_start(arguments, folder, launch) if _is_python(program) else None
    for argument in arguments:
        option, name = _OPTION.findall(argument)[0]
        is_file = (argument == script or _is_file(folder, name)) and _belongs(folder, name)
        launch.command.append(f"{option}{folder / name}" if is_file else argument)
        launch.files.update([Path(os.path.relpath(folder / name, folder)).as_posix()] if is_file else [])
    for name in [name for name in launch.files if name.endswith(".py")]:
        with suppress(FileError):  # Python looks beside the file that a link leads to
            real = path_inside(folder, name).relative_to(folder).as_posix()
            root = PurePosixPath(real).parent
            launch.files.update(imported_files(folder, root, _shadowing_modules(folder / root), real))
    return launch


def _python_start(arguments: Sequence[str], folder: Path, launch: Launch) -> str | None:
    """The script, if Python is given one and not a module or a line of code."""
    for before, argument, after in zip(["", *arguments], arguments, [*arguments[1:], ""], strict=False):
        if not argument.startswith("-") and before not in ("-W", "-X"):
            return argument if argument.endswith(".py") else None
        if found := re.fullmatch(r"-[A-VYZabd-ln-z]*([mc])(.*)", argument, re.DOTALL):
            # Python would import from the working folder, where the model may have written.
            launch.variables["PYTHONSAFEPATH"] = "1"
            module = found[2] or after
            if found[1] == "m" and imported_files(folder, PurePosixPath(), [f"{module}.__main__"]):
                launch.variables["PYTHONPATH"] = str(folder)
                launch.files.update(
                    imported_files(folder, PurePosixPath(), [f"{module}.__main__", *_shadowing_modules(folder)])
                )
            break
    return None


def _shadowing_modules(root: Path) -> Iterator[str]:
    """Modules there with the name of an installed one, which a library would import in its place."""
    installed = [place for place in sys.path if place and Path(place) != root]
    with suppress(OSError):
        for name in {path.stem for path in root.iterdir() if path.stem.isidentifier()}:
            if name in (*sys.stdlib_module_names, "sitecustomize") or PathFinder.find_spec(name, installed):
                yield name


def _is_python(program: str) -> bool:
    return bool(_PYTHON.fullmatch(Path(program).name))


def _is_file(folder: Path, name: str) -> bool:
    try:
        return not is_on_another_drive(folder, name) and (folder / name).is_file()
    except OSError:  # an argument can be too long for a name
        return False


def _belongs(folder: Path, name: str) -> bool:
    return not Path(name).is_absolute() or Path(name).is_relative_to(folder)


def _content(folder: Path, name: str) -> str:
    """A file that cannot be shown is represented by its digest."""
    path = path_inside(folder, name)
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_SHOWN_BYTES + 1)
            if len(data) <= _MOST_SHOWN_BYTES and b"\0" not in data:
                return data.decode(errors="backslashreplace")
            file.seek(0)
            return f"SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except FileNotFoundError:
        raise FileError(tr("{name} does not exist.", name=name)) from None
    except OSError as error:
        raise FileError(tr("{name} cannot be read: {cause}.", name=name, cause=error.strerror)) from None
