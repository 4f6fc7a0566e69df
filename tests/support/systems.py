"""Marks for the tests that cannot work on Windows."""

import sys

import pytest


def _not_on_windows(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


needs_posix_shell = _not_on_windows("it needs a POSIX shell and its programs")
needs_signals = _not_on_windows("it needs POSIX signals")
