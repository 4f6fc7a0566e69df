"""Gives each text one vector: the mean of those of its tokens, scaled to length 1."""

import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from workbench.core.chunks import Finish
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded.catalogue import GRAPH, TOKENIZER, EmbeddingModel
from workbench.providers.embedded.wire import Vector
from workbench.providers.embedded.worker.session import open_session


class Encoder:
    def __init__(self, model: EmbeddingModel, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None  # the file asks to cut every text to one window
        self._tokenizer = tokenizer.compile()
        self._open, self._close = self._tokenizer.encode("").ids
        self._unknown = self._tokenizer.token_to_id("[UNK]")
        self._room = model.window - 2
        self._session = open_session(folder / GRAPH)

    def answer(self, texts: Iterable[str], is_cancelled: Callable[[], bool]) -> Iterator[Vector | Finish]:
        for text in texts:
            total = np.zeros(1)
            # One window at a time: the network rounds by the range of a whole batch, so neighbours would sway it.
            for window in self._windows(text):
                if is_cancelled():
                    return
                inputs = {
                    "input_ids": window,
                    "attention_mask": np.ones_like(window),
                    "token_type_ids": np.zeros_like(window),
                }
                total = total + self._session.run(["last_hidden_state"], inputs)[0].sum(axis=(0, 1))
            yield Vector((total / np.linalg.norm(total)).tolist())
        yield Finish("stop")

    def _windows(self, text: str) -> Iterator[np.ndarray]:
        """Of equal length, so that the last words are not read without their context."""
        whole = text.encode(errors="ignore").decode()  # the tokenizer refuses half of a character
        tokens = self._tokenizer.encode(whole, add_special_tokens=False, encode_special_tokens=True).ids
        if (
            sum(token == self._unknown for token in tokens) > len(tokens) / 2
        ):  # or unrelated texts in another script would be alike
            message = tr("The embedding model reads only English, and does not know most of “{start}”.")
            raise ProviderError("bad_request", message.format(start=whole[:40] + "…" * (len(whole) > 40)))
        for part in np.array_split(tokens, max(1, math.ceil(len(tokens) / self._room))):
            yield np.array([[self._open, *part, self._close]], np.int64)
