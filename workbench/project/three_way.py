"""The parts of a three-way merge that know nothing of projects: texts, and the items and order of lists."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, TypeVar

from rapidfuzz.fuzz import ratio

from workbench.core.diff import line_changes
from workbench.core.jsontext import format_json

Side = Literal["mine", "theirs", "both"]
Label = TypeVar("Label", bound=Hashable)
Key = Callable[[Any], Hashable]  # None where an item has no such key

# Before each line and each sentence. A unit starts with its separator, so that adding one changes no other.
_UNIT_START = re.compile(r"(?=\n)|(?<=[.!?])(?= )|(?<=[。！？])")
_LEAST_LIKENESS = 60  # percent
_MOST_COMPARISONS = 2500
_LONGEST_COMPARED = 2000


def fingerprint(value: Any) -> str:
    return format_json(value, None)


class _Hunk(NamedTuple):
    start: int
    stop: int
    side: Side
    units: list[str]


def merged_text(base: str, mine: str, theirs: str, side: Side) -> tuple[str, bool]:
    """The text, and whether both changed the same sentence or added at the same place. There `side` decides."""
    old = _units(base)
    parts, done, clashes = list[str](), 0, False
    for group in _overlapping(sorted([*_hunks(old, mine, "mine"), *_hunks(old, theirs, "theirs")])):
        start, stop = group[0].start, max(hunk.stop for hunk in group)
        versions = {hunk.side: _applied(old, [h for h in group if h.side == hunk.side], start, stop) for hunk in group}
        text = versions[group[0].side]
        if len(set(versions.values())) > 1:
            clashes, text = True, versions.get(side, versions["theirs"] + versions["mine"])
        parts += [*old[done:start], text]
        done = stop
    return "".join([*parts, *old[done:]]).removeprefix("\n"), clashes


def _units(text: str) -> list[str]:
    return list(filter(None, _UNIT_START.split("\n" + text)))


def _hunks(old: list[str], text: str, side: Side) -> Iterator[_Hunk]:
    new = _units(text)
    for is_same, gone, come in line_changes(old, new):
        if not is_same:
            yield _Hunk(gone.start, gone.stop, side, new[come.start : come.stop])


def _overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    groups: list[list[_Hunk]] = []
    for hunk in hunks:
        if groups and any(hunk.start < each.stop or hunk[:2] == each[:2] for each in groups[-1]):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _applied(old: list[str], hunks: list[_Hunk], start: int, stop: int) -> str:
    parts = []
    for hunk in hunks:
        parts += [*old[start : hunk.start], *hunk.units]
        start = hunk.stop
    return "".join([*parts, *old[start:stop]])


def origins(base: Sequence[Any], items: Sequence[Any], keys: Sequence[Key], family: Key) -> list[int | None]:
    """For each item, where it stood in `base`; None if it is new.

    Each of `keys` is tried in turn. What is left may be an edit of one that stood there and is of the same `family`.
    """
    found: list[int | None] = [None] * len(items)
    free = dict(enumerate(base))
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, item in free.items():
            waiting[key(item)].append(at)
        waiting.pop(None, None)
        for at, item in enumerate(items):
            if found[at] is None and (queue := waiting.get(key(item))):
                found[at] = origin = queue.popleft()
                del free[origin]
    gone = _gaps(base, [None if at in free else at for at in range(len(base))], family)
    for gap, come in _gaps(items, found, family).items():
        for origin, at in _likely_pairs({each: base[each] for each in gone[gap]}, {each: items[each] for each in come}):
            found[at] = origin
    return found


def _gaps(items: Sequence[Any], found: Sequence[int | None], family: Key) -> dict[Hashable, list[int]]:
    """The items without a partner, by their family and the last of it before them that has one."""
    gaps: dict[Hashable, list[int]] = defaultdict(list)
    last: dict[Hashable, int] = {}
    for at, (item, origin) in enumerate(zip(items, found, strict=True)):
        kind = family(item)
        if origin is None:
            gaps[kind, last.get(kind)].append(at)
        else:
            last[kind] = origin
    return gaps


def _likely_pairs(gone: dict[int, Any], come: dict[int, Any]) -> Iterator[tuple[int, int]]:
    if len(gone) == len(come) == 1 or len(gone) * len(come) > _MOST_COMPARISONS:
        yield from zip(gone, come, strict=False)
        return
    old, new = ({at: fingerprint(item)[:_LONGEST_COMPARED] for at, item in each.items()} for each in (gone, come))
    for likeness, one, other in sorted(((ratio(old[a], new[b]), a, b) for a, b in product(old, new)), reverse=True):
        if likeness >= _LEAST_LIKENESS and one in old and other in new:
            del old[one], new[other]
            yield one, other


def woven(leading: Sequence[Label], other: Sequence[Label]) -> list[Label]:
    """In the order of `leading`. What only `other` has comes before the same neighbour as it does there."""
    known, run = set(leading), list[Label]()
    before: dict[Label, list[Label]] = {}
    for label in other:
        if label in known:
            before[label], run = run, []
        else:
            run.append(label)
    return [each for label in leading for each in (*before.get(label, ()), label)] + run
