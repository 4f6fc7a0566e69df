"""Fenced code blocks as models write them, which is looser than Markdown allows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

FENCE = re.compile(r"(?P<indent>[ \t]*+)(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`]*+)")
_AFTER_WORDS = re.compile(r"(?P<words>(?![ \t]*+>)(?:[^`]|`{1,2}+(?!`))++)(?P<fence>`{3,}+)(?P<info>[\w+#-]*+)\s*+")
_LIST_MARK = re.compile(r" *+(?:[-*]|\d++[.)]) ++")


class Opening(NamedTuple):
    fence: str
    info: str
    indent: int
    words: str = ""  # before the fence, on its line

    @property
    def language(self) -> str:
        return re.split(r"[\s:]", self.info, maxsplit=1)[0].lower()


class Block(NamedTuple):
    opening: Opening
    start: int  # the line of its first fence
    end: int  # the line after it
    lines: list[str]
    is_closed: bool


def opening_of(line: str) -> Opening | None:
    if found := FENCE.fullmatch(line):
        return Opening(found["fence"], found["info"].strip(), len(found["indent"]))
    found = _AFTER_WORDS.fullmatch(line) if "```" in line else None
    if found and _LIST_MARK.fullmatch(found["words"]):
        return Opening(found["fence"], found["info"], len(found["words"]))
    if found and (found["info"] or found["words"].rstrip().endswith((":", "："))):
        return Opening(found["fence"], found["info"], 0, found["words"].rstrip())
    return None


def dedented(line: str, indent: int) -> str:
    return line[:indent].lstrip(" \t") + line[indent:]


def find_blocks(lines: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    at = 0
    while at < len(lines):
        opening = opening_of(lines[at])
        if opening is None or _underlines(opening, lines[at - 1] if at else ""):
            at += 1
        elif (close := _closing_line(lines, at, opening)) is None:
            return [*blocks, _left_open(lines, at, opening)]
        else:
            body = [dedented(line, opening.indent) for line in lines[at + 1 : close]]
            blocks.append(Block(opening, at, close + 1, body, True))
            at = close + 1
    return blocks


def _underlines(opening: Opening, before: str) -> bool:
    """Tildes also mark a heading in reStructuredText."""
    return opening.fence[0] == "~" and not opening.info and 0 < len(before.strip()) <= len(opening.fence)


def _closing_line(lines: Sequence[str], start: int, opening: Opening) -> int | None:
    """Models nest fences of one length, so one that names a language opens an inner block."""
    depth, is_markdown = 1, opening.language in ("md", "markdown") or opening.info.endswith(".md")
    for at in range(start + 1, len(lines)):
        found = FENCE.fullmatch(lines[at])
        if not found or len(found["indent"]) > opening.indent or not found["fence"].startswith(opening.fence):
            continue
        if found["info"].strip() or (is_markdown and depth == 1 and _leads_in(lines, at)):
            depth += 1
        elif (depth := depth - 1) == 0:
            return at
    return None


def _leads_in(lines: Sequence[str], at: int) -> bool:
    """A bare fence after a gap or a colon, with text right under it and another fence to come, opens a block."""
    before, after = lines[at - 1].strip(), lines[at + 1].strip() if at + 1 < len(lines) else ""
    if not after or (before and not before.endswith((":", "："))):
        return False
    following = next(filter(None, (FENCE.fullmatch(lines[index]) for index in range(at + 1, len(lines)))), None)
    return following is not None and not following["info"].strip()


def _left_open(lines: Sequence[str], start: int, opening: Opening) -> Block:
    body = [dedented(line, opening.indent) for line in lines[start + 1 :]]
    fenced = [at for at, line in enumerate(body) if opening.fence in line]
    # The only fence to come closes it, though it is indented or follows code on its line.
    if len(fenced) == 1 and (last := body[fenced[0]].rstrip()).endswith(opening.fence):
        code = last.rstrip(opening.fence[0])
        if opening.fence not in code:
            return Block(opening, start, start + fenced[0] + 2, body[: fenced[0]] + [code] * bool(code.strip()), True)
    while body and not body[-1].strip():
        body.pop()
    return Block(opening, start, len(lines), body, False)
