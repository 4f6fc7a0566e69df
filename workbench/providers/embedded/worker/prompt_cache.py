"""Saves reading again the start that a prompt shares with earlier ones."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.providers.embedded.worker.decoder import Decoder
from workbench.providers.embedded.worker.weights import Floats

_BUDGET_BYTES = 256 * 2**20
_WORTH_SAVING = 32  # tokens


class _Saved(NamedTuple):
    tokens: list[int]
    state: Floats


class PromptCache:
    """The decoder still holds the latest call. Earlier ones are kept here, so that prompts can take turns."""

    def __init__(self, decoder: Decoder, budget_bytes: int = _BUDGET_BYTES) -> None:
        self._decoder, self._budget_bytes = decoder, budget_bytes
        self._saved: list[_Saved] = []  # the one that was used last comes last

    def resume(self, tokens: list[int]) -> int:
        """Put the decoder at the longest known start of `tokens`, and return its length."""
        decoder = self._decoder
        held = _shared_length(decoder.tokens, tokens)
        best = max(self._saved, key=lambda saved: _shared_length(saved.tokens, tokens), default=None)
        known = _shared_length(best.tokens, tokens) if best else 0
        if best and known > held:
            self._saved = [*(saved for saved in self._saved if saved is not best), best]
        if len(decoder.tokens) - held >= _WORTH_SAVING:
            self._save()
        if best and known > held:
            decoder.restore(tokens[:known], best.state)
        else:
            decoder.rewind(held)
        return len(decoder.tokens)

    def _save(self) -> None:
        tokens, state = list(self._decoder.tokens), self._decoder.state()
        if state.nbytes > self._budget_bytes:
            return
        kept = [saved for saved in self._saved if _shared_length(saved.tokens, tokens) < len(saved.tokens)]
        while sum(saved.state.nbytes for saved in kept) + state.nbytes > self._budget_bytes:
            del kept[0]
        self._saved = [*kept, _Saved(tokens, state.copy())]


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
