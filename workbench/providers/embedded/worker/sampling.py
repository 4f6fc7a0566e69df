"""Chooses the next token."""

import numpy as np

from workbench.providers.embedded.request import Settings
from workbench.providers.embedded.worker.weights import Floats


class Sampler:
    """Applies temperature, then top_k, then top_p."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._random = np.random.default_rng(None if settings.seed is None else settings.seed % 2**64)

    def choose(self, logits: Floats) -> int:
        settings = self._settings
        if settings.temperature == 0:
            return int(logits.argmax())
        with np.errstate(over="ignore"):  # a tiny temperature sends all but the best to minus infinity, as it should
            weights = np.exp((logits.astype(np.float64) - logits.max()) / settings.temperature)
        if settings.top_k > 0 or settings.top_p < 1:
            ranked = np.argsort(-logits)
            kept = ranked[: settings.top_k] if settings.top_k > 0 else ranked
            running = np.cumsum(weights[kept])
            weights[ranked[np.searchsorted(running, settings.top_p * running[-1]) + 1 :]] = 0
        return int(self._random.choice(len(weights), p=weights / weights.sum()))
