"""PROJECT. Opens the Test view on an evaluation that is in the cache, and prints its times as JSON."""

import asyncio
import json
import statistics
import sys
import time
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from tests.support.window import Driver, until
from workbench.app.services import Services
from workbench.core.folders import Folders
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow


async def _lags(lags):
    while True:
        began = time.perf_counter()
        await asyncio.sleep(0.005)
        lags.append(time.perf_counter() - began - 0.005)


async def _timed(start, is_done):
    began = time.perf_counter()
    start()
    await until(is_done, 600)
    return time.perf_counter() - began


async def main(path):
    services, lags = Services(Folders.for_user()), []
    app = Driver(MainWindow(services, [Path(path)]))
    app.window.showNormal()
    app.window.resize(1440, 900)
    await app.preview()
    watch = asyncio.create_task(_lags(lags))
    times = {"open": await _timed(lambda: app.page.show_view("test"), lambda: app.test.live.summary)}
    pane, frames = app.test.cases, []
    await until(lambda: pane.tasks.is_idle)
    times["sort"] = await _timed(lambda: pane.sort(1), lambda: pane.tasks.is_idle)
    times["filter"] = await _timed(lambda: pane.words.setText("liked"), lambda: pane.tasks.is_idle)
    watch.cancel()
    bar = pane.table.verticalScrollBar()
    for step in range(100):
        began = time.perf_counter()
        bar.setValue(bar.maximum() * step // 100)
        pane.table.viewport().repaint()
        frames.append(time.perf_counter() - began)
    times |= {"scroll": statistics.median(frames), "lag at p99": statistics.quantiles(lags, n=100)[-1]}
    print(json.dumps(times))
    await app.window.shut_down(keep_drafts=False)
    await services.aclose()


if __name__ == "__main__":
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    with collected_on_this_thread(), qasync.QEventLoop(application) as loop:
        loop.run_until_complete(main(sys.argv[1]))
