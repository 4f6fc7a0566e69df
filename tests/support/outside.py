"""Things from outside the project that some tests need."""

import os

import pytest


def unavailable(reason):
    """Skip on a user's machine. In CI, where everything was installed, fail."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
