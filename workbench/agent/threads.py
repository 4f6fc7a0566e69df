"""Threads for blocking work that never keep the interpreter from exiting."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class DaemonPool(ThreadPoolExecutor):
    """The standard pool refuses work once the main thread has ended, and is waited for at exit.

    This one inherits from it only because asyncio takes no other kind. One thread at a time may submit.
    """

    def __init__(self, size: int, name: str) -> None:
        super().__init__(size)
        self._size, self._name, self._started = size, name, 0
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        if self._started < self._size:
            threading.Thread(target=self._serve, name=self._name, daemon=True).start()
            self._started += 1
        result: Future[T] = Future()
        self._jobs.put(partial(_settle, result, partial(fn, *args, **kwargs)))
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Never waits. The threads end when their work is done."""
        for _ in range(self._started):
            self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # an idle thread must not keep the last result alive


def _settle(result: Future[Any], work: Callable[[], Any]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)
