"""Qt's event loop and asyncio's in one."""

import asyncio
import sys
from collections.abc import Callable
from contextvars import Context
from typing import Any

import qasync
from PySide6.QtCore import QCoreApplication, QObject, QTimerEvent

_LONGEST_MS = 2**31 - 1  # that a Qt timer takes, which is 24 days
# Many of Qt's calls let go of the interpreter's lock. With Python's 5 ms, a busy thread makes each wait that long.
_SWITCH_SECONDS = 0.0005


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """qasync keeps the Qt timer of a cancelled timeout until it is due, and each request sets several long ones."""

    def __init__(self, application: QCoreApplication) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._timers = _Timers()
        super().__init__(application)

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        if delay <= 0:
            return super().call_later(0, callback, *args, context=context)  # type: ignore[no-any-return]
        return self._timers.start(_Delayed(callback, args, self, context), delay)

    def close(self) -> None:
        super().close()
        for handle in list(self._timers.waiting.values()):
            handle.cancel()


class _Delayed(asyncio.Handle):
    timers: "_Timers"
    number: int

    def cancel(self) -> None:
        super().cancel()
        self.timers.stop(self)


class _Timers(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.waiting: dict[int, _Delayed] = {}

    def start(self, handle: _Delayed, seconds: float) -> _Delayed:
        handle.timers, handle.number = self, self.startTimer(int(min(seconds * 1000, _LONGEST_MS)))
        self.waiting[handle.number] = handle
        return handle

    def stop(self, handle: _Delayed) -> None:
        if self.waiting.get(handle.number) is handle:  # Qt reuses the number of one that has ended
            del self.waiting[handle.number]
            self.killTimer(handle.number)

    def timerEvent(self, event: QTimerEvent) -> None:
        if handle := self.waiting.get(event.timerId()):
            self.stop(handle)
            handle._run()
