"""The body of a Prompty file: role lines, history and pictures amid a template."""

import re
from collections.abc import Iterator, Mapping, Sequence

from workbench.core.i18n import tr
from workbench.exchange.imports.dialogue import Item, RoleMark, closing, split_dialogue
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import Piece, Tag, Template, merged
from workbench.exchange.imports.turns import History, Turn, role_of

_ROLE_LINE = re.compile(
    r"^[ \t]*+#?[ \t]*+(system|user|assistant|developer)(\[[^\]\n]*\])?[ \t]*:[ \t]*$", re.MULTILINE | re.IGNORECASE
)
_LOOP = re.compile(r"for\s+(\w+)\s+in\s+\(?(?:\[\] if not )?(\w+)(?:\s+else\s.*|\s+or\s+\[\]\)?|\s*\|\s*default.*)?")
_TAG = "\0"  # stands for a tag while the text around it is searched
_PICTURE = re.compile(r"!\[[^\]\n\0]*\]\((\0|[^\s()\0]+)\)")


def prompty_turns(draft: Draft, pieces: Sequence[Piece], kinds: Mapping[str, str]) -> list[Turn]:
    """`kinds` are those of the declared inputs."""
    items = merged(_with_pictures(draft, list(merged(_with_roles(draft, pieces)))))
    filled = [each for item in items for each in _as_its_kind(draft, item, kinds)]
    whole = [RoleMark("system"), *_with_history_loops(draft, filled), RoleMark("system")]
    return split_dialogue(draft, whole, "system")


def _as_its_kind(draft: Draft, item: Item, kinds: Mapping[str, str]) -> Sequence[Item]:
    if not (isinstance(item, Tag) and _prints(item)):
        return [item]
    match kinds.get(item.body):
        case "thread":
            return [History(item.body)]
        case "image":
            return picture_at(draft, Template.of(item))
        case "file" | "audio":
            draft.drop(tr("The input “{name}” is printed as text: only pictures can be attached.", name=item.body))
    return [item]


def _prints(item: Item) -> bool:
    return isinstance(item, Tag) and item.source.startswith("{{")


def _with_roles(draft: Draft, pieces: Sequence[Piece]) -> Iterator[Item]:
    for index, piece in enumerate(pieces):
        if isinstance(piece, Tag):
            yield piece
            continue
        at = 0
        for found in _ROLE_LINE.finditer(piece):
            follows_value = found.start() == 0 and index > 0 and _prints(pieces[index - 1])
            if follows_value or (found.end() == len(piece) and any(map(_prints, pieces[index + 1 : index + 2]))):
                continue
            yield piece[at : found.start()]
            yield RoleMark(role_of(found[1]))
            at = found.end()
            if found[2]:
                draft.drop(tr("The attributes of a role line are left out."))
        yield piece[at:]


def _with_pictures(draft: Draft, items: list[Item]) -> Iterator[Item]:
    """Markdown's `![…](…)` is a picture where it names a companion file or an input; elsewhere it is text."""
    at = 0
    while at < len(items):
        item, after = items[at], items[at + 1 : at + 3]
        is_around = isinstance(item, str) and len(after) == 2 and _prints(after[0]) and isinstance(after[1], str)
        found = _PICTURE.search(f"{item}{_TAG}{after[1]}" if is_around else item) if isinstance(item, str) else None
        if found is None or not isinstance(item, str) or found.start() >= len(item):
            yield item
        elif found[1] == _TAG and isinstance(tag := items[at + 1], Tag):
            yield item[: found.start()]
            yield from picture_at(draft, Template.of(tag))
            at += 1
            items[at + 1] = str(after[1])[1:]
        else:
            pictures = picture_at(draft, Template.of(found[1]))
            yield item[: found.start() if pictures else found.end()]
            yield from pictures
            items[at] = item[found.end() :]
            continue
        at += 1


def _with_history_loops(draft: Draft, items: Sequence[Item]) -> Iterator[Item]:
    """Version 1 writes history as a loop that prints a role line and a text for each message."""
    at = 0
    while at < len(items):
        item = items[at]
        loop = _LOOP.fullmatch(item.body) if isinstance(item, Tag) and item.statement == "for" else None
        inside = items[at + 1 : closing(items, at)] if loop else []
        shape = "".join(each if isinstance(each, str) else _field(each) for each in inside)
        if loop and re.fullmatch(r"\s*\0role\s*:[ \t]*\n\s*\0content\s*", shape):
            yield History(loop[2])
            at += len(inside) + 2
            continue
        if isinstance(item, Tag) and re.search(r"\0role\s*:[ \t]*\n", shape):
            draft.drop(tr("The loop in line {line} now writes its roles as text, in one message.", line=item.line))
        yield item
        at += 1


def _field(item: Item) -> str:
    found = re.match(r"""\(?\w+(?:\.|\[["'])(role|content)\b""", item.body) if isinstance(item, Tag) else None
    return _TAG + (found[1] if found else "")
