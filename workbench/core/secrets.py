"""Keeps secrets out of text that is shown, logged or saved."""

import json
import re
from collections.abc import Iterable

from workbench.core.stops import unfinished_start

MASK = "••••••••"
_SHORTEST = 8  # a shorter "key", such as "none" or "EMPTY", is an ordinary word


def masked(text: str, secrets: Iterable[str]) -> str:
    for spelling in _spellings(secrets):
        text = text.replace(spelling, MASK)
    return text


def _spellings(secrets: Iterable[str]) -> list[str]:
    """Longest first, or masking one that is part of another would leave the rest of that to be read."""
    found = set()
    for secret in secrets:
        if len(secret) >= _SHORTEST:
            in_json = json.dumps(secret)[1:-1]
            found |= {secret, in_json, in_json.replace("/", "\\/")}
    return sorted(found, key=lambda spelling: (-len(spelling), spelling))


class StreamMask:
    """Masks text that arrives in pieces, holding back an end that may be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._spellings = _spellings(secrets)
        self._held = ""
        self.has_masked = False

    def feed(self, piece: str) -> str:
        return self._passed(self._held + piece, self._spellings) if self._spellings else piece

    def flush(self) -> str:
        return self._passed(self._held, [])

    def _passed(self, text: str, awaited: list[str]) -> str:
        """A whole secret waits too while it may be part of a longer one."""
        safe, done = unfinished_start(text, awaited), 0
        parts: list[str] = []
        for found in self._found(text):
            if found.start() >= safe:
                break
            parts += (text[done : found.start()], MASK)
            done, self.has_masked = found.end(), True
            if done > safe:
                safe = done + unfinished_start(text[done:], awaited)
        self._held = text[safe:]
        return "".join(parts) + text[done:safe]

    def _found(self, text: str) -> Iterable[re.Match[str]]:
        for spelling in self._spellings:
            if spelling in text:  # which is so rare that the pattern is made only then
                return re.finditer("|".join(map(re.escape, self._spellings)), text)
        return ()
