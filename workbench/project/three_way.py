"""The parts of a three-way merge that know nothing of projects: texts, and the items and order of lists."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, TypeVar

from rapidfuzz.fuzz import ratio

from workbench.core.diff import line_changes
from workbench.core.jsontext import format_json

Side = Literal["mine", "theirs", "both"]
Label = TypeVar("Label", bound=Hashable)
Key = Callable[[Any], Hashable]  # None where an item has no such key
Wording = Callable[[Any], str]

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
    for group in _overlapping(old, sorted([*_hunks(old, mine, "mine"), *_hunks(old, theirs, "theirs")])):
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


def _overlapping(old: list[str], hunks: list[_Hunk]) -> list[list[_Hunk]]:
    groups: list[list[_Hunk]] = []
    for hunk in hunks:
        if groups and any(_interfere(old, each, hunk) for each in groups[-1]):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _interfere(old: list[str], first: _Hunk, second: _Hunk) -> bool:
    if second.start < first.stop or first[:2] == second[:2]:
        return True
    if second.start > first.stop:
        return False
    # They only touch. Still, what both have added would come twice, and a sentence may have lost its line.
    if ({unit.strip() for unit in first.units} & {unit.strip() for unit in second.units}) - {""}:
        return True
    is_line_gone = not first.units and any(unit.startswith("\n") for unit in old[first.start : first.stop])
    return is_line_gone and second.start == second.stop and not second.units[0].startswith("\n")


def _applied(old: list[str], hunks: list[_Hunk], start: int, stop: int) -> str:
    parts = []
    for hunk in hunks:
        parts += [*old[start : hunk.start], *hunk.units]
        start = hunk.stop
    return "".join([*parts, *old[start:stop]])


def origins(
    base: Sequence[Any], items: Sequence[Any], keys: Sequence[Key], family: Key, wording: Wording
) -> list[int | None]:
    """For each item, where it stood in `base`; None if it is new.

    Each of `keys` is tried in turn, of which the first is the item's identity. What is left may be an edit of one that
    stood there, is of the same `family`, and has a like `wording`.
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
        old, new = {each: base[each] for each in gone[gap]}, {each: items[each] for each in come}
        for origin, at in _likely_pairs(old, new, keys[0], wording):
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


def _likely_pairs(
    gone: dict[int, Any], come: dict[int, Any], identity: Key, wording: Wording
) -> Iterator[tuple[int, int]]:
    """It takes them out of `gone` and `come`."""

    def taken(pairs: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        for one, other in pairs:
            if one in gone and other in come:
                del gone[one], come[other]
                yield one, other

    if len(gone) * len(come) > _MOST_COMPARISONS:  # as when all cases got a new column
        old, new = _unique_values(gone), _unique_values(come)
        yield from taken((old[value], new[value]) for value in old if value in new)
    if len(gone) * len(come) <= _MOST_COMPARISONS:
        old_texts, new_texts = ({at: wording(x)[:_LONGEST_COMPARED] for at, x in each.items()} for each in (gone, come))
        ranked = sorted(((_likeness(old_texts[a], new_texts[b]), a, b) for a, b in product(gone, come)), reverse=True)
        yield from taken((a, b) for likeness, a, b in ranked if likeness >= _LEAST_LIKENESS)
    if len(gone) == len(come):  # each stands in the place of one
        yield from ((a, b) for a, b in zip(gone, come, strict=True) if not (identity(gone[a]) and identity(come[b])))


def _likeness(one: str, other: str) -> float:
    """A text that was only added to, or cut down, is always like enough."""
    likeness = ratio(one, other)
    is_part = one and other and (one in other or other in one)
    return _LEAST_LIKENESS + likeness * (100 - _LEAST_LIKENESS) / 100 if is_part else likeness


def _unique_values(items: dict[int, Any]) -> dict[str, int]:
    """The values of fields that only one item has, with its place."""
    places: dict[str, set[int]] = defaultdict(set)
    for at, item in items.items():
        for value in item.values() if isinstance(item, dict) else ():
            places[fingerprint(value)].add(at)
    return {value: min(found) for value, found in places.items() if len(found) == 1}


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
