"""Turns English texts into vectors, with a small model that runs in a child process."""

import hashlib
import queue
import threading
from array import array
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import ProviderError
from workbench.providers.embedded.catalogue import embedding_model
from workbench.providers.embedded.client import Workers
from workbench.providers.embedded.store import ModelStore
from workbench.providers.embedded.wire import Vector

_REMEMBERED = 4096  # texts, at 1.5 kB each


class Embedder:
    """Any thread may use it. The model is downloaded on first use, and stays loaded until `close`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._workers = Workers(self._folder)
        self._lock = threading.Lock()
        self._recent: OrderedDict[bytes, array[float]] = OrderedDict()  # by digest, as a text may be huge

    def is_downloaded(self) -> bool:
        return ModelStore(self._folder, embedding_model()).is_present()

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Blocks. The vectors have length 1, so a dot product is a cosine. Raises `ProviderError`."""
        keys = [hashlib.sha256(text.encode(errors="surrogatepass")).digest() for text in texts]
        with self._lock:
            vectors = {key: self._recent[key] for key in keys if key in self._recent}
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}:
            vectors.update(zip(new, self._compute(list(new.values())), strict=True))
        with self._lock:
            for key, vector in vectors.items():
                self._recent[key] = vector
                self._recent.move_to_end(key)
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)
        return [vectors[key].tolist() for key in keys]

    def close(self) -> None:
        """End the child process. Calls in progress fail, and a later call starts afresh."""
        self._workers.close()

    def _compute(self, texts: list[str]) -> "list[array[float]]":
        events: queue.SimpleQueue[Chunk | Vector | ProviderError] = queue.SimpleQueue()
        worker, call = self._workers.submit(embedding_model().name, {"texts": texts}, events.put)
        vectors = []
        try:
            while not isinstance(event := events.get(), Finish):
                if isinstance(event, ProviderError):
                    raise event
                if isinstance(event, Vector):
                    vectors.append(array("f", event.values))
        finally:
            worker.withdraw(call)
        return vectors
