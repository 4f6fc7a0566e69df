"""The worker's end of the pipes."""

import os
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from workbench.core.child import read_message, write_message
from workbench.core.chunks import Finish, Progress
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded import wire

_PROGRESS_INTERVAL = 0.1


@dataclass(frozen=True)
class Call:
    number: int
    request: dict[str, Any]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Parent:
    """Listens on a thread, so that a cancellation or the parent's death is noticed in the middle of any work."""

    def __init__(self, model_name: str) -> None:
        self._input, self._output = _take_over(0, "rb"), _take_over(1, "wb")
        self._waiting = Progress(tr("Waiting for {model} to finish another answer", model=model_name))
        self._lock = threading.RLock()
        self._queue: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self._open: dict[int, Call] = {}  # the first is being answered
        self._serving = False
        self._last_bar: tuple[int | None, str] | None = None
        self._last_bar_at = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def calls(self) -> Iterator[Call]:
        with self._lock:
            self._serving = True
            for number in list(self._open)[1:]:
                self._send(number, self._waiting)
        while True:
            call = self._queue.get()
            if not call.cancelled.is_set():
                yield call

    def announce(self, event: wire.Event) -> None:
        """Tell every call."""
        self._send(None, event)

    def reply(self, call: Call, event: wire.Event) -> None:
        with self._lock:
            if isinstance(event, Finish | ProviderError):
                self._open.pop(call.number, None)
            self._send(call.number, event)

    def _listen(self) -> None:
        try:
            while message := read_message(self._input):
                with self._lock:
                    self._take(message)
        finally:
            os._exit(0)

    def _take(self, message: dict[str, Any]) -> None:
        number = message["call"]
        if "request" in message:
            if self._serving and self._open:
                self._send(number, self._waiting)
            self._open[number] = Call(number, message["request"])
            self._queue.put(self._open[number])
        elif call := self._open.pop(number, None):
            call.cancelled.set()

    def _send(self, number: int | None, event: wire.Event) -> None:
        with self._lock:
            if isinstance(event, Progress) and event.total and not self._is_due(number, event):
                return
            try:
                write_message(self._output, wire.encode(number, event))
            except OSError:
                os._exit(0)

    def _is_due(self, number: int | None, progress: Progress) -> bool:
        """A bar's first and last states always show, and those between only as often as the eye can use."""
        bar, now = (number, progress.message), time.monotonic()
        if bar == self._last_bar and progress.done != progress.total and now - self._last_bar_at < _PROGRESS_INTERVAL:
            return False
        self._last_bar, self._last_bar_at = bar, now
        return True


def _take_over(descriptor: int, mode: str) -> IO[bytes]:
    """Move a standard stream out of the reach of libraries, whose prints would corrupt the messages."""
    pipe = os.fdopen(os.dup(descriptor), mode)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, descriptor)
    os.close(nowhere)
    return pipe
