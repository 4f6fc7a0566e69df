"""Keeps secrets out of text that is shown, logged or saved."""

import html
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from workbench.core.stops import unfinished_start

MASK = "••••••••"
_SHORTEST = 8  # a shorter "key", such as "none" or "EMPTY", is an ordinary word


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = _however_escaped(secret).sub(MASK, text)
    return text


@lru_cache(maxsize=32)
def _however_escaped(secret: str) -> re.Pattern[str]:
    """A server may quote it in JSON, a URL or HTML, and each writer of those escapes other signs."""

    def pattern(sign: str) -> str:
        if sign.isascii() and sign.isalnum():
            return sign
        in_url = "".join(f"%{byte:02x}" for byte in sign.encode(errors="replace"))
        in_json = json.dumps(sign)[1:-1].replace("/", "\\/")
        spellings = dict.fromkeys((in_json, f"\\u{ord(sign):04x}", in_url, html.escape(sign), sign))
        return f"(?i:&#0*{ord(sign)};|&#x0*{ord(sign):x};|{'|'.join(map(re.escape, spellings))})"

    return re.compile("".join(map(pattern, secret)))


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
