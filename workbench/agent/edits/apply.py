"""What an answer does to the desk: all that it asks for, or nothing."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from workbench.agent.edits.diffs import apply_diffs
from workbench.agent.edits.draft import Draft
from workbench.agent.edits.lookalikes import without_lookalikes
from workbench.agent.edits.search_replace import apply_search_replace
from workbench.agent.edits.whole_files import apply_blocks, find_offers
from workbench.agent.fences import opening_of
from workbench.project.desk import Changes, Files

_MOST_PROBLEMS = 10


class Applied(NamedTuple):
    changes: Changes
    report: str  # for the model: why nothing was changed
    reply: str  # the answer without the parts that were applied


def apply_answer(text: str, files: Files, *, whole_answers: bool = False, only_edits: bool = False) -> Applied:
    """With `only_edits`, no code block or whole answer replaces a file."""
    lines, draft = re.split(r"\r\n?|\n", text), Draft(files)
    offers = find_offers(lines, draft)
    edits = without_lookalikes(lines, offers, draft)
    if not apply_search_replace(edits, draft) and not apply_diffs(edits, draft) and files and not only_edits:
        if not all(offer.is_session for offer in offers):
            apply_blocks(offers, draft)
        elif whole_answers and text.strip():
            with draft.trying("The answer"):
                _apply_whole(lines, draft)
    if draft.problems or not draft.used:
        # With no file it is a conversation, where an edit is only something to read.
        return Applied({}, _report(draft.problems) if draft.problems and files else "", _trimmed(lines))
    return Applied(draft.changes(), "", _prose(lines, draft.used))


def _apply_whole(lines: Sequence[str], draft: Draft) -> None:
    if draft.sole_name:
        draft.put(draft.sole_name, _trimmed(lines).split("\n"))
        draft.used.update(range(len(lines)))
    else:
        draft.problems.append(
            f"The answer is ambiguous. Put each new text in a code block, under its file's name. {draft.listing()}."
        )


def _report(problems: Sequence[str]) -> str:
    listed = [f"- {problem}" for problem in problems[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        listed.append(f"- And {len(problems) - _MOST_PROBLEMS} more.")
    return "\n".join(["Nothing was changed.", *listed, "Correct this and send all of the changes again."])


def _prose(lines: Sequence[str], used: Set[int]) -> str:
    """A fence that held nothing but edits goes with them."""
    kept: list[str] = []
    opened: int | None = None  # the place in `kept` of the fence that is open
    is_after_edit = False

    def drop_empty_fence() -> bool:
        if opened is None or not is_after_edit or any(map(str.strip, kept[opened + 1 :])):
            return False
        kept[opened:] = _words_before_fence(kept[opened])
        return True

    for at, line in enumerate(lines):
        if at in used:
            is_after_edit = True
            if opened is None and at - 1 not in used:
                kept += _words_before_fence(line)
        elif line.strip():
            is_fence = opening_of(line) is not None
            if not (is_fence and drop_empty_fence()):
                kept.append(line)
                is_after_edit = False
            if is_fence:
                opened = len(kept) - 1 if opened is None else None
        elif not (is_after_edit and kept and not kept[-1].strip()):
            kept.append(line)
    drop_empty_fence()
    return _trimmed(kept)


def _words_before_fence(line: str) -> list[str]:
    opening = opening_of(line)
    return [opening.words] if opening and opening.words else []


def _trimmed(lines: Sequence[str]) -> str:
    """The first line keeps its indentation."""
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    return "\n".join(lines[first:]).rstrip()
