"""Code blocks that replace a file."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from workbench.agent.edits.draft import Draft, EditError, checked, described
from workbench.agent.edits.naming import Named, name_before
from workbench.agent.fences import Block, find_blocks
from workbench.project.desk import TEXT_NAME

_COMMANDS = {"sh", "bash", "zsh", "shell", "console", "powershell", "cmd", "output"}
# Files that no shell session can be meant for. Many others, such as those of settings, are fenced as "bash".
_NO_SHELL = {".py", ".js", ".jsx", ".ts", ".tsx", ".java", ".kt", ".c", ".h", ".cpp", ".cs", ".go", ".rs", ".rb"}
_NO_SHELL |= {".php", ".swift", ".sql", ".html", ".css", ".json", ".md"}


class Offer(NamedTuple):
    block: Block
    named: Named | None
    size: int
    is_session: bool  # of a shell, which tells how to run the file


def find_offers(lines: Sequence[str], draft: Draft) -> list[Offer]:
    offers, floor = [], 0
    for block in find_blocks(lines):
        named = name_before(lines, block.start, floor, draft.names)
        suffix = PurePosixPath(named.name if named else draft.sole_name or "").suffix.lower()
        is_session = block.opening.language in _COMMANDS and suffix in _NO_SHELL
        offers.append(Offer(block, named, len("\n".join(block.lines)), is_session))
        floor = block.end
    return offers


def apply_blocks(offers: Sequence[Offer], draft: Draft) -> None:
    meant = ((number, offer) for number, offer in enumerate(offers, 1) if not offer.is_session)
    filled = [(number, offer) for number, offer in meant if any(map(str.strip, offer.block.lines))]
    names = {offer.named.name for _, offer in filled if offer.named}
    chosen: dict[str, Offer] = {}
    for number, offer in filled:
        with draft.trying(described(f"Code block {number}", offer.named.name if offer.named else None)):
            name = _target(offer, names, draft)
            if name is not None and (name not in chosen or offer.size > chosen[name].size):
                chosen[name] = offer
    for name, (block, named, *_) in chosen.items():
        with draft.trying(described("The code block", name)):
            draft.put(name, block.lines)
            draft.used.update(range(block.start, block.end), [named.line] if named and named.line is not None else [])


def _target(offer: Offer, names: set[str], draft: Draft) -> str | None:
    """None for a block that only illustrates."""
    sole = draft.sole_name
    if offer.named is None:
        if names and offer.block.opening.language in _COMMANDS:
            return None
        if sole:
            return sole
        raise EditError(f"it is ambiguous, as it names no file. Put a name on the line before it. {draft.listing()}")
    if sole and sole not in names and (sole == TEXT_NAME or _last_part(sole) == _last_part(offer.named.name)):
        return sole
    name = checked(offer.named.name)
    if name not in draft.before and any(name.endswith(f"/{one}") or one.endswith(f"/{name}") for one in draft.before):
        raise EditError(f"it is ambiguous. Give the exact name, or create it with an empty SEARCH. {draft.listing()}")
    return name


def _last_part(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2].casefold()
