"""What a provider wants back with the results of its tool calls: kept while reading, and put in place while writing.

An answer is a row of pieces. The provider's own, such as signed reasoning, go back as they came. The others only mark
where text or a call stood, and hold what was attached to it, since the user may edit both.
"""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from workbench.core.chunks import Carried
from workbench.core.errors import InputError
from workbench.core.jsontext import parse_json
from workbench.core.messages import Message, ToolCall

Kind = Literal["own", "text", "call"]


class Piece(NamedTuple):
    kind: Kind
    fields: Mapping[str, Any]
    text: str = ""
    call: ToolCall | None = None

    def picked(self, **types: type) -> dict[str, Any]:
        """The named fields that have the right type. A project file may hold anything."""
        return {name: self.fields[name] for name, kind in types.items() if isinstance(self.fields.get(name), kind)}


class Keeper:
    """Gathers the pieces of one answer, in the order in which their keys first occur."""

    def __init__(self, protocol: str) -> None:
        self._protocol = protocol
        self._pieces: dict[Hashable, tuple[Kind, dict[str, Any]]] = {}
        self._fragments: defaultdict[Hashable, dict[str, list[str]]] = defaultdict(dict)

    def put(self, key: Hashable, kind: Kind, fields: Mapping[str, Any]) -> None:
        known = self._pieces.setdefault(key, (kind, {}))[1]
        known.update((name, value) for name, value in fields.items() if value is not None)

    def extend(self, key: Hashable, kind: Kind, name: str, fragment: Any) -> None:
        """For a field that is streamed."""
        if fragment and isinstance(fragment, str):
            self.put(key, kind, {})
            self._fragments[key].setdefault(name, []).append(fragment)

    def carried(self) -> Iterator[Carried]:
        """Nothing, if the text and the calls say it all."""
        pieces = [
            (kind, fields | {name: "".join(parts) for name, parts in self._fragments[key].items()})
            for key, (kind, fields) in self._pieces.items()
        ]
        if any(kind == "own" or fields.keys() - {"text"} for kind, fields in pieces):
            try:
                data = json.dumps({self._protocol: pieces})
            except RecursionError:
                return  # nor could it be read again
            yield Carried(data)


def laid_out(message: Message, protocol: str) -> list[Piece]:
    """The message's text and calls among what came with them. Empty if nothing usable did."""
    stored = _stored(message.carried, protocol) if message.tool_calls and not message.images else []
    if not stored:
        return []
    texts = [piece.picked(text=str).get("text", "") for piece in stored if piece.kind == "text"]
    if "".join(texts).strip() != message.text.strip():
        if not texts:
            first_call = next((at for at, piece in enumerate(stored) if piece.kind == "call"), len(stored))
            stored.insert(first_call, Piece("text", {}))
        texts = [message.text]
    unplaced_texts, unplaced_calls, pieces = iter(texts), iter(message.tool_calls), []
    for piece in stored:
        if piece.kind == "own":
            pieces.append(piece)
        elif piece.kind == "text" and (text := next(unplaced_texts, "")):
            pieces.append(piece._replace(text=text))
        elif piece.kind == "call" and (call := next(unplaced_calls, None)):
            pieces.append(piece._replace(call=call))
    return [*pieces, *(Piece("call", {}, call=call) for call in unplaced_calls)]


def _stored(carried: str, protocol: str) -> list[Piece]:
    try:
        pieces = [Piece(kind, fields) for kind, fields in parse_json(carried)[protocol]] if carried else []
    except (InputError, LookupError, TypeError, ValueError):
        return []
    return [piece for piece in pieces if isinstance(piece.fields, dict)]
