"""Finds the files that ship with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds them inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _PACKAGE.parent / "resources"


def resource_path(*parts: str) -> Path:
    return _ROOT.joinpath(*parts)
