"""Reads and writes project files."""

import hashlib
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench.core.encodings import decode
from workbench.core.errors import FileError, InputError, ProjectError
from workbench.core.files import MAX_FILE_BYTES, read_bytes, write_atomically
from workbench.core.formats import refuse_newer
from workbench.core.i18n import tr
from workbench.core.jsontext import check_value_count, format_json, line_of, parse_json
from workbench.core.phrases import labelled, sentences
from workbench.project.encode import encode
from workbench.project.limits import check_limits
from workbench.project.schema import FORMAT, Project
from workbench.project.validation import MOST_FINDINGS, Finding, findings, unknown_fields
from workbench.project.variants import idle_overrides


class ChangedOnDiskError(FileError):
    """Saving would overwrite a version that was never seen."""


@dataclass(frozen=True, slots=True)
class Loaded:
    project: Project
    version: str  # identifies the bytes that were read
    warnings: tuple[str, ...]


def load_project(path: Path) -> Loaded:
    data = read_bytes(path)
    text, encoding_warning = decode(data, str(path))
    project, warnings = parse_project(text, str(path))
    return Loaded(project, _version(data), (*filter(None, [encoding_warning]), *warnings))


def parse_project(text: str, name: str) -> tuple[Project, list[str]]:
    def placed(finding: Finding) -> str:
        return tr("{name}, line {line}: {finding}", name=name, line=line_of(text, finding.place), finding=finding)

    try:
        check_value_count(text)
        data = parse_json(text)
        _check_format(data)
        check_limits(data)
        project = Project.model_validate(data)
        idle = list(idle_overrides(project))  # to the end, as it also finds an override that is not valid
        remarks = list(islice(chain(unknown_fields(project), idle), MOST_FINDINGS))
    except ValidationError as error:
        raise ProjectError("\n".join(map(placed, findings(error)))) from None
    except UnicodeError:
        raise ProjectError(tr("{name}: A name in it holds half of a character, such as \\ud800.", name=name)) from None
    except InputError as error:
        raise ProjectError(labelled(name, error.message)) from None
    return project, [placed(remark) for remark in remarks]


def _check_format(data: Any) -> None:
    if not isinstance(data, dict) or not data.keys() & {"format", "layers"}:
        raise InputError(tr("This is not a project: it has no “format” and no “layers”."))
    refuse_newer(data.get("format"), FORMAT)


def project_text(project: Project) -> str:
    data = encode(project)
    if not project.save_session:
        data.pop("session", None)
    return format_json(data) + "\n"


def version_on_disk(path: Path) -> str | None:
    """None if there is no such file."""
    return _version(read_bytes(path)) if path.exists() else None


def save_project(project: Project, path: Path, *, replacing: str | None) -> str:
    """Write the project and return its version. A file that is there must be the version `replacing`."""
    old = _unchanged(path, replacing)
    text = project_text(project)
    if old is not None and b"\r\n" in old:
        text = text.replace("\n", "\r\n")
    data = text.encode()
    if len(data) > MAX_FILE_BYTES:
        message = tr("{name} was not saved: at more than the limit of {mb} MB it could not be opened again.")
        raise FileError(sentences(message.format(name=path, mb=MAX_FILE_BYTES >> 20), _how_to_shrink(project)))
    try:
        parse_project(text, path.name)
    except ProjectError as error:
        message = tr("{name} was not saved, as it could not be opened again. {cause}", name=path, cause=error.message)
        raise FileError(message) from None
    write_atomically(path, data, last_check=lambda: _unchanged(path, replacing))  # another save may have overtaken it
    return _version(data)


def _unchanged(path: Path, version: str | None) -> bytes | None:
    data = read_bytes(path) if path.exists() else None
    if data is not None and _version(data) != version:
        raise ChangedOnDiskError(tr("{name} was changed by another program, so it was not overwritten.", name=path))
    return data


def _how_to_shrink(project: Project) -> str:
    ways = {
        "cases": tr("Its cases are the largest part. Keep them in a linked file."),
        "session": tr("Its answers and its desk are the largest part. Clear some, or save it without its session."),
    }
    parts = {name: part for name, part in encode(project).items() if name != "session" or project.save_session}
    largest = max(parts, key=lambda name: len(format_json(parts[name], indent=None)))
    return ways.get(largest, tr("Move large values into files."))


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
