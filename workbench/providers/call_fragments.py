"""Tells which tool call a streamed fragment belongs to. Some servers give every call index 0, or no index."""

import re
from dataclasses import dataclass, field

_SIGN = re.compile(r'\\.?|["{}]', re.DOTALL)


@dataclass(slots=True)
class _Call:
    number: int
    id: str = ""
    name: str = ""
    unread: list[str] = field(default_factory=list)  # of its arguments
    _depth: int = 0
    _has_opened: bool = False
    _is_in_string: bool = False

    def is_followed_by(self, call_id: str, name: str, arguments: str) -> bool:
        """Whether that fragment opens another call. A name alone does not tell, as some hosts repeat it."""
        if not (name and self.name):
            return False
        if call_id and self.id:
            return call_id != self.id
        return name != self.name or (arguments.lstrip().startswith("{") and self._is_whole())

    def _is_whole(self) -> bool:
        """Whether the arguments' braces have closed. Each fragment is read only once."""
        text, self.unread = "".join(self.unread), []
        for sign in _SIGN.findall(text):
            if sign == "\\":
                self.unread.append(sign)  # what it escapes is still to come
            elif sign == '"':
                self._is_in_string = not self._is_in_string
            elif sign in ("{", "}") and not self._is_in_string:
                self._depth += 1 if sign == "{" else -1
                self._has_opened = True
        return self._has_opened and self._depth <= 0


class CallSorter:
    def __init__(self) -> None:
        self._count = 0
        self._latest: dict[int, _Call] = {}  # by the server's index
        self._by_id: dict[tuple[int, str], _Call] = {}

    def number(self, index: int, call_id: str, name: str, arguments: str) -> int:
        """Calls are numbered from 0, as they appear."""
        call = self._by_id.get((index, call_id)) or self._latest.get(index)
        if call is None or call.is_followed_by(call_id, name, arguments):
            call = _Call(self._count)
            self._count += 1
        call.id, call.name = call.id or call_id, call.name or name
        call.unread.append(arguments)
        self._latest[index] = call
        if call.id:
            self._by_id[index, call.id] = call
        return call.number
