"""Seeded tests take a sample in CI, and their full count when `WORKBENCH_THOROUGH` is set."""

import os

IS_THOROUGH = bool(os.environ.get("WORKBENCH_THOROUGH"))


def times(usual, *, thorough):
    return thorough if IS_THOROUGH else usual
