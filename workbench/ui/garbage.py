"""Keeps Python's garbage collection on the window's thread.

Left alone, it runs on whichever thread allocates, and a Qt object that is destroyed there can crash the program.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

_INTERVAL_MS = 250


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
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(max(age for age, count in enumerate(counts) if count > thresholds[age]))
