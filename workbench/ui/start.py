"""Starts Qt and asyncio as one event loop, and ends them in order."""

import asyncio
import logging
import signal
import sys
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from types import TracebackType

import qasync
from PySide6.QtWidgets import QApplication

from workbench.app.services import Services
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow

logger = logging.getLogger(__name__)


def run_window(paths: list[Path]) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Prompt Workbench")
    application.setQuitOnLastWindowClosed(False)  # streams and drafts are closed first, while the loop still runs
    with collected_on_this_thread(), asyncio.Runner(loop_factory=partial(qasync.QEventLoop, application)) as runner:
        runner.run(_show_until_closed(paths))
    return 0


async def _show_until_closed(paths: list[Path]) -> None:
    async with aclosing(Services(Folders.for_user())) as services:
        window = MainWindow(services, paths)
        sys.excepthook = partial(_survive, window)
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows
                asyncio.get_running_loop().add_signal_handler(number, _end, window)
        window.show()
        await window.closed.wait()
        await window.tasks.stop()


def _end(window: MainWindow) -> None:
    window.tasks.start(window.shut_down(keep_drafts=True))


def _survive(window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    logger.error("Unexpected error", exc_info=(kind, error, trace))
    for page in window.workspace.pages:
        page.storage.write_draft()
    if window.workspace.pages:
        message = tr("The workbench hit a fault of its own ({kind}). Your edits are safe; its log has the details.")
        window.workspace.current.say(message.format(kind=kind.__name__), "danger")
