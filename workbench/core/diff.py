"""The difference between two texts, by word or by line."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Literal

Change = Literal["same", "deleted", "inserted"]

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_LINE = re.compile(r".*\n|.+")
_MOST_UNITS = 10_000  # the work grows with the square, so longer texts are compared by line, and then whole


def diff(old: str, new: str) -> Iterator[tuple[Change, str]]:
    from rapidfuzz.distance import Indel

    splits = (_ends_joined(unit.findall(old), unit.findall(new)) for unit in (_WORD, _LINE))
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


def _ends_joined(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """What the two begin and end with becomes one unit each, so that a small change in a long text is still found."""
    start, end = _shared_ends(old, new)
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    before, after = ([*filter(None, [head, *each[start : len(each) - end], tail])] for each in (old, new))
    return before, after


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    start = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    ends = enumerate(zip(reversed(old[start:]), reversed(new[start:]), strict=False))
    return start, next((at for at, (a, b) in ends if a != b), min(len(old), len(new)) - start)


def _changed(deleted: str, inserted: str) -> Iterator[tuple[Change, str]]:
    if deleted:
        yield "deleted", deleted
    if inserted:
        yield "inserted", inserted


def line_changes(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches of two lists of lines: whether they are the same, and where they lie in each."""
    from rapidfuzz.distance import Indel

    start, end = _shared_ends(old, new)
    middles = old[start : len(old) - end], new[start : len(new) - end]
    steps = Indel.opcodes(*middles) if max(map(len, middles)) <= _MOST_UNITS else ()
    alike = [(start + s.src_start, start + s.dest_start, s.src_end - s.src_start) for s in steps if s.tag == "equal"]
    left = right = 0
    for a, b, size in [(0, 0, start), *alike, (len(old) - end, len(new) - end, end)]:
        if (a, b) != (left, right):
            yield False, range(left, a), range(right, b)
        if size:
            yield True, range(a, a + size), range(b, b + size)
        left, right = a + size, b + size


def lines_of(text: str) -> list[str]:
    """Each with its end. Only "\\n" ends one."""
    return _LINE.findall(text)


def count_changed(old: str, new: str) -> tuple[int, int]:
    """The lines that were added, and those that were removed."""
    found = [(len(b), len(a)) for same, a, b in line_changes(lines_of(old), lines_of(new)) if not same]
    return sum(added for added, _ in found), sum(removed for _, removed in found)


def unified_diff(name: str, old: str, new: str) -> str:
    lines = difflib.unified_diff(lines_of(old), lines_of(new), f"a/{name}", f"b/{name}", n=2)
    return "".join(line if line.endswith("\n") else line + "\n" for line in lines)
