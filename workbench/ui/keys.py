"""The keys that are named in more than one place."""

from PySide6.QtGui import QKeySequence

RUN_KEYS = ("Ctrl+Return", "Ctrl+Enter")
TEST_KEYS = ("Ctrl+Shift+Return", "Ctrl+Shift+Enter")


def keys_text(keys: tuple[str, str]) -> str:
    return QKeySequence(keys[1]).toString(QKeySequence.SequenceFormat.NativeText)


def run_keys_text() -> str:
    return keys_text(RUN_KEYS)
