import asyncio
import threading
import weakref

from PySide6.QtCore import QObject

from tests.support.window import until


async def test_a_qt_object_in_a_cycle_dies_on_the_windows_thread():
    died_on, garbage = [], QObject()
    garbage.itself = garbage
    weakref.finalize(garbage, lambda: died_on.append(threading.current_thread()))
    del garbage
    kept = await asyncio.to_thread(lambda: [[] for _ in range(200_000)])
    assert await until(lambda: died_on) == [threading.main_thread()] and kept
