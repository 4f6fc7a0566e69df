"""Catches the exceptions that nothing expected, saves the drafts, and then tells the user."""

import asyncio
import logging
import math
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from workbench.core.i18n import tr

if TYPE_CHECKING:
    from workbench.ui.fault_dialog import FaultDialog
    from workbench.ui.window import MainWindow

logger = logging.getLogger(__name__)

_DRAFT_SECONDS = 10  # a disk that hangs must not keep the report back
_REMINDER_SECONDS = 5
_MOST_IN_A_REPORT = 5  # the later ones mostly follow from the first


class Faults:
    """There is one dialog at a time, and one for each fault however often that comes back."""

    def __init__(self) -> None:
        self.window: MainWindow | None = None
        self._loop = asyncio.get_running_loop()
        self._known: set[object] = set()
        self._errors: list[BaseException] = []
        self._dialog: FaultDialog | None = None
        self._telling: asyncio.Task[None] | None = None
        self._reminded_at = -math.inf

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Afterwards they are only logged, as Python's own hook would print secrets."""
        thread_hook = threading.excepthook
        sys.excepthook = lambda _, error, __: self.take(error)
        threading.excepthook = lambda details: self.take(details.exc_value) if details.exc_value else None
        self._loop.set_exception_handler(self._take_from_loop)
        try:
            yield
        finally:
            sys.excepthook, threading.excepthook = lambda _, error, __: _log(error), thread_hook
            self._loop.set_exception_handler(None)

    def take(self, error: BaseException) -> None:
        """From any thread. The rest waits for the loop, as a widget may be in the middle of painting."""
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        # The same line of a library may fail for several of ours.
        own = [place for place in places if "site-packages" not in place[0].co_filename]
        identity = type(error), *own[-1:], *places[-1:]
        if identity not in self._known:
            self._known.add(identity)
            _log(error)
            self._loop.call_soon_threadsafe(self._tell, error)
        elif time.monotonic() - self._reminded_at > _REMINDER_SECONDS:
            self._reminded_at = time.monotonic()
            self._loop.call_soon_threadsafe(self._remind, type(error).__name__)

    async def dismissed(self) -> None:
        await asyncio.sleep(0)
        if self._telling:
            await asyncio.wait([self._telling])

    def _take_from_loop(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.take(context["exception"]) if "exception" in context else loop.default_exception_handler(context)

    def _remind(self, kind: str) -> None:
        if self.window:
            self.window.status.tell(tr("The same fault ({kind}) happened again.", kind=kind))

    def _tell(self, error: BaseException) -> None:
        if len(self._errors) < _MOST_IN_A_REPORT:
            self._errors.append(error)
        if self._telling is None:
            self._telling = asyncio.ensure_future(self._save_and_show())
        elif self._dialog:
            self._dialog.show_errors(self._errors)

    async def _save_and_show(self) -> None:
        try:
            is_safe = await self._save_drafts()
            from workbench.ui.fault_dialog import FaultDialog
            from workbench.ui.widgets.dialogs import shown

            # A window that is hidden was closing, which the fault has broken off.
            window = self.window if self.window and self.window.isVisible() else None
            self._dialog = FaultDialog(window, is_safe=is_safe)
            self._dialog.show_errors(self._errors)
            async with shown(self._dialog):
                pass
        except Exception as error:
            _log(error)
        finally:
            self._errors, self._dialog, self._telling = [], None, None
        if self.window and not self.window.isVisible():
            self.window.closed.set()

    async def _save_drafts(self) -> bool:
        pages, writes = self.window.workspace.pages if self.window else [], []
        for page in pages:
            with suppress(Exception):  # the fault may lie just here, and the other projects still count
                writes.append(asyncio.wrap_future(page.storage.write_draft()))
        is_each_begun = len(writes) == len(pages)
        if writes:
            await asyncio.wait(writes, timeout=_DRAFT_SECONDS)
        return is_each_begun and all(write.done() and write.result() for write in writes)


def _log(error: BaseException) -> None:
    logger.error("Unexpected error", exc_info=error)
