"""Remembers the vectors of the texts that one model was last asked about."""

import hashlib
import threading
from array import array
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence

_MOST = 4096  # texts, at a few kilobytes each


class RecentVectors:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._vectors: OrderedDict[bytes, array[float]] = OrderedDict()  # by digest, as a text may be huge

    def recall(self, texts: Iterable[str]) -> dict[str, Sequence[float]]:
        """Those that are known, by text."""
        digests = {text: _digest(text) for text in texts}
        with self._lock:
            known = {text: digest for text, digest in digests.items() if digest in self._vectors}
            for digest in known.values():
                self._vectors.move_to_end(digest)
            return {text: self._vectors[digest] for text, digest in known.items()}

    def remember(self, vectors: Mapping[str, Sequence[float]], extra_room: int = 0) -> dict[str, Sequence[float]]:
        """Returns them as `recall` would, in single precision."""
        kept = {text: array("f", vector) for text, vector in vectors.items()}
        with self._lock:
            self._vectors.update((_digest(text), vector) for text, vector in kept.items())
            while len(self._vectors) > _MOST + extra_room:
                self._vectors.popitem(last=False)
        return dict(kept)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
