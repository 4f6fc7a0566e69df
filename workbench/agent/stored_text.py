"""A file's bytes as the desk's text, and a new text in the form that those bytes had."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.core.encodings import Decoded, decode
from workbench.core.errors import FileError
from workbench.core.i18n import tr

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_UNMARKED = ("utf-8", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932", "big5", "cp949", "cp1251")
_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|(?<=[^\r\n])\Z)")
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19]")  # not those of terminals and printers
_MOST_PAIRS = 4 * 10**8  # of lines; the best match takes a bit of memory for each


def with_plain_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(data: bytes, name: str) -> Decoded:
    decoded = decode(data, name)
    start = decoded.text[:10_000]
    if "\0" in decoded.text or len(_CONTROL.findall(start)) * 20 > len(start):
        raise FileError(tr("{name} is not a text file.", name=name))
    return Decoded(with_plain_ends(decoded.text), decoded.warning)


def stored_like(old: bytes, text: str, name: str) -> bytes:
    """Unchanged lines keep their very bytes, and the others take the file's commonest line end."""
    old_text = decode(old, name).text
    mark, encoding = _form(old, old_text, name)
    found = _LINE.findall(old_text)
    counted = Counter(end for _, end in found if end)
    usual = max(counted, key=counted.__getitem__, default="\n")
    try:
        whole = text.replace("\n", usual).encode(encoding)
    except UnicodeEncodeError as error:
        cause = tr("{name} was not written: its encoding, {encoding}, has no {character}.")
        character = error.object[error.start]
        shown = f"“{character}”" if character.isprintable() else f"U+{ord(character):04X}"
        raise FileError(cause.format(name=name, encoding=encoding, character=shown)) from None
    if len(counted) < 2 and mark + old_text.encode(encoding) == old:
        return mark + whole

    # Some older encodings have two spellings for one character.
    is_unicode = encoding.startswith("utf")
    spelled = [line.encode(encoding) for line, _ in found] if is_unicode else old.splitlines()
    new = _LINE.findall(text)
    same = dict(_matches([line for line, _ in new], [line for line, _ in found]))
    parts, last_end = [mark], ""
    for at, (line, has_end) in enumerate(new):
        end = ((found[same[at]][1] if at in same else "") or usual) if has_end else ""
        if (last_end, line, end) == ("\r", "", "\n"):
            end = "\r"  # or the two would read as one line end
        parts += [spelled[same[at]] if at in same else line.encode(encoding), end.encode(encoding)]
        last_end = end
    return b"".join(parts)


def _form(data: bytes, text: str, name: str) -> tuple[bytes, str]:
    """The mark and the encoding that give the text that was read."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return mark, encoding
    for encoding in _UNMARKED:
        if data.decode(encoding, errors="replace") == text:
            return b"", encoding
    raise FileError(tr("{name} is not text in any usual encoding. Save it as UTF-8.", name=name))


def _matches(new: Sequence[str], old: Sequence[str]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel, Levenshtein

    numbers = {line: number for number, line in enumerate([*new, *old])}
    ours, theirs = [numbers[line] for line in new], [numbers[line] for line in old]
    is_small = len(new) * len(old) <= _MOST_PAIRS
    steps = Indel.opcodes(ours, theirs) if is_small else Levenshtein.opcodes(ours, theirs, score_hint=64)
    for block in steps.as_matching_blocks():
        yield from ((block.a + offset, block.b + offset) for offset in range(block.size))
