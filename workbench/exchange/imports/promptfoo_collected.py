"""The promptfoo prompt that our own export writes, which collects its messages in a list and prints that."""

import re
from collections.abc import Iterator

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.dialogue import closing, opens
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.jinja import template_of
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import Piece, Tag, Template, printing
from workbench.exchange.imports.turns import History, Picture, Turn, role_of, said

OPENING = "{% set _messages = [] %}"


def collected_turns(draft: Draft, pieces: list[Piece]) -> Iterator[Turn]:
    setup: list[Piece] = []
    parts: list[Template | Picture] = []
    for tag, whole in _statements(pieces):
        inside = " ".join(piece.body for piece in whole if isinstance(piece, Tag))
        if re.fullmatch(r"set _\w+ = \[\]|macro _message\(.*|_messages \| tojson", tag.body):
            continue
        if called := re.fullmatch(r'call _message\("(\w+)"\)', tag.body):
            yield said(role_of(called[1]), template_of(draft, setup + whole[1:-1]))
            setup = []
        elif history := re.fullmatch(r"for _turn in (\w+)", tag.body):
            yield History(history[1])
        elif tag.body == "set _text":
            parts.append(template_of(draft, setup + whole[1:-1]))
            setup = []
        elif tag.statement == "set":
            setup += whole
        elif re.search(r"_(?:parts|images)\.push", inside):
            is_picture = "_text" not in tag.body  # it is added if its variable is set
            parts += picture_at(draft, Template.of(printing(tag.body.removeprefix("if ")))) if is_picture else []
        elif pushed := re.search(r'_messages\.push\(\{role: "(\w+)"', inside):
            yield said(role_of(pushed[1]), *parts)
            parts = []
        else:
            raise InputError(tr("The tag in line {line} collects messages in a way that is not known.", line=tag.line))


def _statements(pieces: list[Piece]) -> Iterator[tuple[Tag, list[Piece]]]:
    """Each outermost tag, with all up to its end."""
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        end = closing(pieces, at) if opens(piece) else at
        if isinstance(piece, Tag) and not piece.source.startswith("{#"):
            yield piece, pieces[at : end + 1]
        at = end + 1
