"""Search-and-replace edits."""

import re
from collections.abc import Sequence
from itertools import pairwise

from workbench.agent.edits.draft import Draft, EditError, described
from workbench.agent.edits.naming import name_before
from workbench.agent.fences import dedented

SEARCH = re.compile(r"([ \t]*+)<{5,9}+ *+SEARCH\s*+", re.IGNORECASE)
_REPLACE = re.compile(r"[ \t]*+>{5,9}+ *+REPLACE\s*+", re.IGNORECASE)
_DIVIDER = re.compile(r"={5,9}\s*+")


def apply_search_replace(lines: Sequence[str], draft: Draft) -> bool:
    """Each edit sees the result of those before it. False if the answer has none."""
    marks = [at for at, line in enumerate(lines) if SEARCH.fullmatch(line) or _REPLACE.fullmatch(line)]
    name, floor, number = None, 0, 0
    for start, end in pairwise([*marks, len(lines)]):
        if start < floor:
            continue
        number += 1
        opened = SEARCH.fullmatch(lines[start])
        if not opened:
            draft.problems.append(f'Edit {number}: the line "<<<<<<< SEARCH" is missing.')
            continue
        body = [dedented(line, len(opened[1])) for line in lines[start + 1 : end]]
        is_new = bool(body and _DIVIDER.fullmatch(body[0]))
        if named := name_before(lines, start - 1, floor, draft.names, is_new=is_new):
            name = named.name
            draft.used.update(() if named.line is None else [named.line])
        with draft.trying(described(f"Edit {number}", name)):
            if end == len(lines) or not _REPLACE.fullmatch(lines[end]):
                raise EditError('the line ">>>>>>> REPLACE" is missing')
            floor = end + 1
            draft.used.update(range(start, floor))
            _apply(body, name, draft)
    return bool(marks)


def _apply(body: list[str], name: str | None, draft: Draft) -> None:
    divider = _divider(body)
    old, new = body[:divider], body[divider + 1 :]
    if any(map(str.strip, old)):
        draft.count_edit()
        draft.lines(draft.existing(name)).replace(old, new)
    else:
        draft.create(name or draft.existing(None), new)


def _divider(body: Sequence[str]) -> int:
    """Not that of a merge conflict which the edit resolves."""
    found, in_conflict = [], False
    for at, line in enumerate(body):
        if line.startswith(("<<<<<<< ", ">>>>>>> ")):
            in_conflict = line[0] == "<"
        elif _DIVIDER.fullmatch(line) and not in_conflict:
            found.append(at)
    found = [at for at in found if body[at].rstrip() == "======="] or found
    if not found:
        raise EditError('the line "=======" between the old lines and the new ones is missing')
    if len(found) > 1:
        raise EditError('it has several "=======" lines. Leave all but one out, or send the whole file in a code block')
    return found[0]
