"""Finds the labels of ReAct in a model's text."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from workbench.agent.fences import find_blocks
from workbench.core.react import LANGUAGES, Words

_KINDS = ("action_input", "final_answer", "observation", "thought", "action")
_LEAD = re.compile(r"[ \t>#*_-]*+(?:(?:step )?\d++[.):、][ \t*_]*+)?", re.IGNORECASE)
_LONGEST_LEAD = 24
_PROSE = ("", "text", "txt", "plaintext", "markdown", "react")


class Label(NamedTuple):
    kind: str  # a field of Words
    start: int
    end: int
    starts_line: bool
    is_exact: bool  # in the case that was asked for
    fence: tuple[int, int] | None  # the span inside the fence that the model put around its steps


def find_labels(text: str, words: Words) -> list[Label]:
    """Not those in code, where "action:" is ordinary."""
    pattern, spellings = _pattern(words)
    lines = text.split("\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    blocks = find_blocks(lines)
    starts = [offsets[block.start + 1] for block in blocks]
    has_steps = [
        block.opening.language in _PROSE and bool(block.lines and pattern.search(block.lines[0][:60]))
        for block in blocks
    ]
    labels = []
    for found in pattern.finditer(text):
        kind = next(kind for kind in _KINDS if found[kind])
        index, fence = bisect_right(starts, found.start()) - 1, None
        if index >= 0 and found.start() < offsets[(block := blocks[index]).end]:
            if has_steps[index]:
                fence = starts[index], offsets[block.end - block.is_closed]
            elif block.is_closed or kind != "observation":
                continue
        line = offsets[bisect_right(offsets, found.start()) - 1]
        starts_line = found.start() - line <= _LONGEST_LEAD and bool(_LEAD.fullmatch(text, line, found.start()))
        # Stars after the colon close the label's own, if it has opened any.
        is_open = found["bold"] and not found["closed"] and text.startswith(found["bold"], found.end())
        end = found.end() + (len(found["bold"]) if is_open else 0)
        start = line if starts_line else found.start()
        labels.append(Label(kind, start, end, starts_line, found[kind] in spellings, fence))
    return labels


@lru_cache(maxsize=16)
def _pattern(words: Words) -> tuple[re.Pattern[str], frozenset[str]]:
    """Where a project's label is another kind's usual one, the project's meaning wins."""
    kinds = {
        name: kind
        for each in (*LANGUAGES.values(), words)
        for kind in _KINDS
        if (name := getattr(each, kind).strip().rstrip(":：").strip("*# "))
    }
    groups = []
    for kind in _KINDS:
        names = sorted((name for name in kinds if kinds[name] == kind), key=len, reverse=True)
        groups.append(f"(?P<{kind}>{'|'.join(map(_spelled, names)) or '(?!)'})")
    # A label that was given without a colon needs none.
    own = [label.strip() for kind in _KINDS if (label := getattr(words, kind)).strip()]
    bare = "".join(f"|(?<={re.escape(label)})" for label in own if not label.rstrip("*").endswith((":", "：")))
    pattern = (
        rf"(?<![A-Za-z0-9_])(?P<bold>\*{{1,3}}|__)?(?:{'|'.join(groups)})"
        rf"(?:(?: ?#?\d{{1,3}})?(?P<closed>\*{{1,3}}|__)? ?[:：]{bare})"
    )
    return re.compile(pattern, re.IGNORECASE), frozenset(kinds)


def _spelled(name: str) -> str:
    """Also "action_input" and "Action 1 Input"."""
    return r"(?: \d{1,3})?[ _-]?".join(map(re.escape, name.split()))
