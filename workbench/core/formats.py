"""The number that each stored format carries. What a newer version wrote is refused, and so left as it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from workbench.core.encodings import decode
from workbench.core.errors import FileError, InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json

T = TypeVar("T")


class NewerFormatError(FileError):
    pass


def refuse_newer(version: object, known: int) -> None:
    if isinstance(version, int | float) and version > known:
        message = tr(
            "It has format {found}, but this version reads format {known}. Update Prompt Workbench to open it."
        )
        raise NewerFormatError(message.format(found=version, known=known))


def read_settings(path: Path, known: int, interpret: Callable[[dict[str, Any]], T]) -> T:
    """A JSON object with a `format`. Raises `FileError`, also for an `InputError` from `interpret`."""
    text = decode(read_bytes(path), str(path)).text
    try:
        data = parse_json(text)
        version = data.get("format") if isinstance(data, dict) else None
        refuse_newer(version, known)
        if version != known:
            raise InputError(tr("Its “format” is not the number {known}.", known=known))
        return interpret(data)
    except InputError as error:
        raise FileError(tr("{name} cannot be used. {cause}", name=path, cause=error.message)) from None
