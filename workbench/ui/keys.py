"""The keys that are named in more than one place."""

from PySide6.QtGui import QKeySequence

RUN_KEYS = ("Ctrl+Return", "Ctrl+Enter")


def run_keys_text() -> str:
    return QKeySequence(RUN_KEYS[1]).toString(QKeySequence.SequenceFormat.NativeText)
