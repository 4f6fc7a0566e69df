"""Keeps secrets out of text that is shown, logged or saved."""

import json
from collections.abc import Iterable

from workbench.core.stops import unfinished_start

MASK = "••••••••"
_SHORTEST = 8  # a shorter "key", such as "none" or "EMPTY", is an ordinary word


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST:
            in_json = json.dumps(secret)[1:-1]
            for spelling in (secret, in_json, in_json.replace("/", "\\/")):
                text = text.replace(spelling, MASK)
    return text


class StreamMask:
    """Masks text that arrives in pieces, holding back an end that may be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST]
        self._held = ""
        self.has_masked = False

    def feed(self, piece: str) -> str:
        text = self._held + piece
        for secret in self._secrets:
            self.has_masked |= secret in text
            text = text.replace(secret, MASK)
        safe = unfinished_start(text, self._secrets)
        self._held = text[safe:]
        return text[:safe]

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held
