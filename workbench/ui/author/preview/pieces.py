"""Lays a prompt out as pieces of styled text, in each of the preview's three views."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from workbench.calls.display import request_head
from workbench.calls.prepare import Call
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.messages import Message, Span, Text
from workbench.rendering.prompt import RenderedPrompt
from workbench.ui.widgets.styled_text import Piece, Style

_STYLES: dict[str, Style] = {"value": "value", "missing": "error", "broken": "error", "added": "quiet"}
_LONGEST_UNFOLDED, _KEPT_AT_EACH_END, _KEPT_LINES = 6000, 1200, 12
_TEXT_FIELD = re.compile(r'\n *"(?:content|text|prompt|system|instructions|output)": "')
_GAP = Piece("\n \n", "gap", copied="\n\n")


def message_pieces(prompt: RenderedPrompt) -> Iterator[Piece]:
    groups = [(_role_title(message.role), list(_message(message))) for message in prompt.messages]
    if prompt.prefix:
        onward = Piece(
            " ▸ " + tr("the model continues here"), "quiet", copied="", source=prompt.prefix[-1]._replace(text="")
        )
        groups.append((_role_title("assistant"), [*_pieces(prompt.prefix), onward]))
    for index, (heading, pieces) in enumerate(groups):
        if index:
            yield _GAP
        first = pieces[0] if pieces[0].text else pieces[0]._replace(text=" ", copied="")
        yield first._replace(heading=heading)
        yield from pieces[1:]


def plain_pieces(prompt: RenderedPrompt) -> Iterator[Piece]:
    return _pieces(prompt.as_plain_text())


def request_pieces(call: Call) -> Iterator[Piece]:
    """The body as it is sent, with each text found again in it, so that it keeps its colour and source."""
    yield Piece(request_head(call) + "\n\n", "quiet")
    body, done = format_json(call.request.body), 0
    for start, (spans, escaped) in sorted(_texts_in(body, call).items()):
        yield Piece(body[done:start])
        for span, text in zip(spans, escaped, strict=True):
            yield Piece(text, _STYLES.get(span.kind, "plain"), span.layer, source=span._replace(text=""))
        done = start + sum(map(len, escaped))
    yield Piece(body[done:])


def _texts_in(body: str, call: Call) -> dict[int, tuple[Sequence[Span], list[str]]]:
    """Each text's spans and their JSON, by where it starts. Protocols differ in the order of their fields."""
    texts: list[Sequence[Span]] = [
        p.spans for message in call.prompt.messages for p in message.parts if isinstance(p, Text)
    ]
    places: dict[str, list[int]] = {}
    for field in _TEXT_FIELD.finditer(body):
        places.setdefault(body[field.end() : body.index("\n", field.end())].removesuffix(",")[:-1], []).append(
            field.end()
        )
    found = {}
    for spans in filter(None, [call.prompt.as_plain_text()] if call.is_raw else [*texts, call.prompt.prefix]):
        escaped = [format_json(span.text)[1:-1] for span in spans]
        if starts := places.get("".join(escaped)):
            found[starts.pop(0)] = spans, escaped
    return found


def folded(pieces: Iterable[Piece], opened: Container[object]) -> Iterator[Piece]:
    """Hides the middle of long texts, so that one large value does not bury the rest of the prompt."""
    for piece in pieces:
        if len(piece.text) <= _LONGEST_UNFOLDED or fold_key(piece) in opened:
            yield piece
            continue
        start = len("\n".join(piece.text[:_KEPT_AT_EACH_END].split("\n")[:_KEPT_LINES]))
        end = len(piece.text) - len("\n".join(piece.text[-_KEPT_AT_EACH_END:].split("\n")[-_KEPT_LINES:]))
        link = tr("⋯ show {n:,} more characters ⋯", n=end - start)
        yield piece._replace(text=piece.text[:start])
        yield Piece(f"\n{link}\n", "link", copied=piece.text[start:end], source=piece.source)
        yield piece._replace(text=piece.text[end:], offset=end, heading="")


def fold_key(piece: Piece) -> object:
    return piece.source and (piece.source.block, piece.source.variable)


def _message(message: Message) -> Iterator[Piece]:
    for index, part in enumerate(message.parts):
        if index:
            yield Piece("\n")
        if isinstance(part, Text):
            yield from _pieces(part.spans)
        else:
            yield Piece(f"[{part.source.text}]", "quiet", source=part.source)


def _pieces(spans: Iterable[Span]) -> Iterator[Piece]:
    return (Piece(span.text, _STYLES.get(span.kind, "plain"), source=span) for span in spans)


def _role_title(role: str) -> str:
    return {"system": tr("SYSTEM"), "user": tr("USER"), "assistant": tr("ASSISTANT"), "tool": tr("TOOL")}[role]
