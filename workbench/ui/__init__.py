"""The window."""

import builtins

import PySide6  # noqa: F401

# For `from __feature__ import …`, which we never use, PySide hooks every import and reads each module's source.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
