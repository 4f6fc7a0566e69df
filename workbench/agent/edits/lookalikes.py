"""Tells edits from the new text of a file that itself holds a diff or the marks of an edit."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from workbench.agent.edits.diff_reading import HUNK, DiffReader, starts_diff
from workbench.agent.edits.diffs import paths_of
from workbench.agent.edits.draft import Draft
from workbench.agent.edits.search_replace import SEARCH
from workbench.agent.edits.whole_files import Offer


class _Mark(NamedTuple):
    kind: Literal["search", "diff", "hunk"]
    is_at_start: bool


def without_lookalikes(lines: Sequence[str], offers: Sequence[Offer], draft: Draft) -> list[str]:
    """The answer with such blocks blanked out."""

    @cache
    def mark_of(name: str) -> _Mark | None:
        found = _first_mark(draft.before.get(name, "").split("\n"))
        return _Mark(found.kind if found else "diff", True) if name.endswith((".diff", ".patch")) else found

    kept, floor = list(lines), 0
    for block, named, *_ in offers:
        if _first_mark(lines[floor : block.start]):
            break  # after an edit with no fence, what looks like a block may be a part of it
        floor = block.end
        name = named.name if named and (named.name in draft.before or not draft.sole_name) else draft.sole_name
        if name and (held := mark_of(name)) and _is_new_text(block.lines, name, held):
            kept[block.start : block.end] = [""] * (block.end - block.start)
    return kept


def _is_new_text(lines: Sequence[str], name: str, held: _Mark) -> bool:
    mark = _first_mark(lines)
    if mark is None or mark.kind != held.kind or (mark.is_at_start and not held.is_at_start):
        return False
    return not any(name in paths_of(diff, [name]) for diff in DiffReader(lines, ()).diffs)


def _first_mark(lines: Sequence[str]) -> _Mark | None:
    before = 0  # an edit may follow its file's name
    for at, line in enumerate(lines):
        if SEARCH.fullmatch(line):
            return _Mark("search", before == 0 or (before == 1 and len("".join(lines[:at]).split()) == 1))
        if starts_diff(lines, at):
            return _Mark("hunk" if HUNK.match(line) else "diff", before == 0)
        before += bool(line.strip())
    return None
