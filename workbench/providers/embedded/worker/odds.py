"""Reports how likely each written token was, in step with the text that is passed on."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from tokenizers import CompiledTokenizer

from workbench.core.chunks import TokenOdds
from workbench.providers.embedded.worker.weights import Floats


class OddsReporter:
    """A token waits until its text is known not to be part of a stop text, so the tokens join to the answer."""

    def __init__(self, tokenizer: CompiledTokenizer, alternatives: int) -> None:
        self._tokenizer, self._alternatives = tokenizer, alternatives
        self._waiting: deque[TokenOdds] = deque()
        self._unclaimed = 0  # characters that were passed on, and belong to the waiting tokens

    def add(self, logits: Floats, token: int, text: str, owed: str) -> None:
        """`text` is what the token adds to the answer. `owed` is the end of the prefix that it had to repeat."""
        shifted = logits.astype(np.float64) - logits.max()
        logprobs = shifted - np.log(np.exp(shifted).sum())
        likeliest = np.argpartition(-logprobs, self._alternatives)[: self._alternatives].tolist()
        alternatives = []
        for other in sorted(likeliest, key=lambda other: (-logprobs[other], other)):
            words = text if other == token else self._tokenizer.decode([other])[len(owed) :]
            # The end of the answer and a part of a character are nothing that one could continue from.
            if words and "\ufffd" not in words and np.isfinite(logprobs[other]):
                alternatives.append((words, float(logprobs[other])))
        self._waiting.append(TokenOdds(text, float(logprobs[token]), tuple(alternatives)))

    def release(self, passed: str) -> Iterator[TokenOdds]:
        self._unclaimed += len(passed)
        while self._waiting and self._unclaimed >= max(1, len(self._waiting[0].token)):
            self._unclaimed -= len(self._waiting[0].token)
            yield self._waiting.popleft()

    def flush(self) -> Iterator[TokenOdds]:
        """The token in which a stop text began, cut there."""
        if self._waiting and self._unclaimed:
            yield replace(self._waiting[0], token=self._waiting[0].token[: self._unclaimed])
