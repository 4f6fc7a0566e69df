"""Reads the picture of an image block."""

import re
from pathlib import Path

from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr
from workbench.core.messages import Image, Span

# The formats that providers take, known by their first bytes: file names lie.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


def media_type_of(data: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), None)


def read_image(folder: Path, source: Span) -> Image:
    data = read_bytes(path_inside(folder, source.text), source.text)
    if media_type := media_type_of(data):
        return Image(media_type, data, source)
    raise FileError(tr("{name} is not a PNG, JPEG, GIF or WebP picture.", name=source.text))
