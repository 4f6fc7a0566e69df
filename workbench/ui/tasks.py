"""Runs coroutines for a widget."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QObject


class Tasks:
    """Keeps tasks alive, reports their faults, and cancels them when their owner goes."""

    def __init__(self, owner: QObject) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._cancelled: set[asyncio.Task[Any]] = set()
        owner.destroyed.connect(lambda: self.cancel())

    @property
    def is_idle(self) -> bool:
        return not self._running

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def restart(self, work: Coroutine[Any, Any, Any]) -> None:
        """For work whose result would be out of date once it is asked for again."""
        self.cancel()
        self.start(work)

    def cancel(self) -> None:
        for task in self._running - self._cancelled:  # a second cancellation would interrupt the cleaning up
            self._cancelled.add(task)
            if not task.get_loop().is_closed():
                task.cancel()

    async def stop(self) -> None:
        self.cancel()
        if self._running:
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        self._cancelled.discard(task)
        if not task.cancelled() and (error := task.exception()):
            sys.excepthook(type(error), error, error.__traceback__)
