"""The difference between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

Change = Literal["same", "deleted", "inserted"]

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_MOST_WORDS = 2000  # the work grows with the square of the length, so longer texts are compared by line


def diff(old: str, new: str) -> Iterator[tuple[Change, str]]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    by_line = max(len(before), len(after)) > _MOST_WORDS
    if by_line:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=by_line)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "insert":
            yield "same" if tag == "equal" else "deleted", "".join(before[start:end])
        if tag in ("insert", "replace"):
            yield "inserted", "".join(after[new_start:new_end])
