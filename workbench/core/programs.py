"""Finds a program by its name."""

import os
import shutil
import sys
from pathlib import Path


def installed_program(name: str) -> str | None:
    """On the PATH only. Windows would look in the current folder first, which may be a stranger's project."""
    if Path(name).name != name:
        return name
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if sys.platform == "win32" else []
    folders = filter(Path.is_absolute, map(Path, os.get_exec_path()))
    files = (f"{folder / name}{ending}" for folder in folders for ending in (*endings, ""))
    return next(filter(None, map(shutil.which, files)), None)
