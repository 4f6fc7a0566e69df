"""The window."""

import builtins
import os

import PySide6  # noqa: F401

# For `from __feature__ import …`, which we never use, PySide hooks every import and reads each module's source.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
# qasync obeys this variable, which some scientific tools set to another binding for the whole session.
os.environ.pop("QT_API", None)
