from collections import Counter

import numpy as np
import pytest

from workbench.providers.embedded.request import Settings
from workbench.providers.embedded.worker.sampling import Sampler

LOGITS = np.log(np.array([0.15, 0.5, 0.05, 0.3], np.float32))


def draw(count=2000, logits=LOGITS, seed=1, **settings):
    sampler = Sampler(Settings(seed=seed, **settings))
    return [sampler.choose(logits) for _ in range(count)]


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, {0: 15, 1: 50, 2: 5, 3: 30}),
        ({"top_k": -1}, {0: 15, 1: 50, 2: 5, 3: 30}),
        ({"top_k": 99}, {0: 15, 1: 50, 2: 5, 3: 30}),
        ({"temperature": 0.5}, {0: 15**2, 1: 50**2, 2: 5**2, 3: 30**2}),
        ({"temperature": 0}, {1: 1}),
        ({"temperature": 1e-320}, {1: 1}),
        ({"top_p": 0}, {1: 1}),
        ({"top_p": 0.7}, {1: 50, 3: 30}),
        ({"top_k": 3}, {0: 15, 1: 50, 3: 30}),
        ({"top_k": 2, "top_p": 0.6}, {1: 1}),
    ],
)
def test_tokens_are_drawn_in_proportion(settings, weights):
    shares = {token: count / 2000 for token, count in Counter(draw(**settings)).items()}
    assert shares == pytest.approx({token: part / sum(weights.values()) for token, part in weights.items()}, abs=0.03)


def test_a_token_that_is_ruled_out_is_never_drawn():
    assert set(draw(logits=np.array([0, -np.inf, 0], np.float32), temperature=2)) == {0, 2}


def test_only_a_seed_repeats_the_draws():
    assert draw(100, seed=-7) == draw(100, seed=-7) != draw(100, seed=7)
    assert draw(100, seed=None) != draw(100, seed=None)
