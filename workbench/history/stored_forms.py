"""Calls and chunks as the text that is stored. Chunks go by the names of their classes and fields."""

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import ContextTooLargeError, ProviderError
from workbench.core.jsontext import format_json
from workbench.history.records import Asked, TimedChunk, Version
from workbench.project.encode import encode
from workbench.project.schema import ModelEntry, Project, Session

_KINDS = {kind.__name__: kind for kind in get_args(Chunk)}
_FIELDS = {kind: [field.name for field in fields(kind)] for kind in get_args(Chunk)}


def storable(text: str) -> str:
    """SQLite refuses half of a character."""
    return text.encode(errors="replace").decode()


def folded(text: str) -> str:
    """As it is searched: without case, and with full-width letters as ordinary ones."""
    return unicodedata.normalize("NFKC", storable(text)).casefold().replace("\0", " ")


def path_text(path: Path | None) -> str | None:
    return storable(os.path.realpath(path)) if path else None


def asked_texts(asked: Asked) -> tuple[str, str, str]:
    """The version, the setup and the request, which are apart so that calls can share each."""
    version = asked.version
    project = encode(version.project.model_copy(update={"session": Session.model_construct()}))
    setup = {
        "entry": encode(version.entry),
        "given": dict(version.given),
        "fingerprint": asked.fingerprint,
        "notes": asked.notes,
    }
    request = {"url": asked.url, "body": dict(asked.body)}
    return format_json(project, None), format_json(setup, None), format_json(request, None)


def read_asked(version_text: str, setup_text: str, request_text: str) -> Asked:
    project, setup, request = map(json.loads, (version_text, setup_text, request_text))
    entry = {"model": setup["entry"]} if isinstance(setup["entry"], str) else setup["entry"]
    version = Version(Project.model_validate(project), ModelEntry.model_validate(entry), setup["given"])
    return Asked(version, request["url"], request["body"], setup["fingerprint"], tuple(setup["notes"]))


def batch_text(chunks: Iterable[TimedChunk]) -> str:
    return format_json([(at, type(chunk).__name__, _values(chunk)) for at, chunk in chunks], None)


def read_batch(text: str) -> Iterator[TimedChunk]:
    """Skips the kinds and fields that a later version has added."""
    for at, name, values in json.loads(text):
        if name == Finish.__name__:
            yield at, Finish(values["reason"], _error(values["error"]) if "error" in values else None)
        elif kind := _KINDS.get(name):
            yield at, kind(**{field: _frozen(values[field]) for field in _FIELDS[kind] if field in values})


def _values(chunk: Chunk) -> dict[str, Any]:
    values = {name: getattr(chunk, name) for name in _FIELDS[type(chunk)]}
    if isinstance(chunk, Finish) and (error := values.pop("error")):
        values["error"] = error.as_json()
    return values


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _error(values: dict[str, Any]) -> ProviderError:
    if "current_size" in values:
        return ContextTooLargeError(
            values["message"], current_size=values["current_size"], target_size=values["target_size"], model_name=""
        )
    return ProviderError(values["kind"], values["message"], refused=values.get("refused"))
