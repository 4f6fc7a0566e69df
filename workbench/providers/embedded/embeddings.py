"""Turns English texts into vectors, with a small model that runs in a child process."""

import queue
from array import array
from collections.abc import Sequence
from pathlib import Path

from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import ProviderError
from workbench.providers.embedded.catalogue import embedding_model
from workbench.providers.embedded.client import Workers
from workbench.providers.embedded.store import ModelStore
from workbench.providers.embedded.wire import Vector
from workbench.providers.recent_vectors import RecentVectors


class Embedder:
    """Any thread may use it. The model is downloaded on first use, and stays loaded until `close`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._workers = Workers(self._folder)
        self._recent = RecentVectors()

    def is_downloaded(self) -> bool:
        return ModelStore(self._folder, embedding_model()).is_present()

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Blocks. The vectors have length 1, so a dot product is a cosine. Raises `ProviderError`."""
        vectors = self._recent.recall(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors |= self._recent.remember(dict(zip(new, self._compute(new), strict=True)))
        return [list(vectors[text]) for text in texts]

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
