"""Gathers the values of a project's variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.core.encodings import Decoded, read_project_text
from workbench.core.errors import InputError
from workbench.core.files import file_stamp, path_inside
from workbench.core.i18n import language, tr
from workbench.project.chains import chain
from workbench.project.schema import Project

_MOST_FROM_FILES = 64_000_000  # characters, of all sources together


@dataclass(slots=True)
class Values:
    known: dict[str, Any]
    unreadable: dict[str, str] = field(default_factory=dict)  # why a variable's source gave nothing
    pending: dict[str, str] = field(default_factory=dict)  # the prompt whose answer a variable stands for
    notes: list[str] = field(default_factory=list)


def gather_values(project: Project, folder: Path, given: Mapping[str, Any]) -> Values:
    """`given` wins over a source, and a source over the project's own value. Null is no value."""
    values, size = Values(dict(project.variables)), 0
    for name, source in project.sources.items():
        if name in given:
            continue
        values.known.pop(name, None)
        try:
            if source.file is None:
                chain(folder, source.prompt or "")
                # Without words, as the prompt's fingerprint takes it in and must be the same in every language.
                values.known[name], values.pending[name] = f"‹← {source.prompt}›", source.prompt or ""
            else:
                text, warning = _read(folder, source.file) if size <= _MOST_FROM_FILES else ("", None)
                if (size := size + len(text)) > _MOST_FROM_FILES:
                    cause = tr("With {name}, the sources hold more than the limit of {most:,} characters.")
                    raise InputError(cause.format(name=source.file, most=_MOST_FROM_FILES))
                values.known[name] = text
                values.notes.extend(filter(None, [warning]))
        except InputError as error:
            values.unreadable[name] = error.message if source.file or source.prompt else tr("No file is chosen.")
    values.known = {name: value for name, value in {**values.known, **given}.items() if value is not None}
    return values


def _read(folder: Path, name: str) -> Decoded:
    path = path_inside(folder, name)
    stamp = file_stamp(path)
    return read_project_text(folder, name) if stamp is None else _read_version(folder, name, (path, stamp, language()))


@lru_cache(maxsize=16)
def _read_version(folder: Path, name: str, _version: object) -> Decoded:
    """An unchanged file gives the same object, which spares the worker a second copy. Its warning is translated."""
    return read_project_text(folder, name)
