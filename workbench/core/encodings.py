"""Bytes to text, for files as people really save them."""

import codecs
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = ["cp1252", "gb18030", "cp932", "big5", "cp949", "cp1251"]


class Decoded(NamedTuple):
    text: str
    warning: str | None = None  # set when the encoding is a guess


def decode(data: bytes, name: str) -> Decoded:
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if marked or b"\0" not in data:
        try:
            return Decoded(data.decode(marked or "utf-8-sig"))
        except UnicodeDecodeError as error:
            if marked or data.startswith(codecs.BOM_UTF8):
                raise FileError(tr("{name} is damaged at byte {at}.", name=name, at=error.start)) from None
    guess = _guess(data)
    if guess is None:
        raise FileError(tr("{name} is not text in any usual encoding. Save it as UTF-8.", name=name))
    warning = tr("{name} is not UTF-8 and was read as {guess}. If it looks wrong, save it as UTF-8.")
    return Decoded(data.decode(guess), warning.format(name=name, guess=guess))


def read_project_text(folder: Path, name: str) -> Decoded:
    return decode(read_bytes(path_inside(folder, name), name), name)


def _guess(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    if b"\0" in data:
        candidates = ["utf_16_le" if data[1::2].count(0) >= data[::2].count(0) else "utf_16_be"]
    elif _is_plain_chinese(data):
        return "gb18030"
    else:
        candidates = _LEGACY
    best = from_bytes(data, cp_isolation=candidates).best()
    return best.encoding if best and "\0" not in str(best) else None


def _is_plain_chinese(data: bytes) -> bool:
    """Statistics misjudge a little Chinese among much ASCII, while accented Latin text almost never fits GB 2312."""
    try:
        text = data.decode("gb2312")
    except UnicodeDecodeError:
        return False
    return any("\u4e00" <= character <= "\u9fff" for character in text)
