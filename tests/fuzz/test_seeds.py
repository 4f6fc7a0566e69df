"""Fuzzing runs outside CI. This keeps its targets in step with the product."""

import pytest

from tests.fuzz import targets


@pytest.mark.parametrize("name", targets.NAMES)
def test_a_target_accepts_its_seeds(name):
    target = targets.load(name)
    assert target.SEEDS
    for seed in target.SEEDS:
        target.check(seed)
