"""Brings pictures into a project, from a file or the clipboard."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage, QImageReader

from workbench.core.errors import FileError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.project.attachments import adopt_bytes, adopt_file
from workbench.project.blocks import ImageBlock

_SENDABLE = (".png", ".jpg", ".jpeg", ".gif", ".webp")
SUFFIXES = (*_SENDABLE, ".bmp", ".tif", ".tiff")
_MOST_PIXELS = 64_000_000  # at four bytes each, within what Qt allocates for a picture


def block_for_file(folder: Path, path: Path) -> ImageBlock:
    """Raises `FileError`. A format that providers do not take becomes a PNG."""
    if path.suffix.lower() in _SENDABLE:
        return _block(adopt_file(folder, path))
    buffer = QBuffer()
    buffer.setData(read_bytes(path, most=256 * 2**20))  # these formats are rarely compressed
    reader = QImageReader(buffer)
    size = reader.size()
    if size.width() * size.height() > _MOST_PIXELS:
        message = tr("{name} has {width:,} × {height:,} pixels, more than the limit of {most:,}. Scale it down.")
        raise FileError(message.format(name=path, width=size.width(), height=size.height(), most=_MOST_PIXELS))
    return block_for_image(folder, reader.read(), path.stem)


def block_for_image(folder: Path, image: QImage, name: str = "picture") -> ImageBlock:
    buffer = QBuffer()
    if image.isNull() or not image.save(buffer, "PNG"):  # type: ignore[call-overload]
        raise FileError(tr("That is not a picture that can be read."))
    return _block(adopt_bytes(folder, f"{name}.png", bytes(buffer.data().data())))


def clipboard_has_picture() -> bool:
    data = QGuiApplication.clipboard().mimeData()
    return data is not None and data.hasImage()


def _block(name: str) -> ImageBlock:
    return ImageBlock(image=name.replace("{", '{{ "{" }}'))  # the path is a template
