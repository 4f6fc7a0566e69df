"""The difference between two texts, word by word."""

import re
from collections.abc import Iterator
from typing import Literal

Change = Literal["same", "deleted", "inserted"]

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_LINE = re.compile(r".*\n|.+")
_MOST_UNITS = 10_000  # the work grows with the square, so longer texts are compared by line, and then whole


def diff(old: str, new: str) -> Iterator[tuple[Change, str]]:
    from rapidfuzz.distance import Indel

    splits = ((unit.findall(old), unit.findall(new)) for unit in (_WORD, _LINE))
    before, after = next((split for split in splits if max(map(len, split)) <= _MOST_UNITS), ([old], [new]))
    deleted = inserted = ""
    for step in Indel.opcodes(before, after):
        gone, come = "".join(before[step.src_start : step.src_end]), "".join(after[step.dest_start : step.dest_end])
        # A space between two changed words is part of the change, which reads better than word for word.
        if step.tag != "equal" or (gone == " " and deleted and inserted):
            deleted, inserted = deleted + gone, inserted + come
            continue
        yield from _changed(deleted, inserted)
        deleted = inserted = ""
        yield "same", gone
    yield from _changed(deleted, inserted)


def _changed(deleted: str, inserted: str) -> Iterator[tuple[Change, str]]:
    if deleted:
        yield "deleted", deleted
    if inserted:
        yield "inserted", inserted
