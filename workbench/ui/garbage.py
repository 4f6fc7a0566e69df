"""Keeps Python's garbage collection on the window's thread.

Left alone, it runs on whichever thread allocates, and a Qt object that is destroyed there can crash the program.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

_INTERVAL_MS = 100
_STEPS_A_FULL_COLLECTION = 300


@contextmanager
def collected_on_this_thread() -> Iterator[None]:
    timer = QTimer(interval=_INTERVAL_MS)
    timer.timeout.connect(_collect_what_is_due)
    gc.disable()
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        gc.collect()
        gc.enable()


def _collect_what_is_due() -> None:
    """Both young generations at once, as letting the second fill up would make for a long step."""
    new_objects, _, steps = gc.get_count()
    if new_objects > gc.get_threshold()[0]:
        gc.collect(2 if steps >= _STEPS_A_FULL_COLLECTION else 1)
