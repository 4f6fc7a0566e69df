"""The worker's end of the pipes."""

import os
import queue
import threading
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
        self._bar: tuple[int | None, str] | None = None  # the call and the message of the bar that is filling
        self._held: dict[str, Any] | None = None  # its newest state, not yet sent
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
        """A bar's first state is sent at once, and its later ones only as often as the eye can use."""
        with self._lock:
            bar = (number, event.message) if isinstance(event, Progress) and event.total else None
            if bar and bar == self._bar:
                if self._held is None:
                    threading.Timer(_PROGRESS_INTERVAL, self._send_held).start()
                self._held = wire.encode(number, event)
            else:
                self._send_held()
                self._bar = bar
                self._write(wire.encode(number, event))

    def _send_held(self) -> None:
        with self._lock:
            if self._held:
                self._write(self._held)
                self._held = None

    def _write(self, message: dict[str, Any]) -> None:
        try:
            write_message(self._output, message)
        except OSError:
            os._exit(0)


def _take_over(descriptor: int, mode: str) -> IO[bytes]:
    """Move a standard stream out of the reach of libraries, whose prints would corrupt the messages."""
    pipe = os.fdopen(os.dup(descriptor), mode)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, descriptor)
    os.close(nowhere)
    return pipe
