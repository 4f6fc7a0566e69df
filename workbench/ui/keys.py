"""The keys that are named in more than one place."""

import sys

from PySide6.QtGui import QKeySequence

RUN_KEYS = ("Ctrl+Return", "Ctrl+Enter")
TEST_KEYS = ("Ctrl+Shift+Return", "Ctrl+Shift+Enter")
MAKE_VARIABLE_KEYS = "Ctrl+Shift+X"
STOP_KEYS = "Esc"
TIP_KEYS = "Shift+F1"
MENU_KEYS = "Shift+F10"


def for_system(keys: str, *, mac: str) -> str:
    """For keys that macOS keeps for itself. There, Ctrl means Command and Meta means Control."""
    return mac if sys.platform == "darwin" else keys


def keys_text(keys: tuple[str, str]) -> str:
    return QKeySequence(keys[1]).toString(QKeySequence.SequenceFormat.NativeText)


def run_keys_text() -> str:
    return keys_text(RUN_KEYS)
