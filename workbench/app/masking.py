"""Takes every secret out of a text of unknown origin, such as a log line or a traceback. In doubt, it masks."""

import json
import os
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from workbench.core.secrets import MASK
from workbench.core.seen_secrets import seen_secrets
from workbench.exchange.imports.keys import is_secret_name, labelled_keys, without_keys

_PIECE = 12  # libraries shorten what they quote, so this much of a secret is masked too
_SHORTEST, _SHORTEST_GUESS = 4, 8
_CREDENTIALS = re.compile(r"://[^\s:/]*:(\S+)@|\b(?:Basic|Bearer) ([\w.~+/-]{8,}=*)")


def without_secrets(text: str) -> str:
    guessed = ("".join(groups) for groups in _CREDENTIALS.findall(text))
    secrets = {*seen_secrets(), *_in_environment(), *labelled_keys(text), *guessed}
    pieces = {piece for secret in secrets if len(secret) >= _SHORTEST for piece in _pieces(secret)}
    parts: list[str] = []
    shown_from = 0
    for start, end in sorted(place for piece in pieces for place in _places(piece, text)):
        if start > shown_from or not parts:
            parts += [text[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return str(without_keys("".join([*parts, text[shown_from:]]), ()))


def _in_environment() -> Iterator[str]:
    for name, value in os.environ.copy().items():
        if name.lower().endswith("_proxy"):
            password = value.split("://", 1)[-1].rpartition("@")[0].partition(":")[2]
            yield from (password, unquote(password))
        # Masking the name of a file of credentials would only blot out the paths that begin like it.
        elif is_secret_name(name) and len(value) >= _SHORTEST_GUESS and not os.access(value, os.F_OK):
            yield value.strip()


def _pieces(secret: str) -> Iterator[str]:
    data = secret.encode(errors="replace")
    for spelling in {secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], repr(data)[2:-1], quote(data, safe="")}:
        yield from (spelling[start : start + _PIECE] for start in range(max(1, len(spelling) - _PIECE + 1)))


def _places(piece: str, text: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(piece, start + 1)) >= 0:
        yield start, start + len(piece)
