"""Applies unified diffs, each hunk where its context is."""

from collections.abc import Container, Sequence

from workbench.agent.edits.diff_reading import NOWHERE, DiffReader, FileDiff, Hunk
from workbench.agent.edits.draft import Draft, EditError, Lines, checked, described
from workbench.agent.edits.naming import is_file_like


def apply_diffs(lines: Sequence[str], draft: Draft) -> bool:
    """False if the answer has none."""
    reader = DiffReader(lines, draft.names)
    draft.used |= reader.used
    for diff in reader.diffs:
        old, new = paths_of(diff, draft.names)
        with draft.trying(described("The diff", old if new == NOWHERE else new)):
            _apply(diff, old, new, draft)
    return bool(reader.diffs)


def paths_of(diff: FileDiff, known: Container[str]) -> tuple[str | None, str | None]:
    """Without git's "a/" and "b/", unless that is a folder of the desk."""
    if diff.old == diff.new and diff.old is not None and diff.old in known:
        return diff.old, diff.new
    old, new = (path[2:] if path and path.startswith(("a/", "b/")) else path for path in (diff.old, diff.new))
    return old, new


def _apply(diff: FileDiff, old: str | None, new: str | None, draft: Draft) -> None:
    draft.count_edit()
    if diff.is_unsupported:
        raise EditError("binary changes and copies cannot be applied")
    is_from_nothing = [hunk.stated for hunk in diff.hunks] == [0] and new not in draft.names
    if new and new != NOWHERE and (old == NOWHERE or is_from_nothing):
        draft.create(new, [])
        name = checked(new)
    elif new == NOWHERE or diff.is_rename:
        name = draft.existing(old)
    elif not diff.hunks:
        raise EditError("it has no hunk")
    else:
        # Models also head a diff with "original" and "modified".
        names = [path for path in (new, old) if path and path in draft.names]
        name = draft.existing(names[0] if names else new if new and is_file_like(new) else None)
    before = len(draft.problems)
    lines, has_final_newline = _patched(draft.lines(name), diff.hunks, name, draft)
    if len(draft.problems) > before:
        return
    if new == NOWHERE:
        if diff.hunks and any(map(str.strip, lines)):
            raise EditError("it deletes the file, but does not remove all of its lines")
        draft.names.remove(name)
        return
    if diff.is_rename and new:
        draft.names.remove(name)
        draft.create(name := new, [])
    draft.put(name, lines, has_final_newline=has_final_newline)


def _patched(text: Lines, hunks: Sequence[Hunk], name: str, draft: Draft) -> tuple[list[str], bool]:
    """All hunks are looked for in the text as it was, so their order and shared context do not matter."""
    removed: set[int] = set()
    added: dict[int, list[str]] = {}
    has_final_newline = text.has_final_newline
    for number, hunk in enumerate(hunks, 1):
        with draft.trying(described(f"Hunk {number}", name)):
            if number > 1:
                draft.count_edit()
            gone, come, end = _located(text, hunk)
            if not removed.isdisjoint(gone) or any(at in added for at in come):
                raise EditError("it changes the same lines as an earlier hunk")
            removed |= gone
            added |= come
            marked = [hunk.lines[at][:1] for at, line in enumerate(hunk.lines[1:]) if line.startswith("\\ ")]
            if marked and end == len(text.lines):
                has_final_newline = marked == ["-"]
    lines = []
    for at, line in enumerate(text.lines):
        lines += added.get(at, [])
        if at not in removed:
            lines.append(line)
    return lines + added.get(len(text.lines), []), has_final_newline


def _located(text: Lines, hunk: Hunk) -> tuple[set[int], dict[int, list[str]], int]:
    """The lines that go, those that come by their place, and where the hunk ends."""
    # A line with no sign is context whose space was left out.
    steps = [(line[0], line[1:]) if line.startswith((" ", "+", "-")) else (" ", line) for line in hunk.lines]
    steps = [step for step, line in zip(steps, hunk.lines, strict=True) if not line.startswith("\\ ")]
    old = [line for sign, line in steps if sign != "+"]
    if all(sign == " " for sign, _ in steps):
        raise EditError('it changes nothing. Start each removed line with "-" and each added one with "+"')
    if text.lines and not old:
        raise EditError("it has no context. Add the unchanged lines around it, each after a space")
    at = text.find(old, None if hunk.stated is None else hunk.stated - 1) if old else 0
    gone: set[int] = set()
    come: dict[int, list[str]] = {}
    for sign, line in steps:
        if sign == "-":
            gone.add(at)
        if sign == "+":
            come.setdefault(at, []).append(line)
        else:
            at += 1
    return gone, come, at
