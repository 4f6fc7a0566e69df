"""Bytes to text, for files as people really save them."""

import codecs
import re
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
_ASCII = bytes(range(128))
# One byte among ASCII, or two inside a word. 0x81 to 0x83 start Japanese kana.
_ACCENT = re.compile(
    rb"(?<![\x80-\xff])"
    rb"(?:[\x80\x84-\xff]|(?<=[A-Za-z])[\x80-\xff]{2}(?=[A-Za-z])|(?<=[a-z])[\xdf-\xff]{2})"
    rb"(?![\x80-\xff])"
)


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
    if guess is None and b"\0" in data and data.count(0) * 20 < len(data):
        cause = tr("{name} has a NUL byte in line {line}. If it is a text file, remove that and save it as UTF-8.")
        raise FileError(cause.format(name=name, line=data.count(b"\n", 0, data.index(0)) + 1))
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
    elif _is_western(data):
        return "cp1252"
    elif _is_plain_chinese(data):
        return "gb18030"
    else:
        candidates = _LEGACY
    best = from_bytes(data, cp_isolation=candidates).best()
    return best.encoding if best and "\0" not in str(best) else None


def _is_western(data: bytes) -> bool:
    """Statistics misjudge a few accents among much ASCII: “it’s” is also valid Japanese."""
    try:
        data.decode("cp1252")
    except UnicodeDecodeError:
        return False
    return 2 * sum(map(len, _ACCENT.findall(data))) > len(data.translate(None, _ASCII))


def _is_plain_chinese(data: bytes) -> bool:
    """Statistics misjudge short Chinese. Read as GB 2312, Russian fills only its rare rows, and Korean its first."""
    try:
        characters = set(data.decode("gb2312"))
    except UnicodeDecodeError:
        return False
    rows = [character.encode("gb2312")[0] for character in characters if "\u4e00" <= character <= "\u9fff"]
    may_be_korean = len(rows) >= 8 and max(rows) <= 0xC8
    return 2 * sum(row <= 0xD7 for row in rows) > len(rows) and not may_be_korean
