"""Starts Qt and asyncio as one event loop, and ends them in order."""

import asyncio
import os
import signal
import sys
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from workbench.app.services import Services
from workbench.connections.store import ConnectionStore
from workbench.core.folders import Folders
from workbench.core.i18n import tr, use_language
from workbench.ui.event_loop import EventLoop
from workbench.ui.faults import Faults
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.language import qt_translated
from workbench.ui.preferences import Preferences
from workbench.ui.theme.theme import theme
from workbench.ui.window import MainWindow

_NO_DISPLAY_STATUS = 2  # as for any other bad input


def run_window(paths: list[Path]) -> int:
    application = _started_qt()
    application.setApplicationName("Prompt Workbench")
    application.setQuitOnLastWindowClosed(False)  # streams and drafts are closed first, while the loop still runs
    with collected_on_this_thread(), asyncio.Runner(loop_factory=partial(EventLoop, application)) as runner:
        return runner.run(_guarded(paths))


def _started_qt() -> QApplication:
    """Where Qt cannot reach the display it would abort, and advise a reinstall, which does not help."""

    def tell(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return print(text, file=sys.stderr)
        advice = tr("The window cannot open on this display."), tr("“workbench doctor” says how to fix it.")
        print(*advice, sep="\n", file=sys.stderr, flush=True)
        os._exit(_NO_DISPLAY_STATUS)

    # Windows shows Qt's own message in a box, where there may be no terminal.
    before = qInstallMessageHandler(None if sys.platform == "win32" else tell)
    try:
        return QApplication(sys.argv[:1])
    finally:
        qInstallMessageHandler(before)


async def _guarded(paths: list[Path]) -> int:
    faults = Faults()
    with faults.catching():
        try:
            await _show_until_closed(paths, faults)
        except Exception as error:
            from workbench.app.faults import FAULT_STATUS

            faults.window = None
            faults.take(error)
            with suppress(Exception):  # the window had no time to apply it, and the fault may lie just here
                theme().choose(Preferences(Folders.for_user().config).theme)
            await faults.dismissed()
            return FAULT_STATUS
    return 0


async def _show_until_closed(paths: list[Path], faults: Faults) -> None:
    folders = Folders.for_user()
    connections = ConnectionStore(folders)  # it outlives a window, with the keys that only memory holds
    while True:
        # Workers keep the language that they were started in, so each window has its own.
        async with aclosing(Services(folders, connections)) as services:
            with qt_translated():
                window = faults.window = MainWindow(services, paths)
                await _show(window)
        if window.reopen_in is None:
            return
        use_language(window.reopen_in)
        paths, faults.window = [], None
        window.deleteLater()


async def _show(window: MainWindow) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(number, _end, window)
    window.show()
    await window.closed.wait()
    await window.tasks.stop()


def _end(window: MainWindow) -> None:
    window.tasks.start(window.shut_down(keep_drafts=True))
