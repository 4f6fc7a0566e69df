"""Runs a measurement in the real window, set up as the `workbench` command does it, and prints its figures as JSON."""

import asyncio
import gc
import json
import sys
import time
from contextlib import aclosing
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.benchmarks.measuring import percentile
from tests.benchmarks.stopwatch import Stopwatch
from tests.support.window import Driver, until
from workbench.app.services import Services
from workbench.core.folders import Folders
from workbench.ui.event_loop import EventLoop
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow


async def timed(start, is_done):
    with Stopwatch() as watch:
        start()
        await until(is_done, 600)
    return watch


async def frame_time(area):
    """At p95, of a hundred jumps from the top to the end."""
    bar, frames = area.verticalScrollBar(), []
    assert bar.maximum()
    for step in range(100):
        began = time.perf_counter()
        bar.setValue(bar.maximum() * step // 99)
        area.viewport().repaint()
        frames.append(time.perf_counter() - began)
        await asyncio.sleep(0.03)
    return percentile(frames, 95)


def run(measure):
    """`measure` gets a driver of the project that the first argument names, and the other arguments."""
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    gc.freeze()
    with collected_on_this_thread(), EventLoop(application) as loop:
        print(json.dumps(loop.run_until_complete(_in_window(measure, *sys.argv[1:]))))


async def _in_window(measure, path, *arguments):
    async with aclosing(Services(Folders.for_user())) as services:
        app = Driver(MainWindow(services, [Path(path)]))
        app.window.show()
        await app.preview()
        await asyncio.sleep(1)
        try:
            return await measure(app, *arguments)
        finally:
            await app.window.shut_down(keep_drafts=False)
