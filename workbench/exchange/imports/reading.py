"""Imports a file or pasted text. Nothing is run, fetched or looked up in the environment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.exchange.imports.assembly import assemble
from workbench.exchange.imports.detection import detect
from workbench.exchange.imports.draft import Draft, plain_text
from workbench.exchange.imports.keys import without_keys
from workbench.project.attachments import place_files
from workbench.project.files import save_project
from workbench.project.schema import Project

_ENDINGS = re.compile(r"(?:\.[A-Za-z]\w*)+\Z")


@dataclass(frozen=True, slots=True)
class Imported:
    project: Project
    format: str
    dropped: tuple[str, ...]  # sentences on what was left out or changed
    files: Mapping[str, bytes]  # these must lie beside the project, by their relative paths


def import_file(path: Path) -> Imported:
    """Blocks. Raises `InputError`."""
    draft = Draft(path.name, path.parent, name=_ENDINGS.sub("", path.name))
    return _imported(draft.text_of(read_bytes(path), path.name), draft, path.name)


def import_text(text: str) -> Imported:
    """Raises `InputError`."""
    return _imported(plain_text(text), Draft(tr("The text")), "")


def save_imported(imported: Imported, path: Path, *, replacing: str | None = None) -> str:
    """Write the project and its files, and return its version. No other file is overwritten.

    A file that is at `path` must be the version `replacing`, as for `save_project`.
    """
    if replacing is None and path.exists():
        raise InputError(tr("{name} already exists.", name=path))
    place_files(imported.files, path.parent)
    return save_project(imported.project, path, replacing=replacing)


def _imported(text: str, draft: Draft, file_name: str) -> Imported:
    try:
        found = detect(text, file_name, draft.source)
        found.read(found.document, draft)
        project = assemble(draft)
    except RecursionError:
        raise InputError(tr("{name}: It is nested too deeply.", name=draft.source)) from None
    except UnicodeError:
        cause = tr("{name}: A name in it holds half of a character, such as \\ud800.", name=draft.source)
        raise InputError(cause) from None
    except InputError as error:
        cause = error.message if error.message.startswith(draft.source) else f"{draft.source}: {error.message}"
        raise InputError(without_keys(cause, draft.secrets)) from None
    dropped = dict.fromkeys(without_keys(draft.dropped, draft.secrets))
    return Imported(project, found.format, tuple(dropped), draft.files)
