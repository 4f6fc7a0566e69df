"""The caller's end of a call. Its functions and its callback run here, in its own thread or on its own loop."""

import asyncio
import inspect
import queue
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import wait
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from workbench.api.loop_thread import LoopThread

T = TypeVar("T")

_LOOK_SECONDS = 0.1  # on Windows, Ctrl+C does not end a wait


class Caller(Protocol):
    def deliver(self, message: object) -> None:
        """From any thread."""

    async def receive(self) -> object: ...

    async def run(self, function: Callable[[], Any]) -> Any:
        """For a function that may block."""

    async def settled(self, value: Any) -> Any:
        """What it gives if it is awaitable, or else itself."""


class AsyncCaller:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None  # a stream may be made before its loop runs
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._has_mail = asyncio.Event()

    def deliver(self, message: object) -> None:
        self._inbox.put(message)
        if self._loop:
            with suppress(RuntimeError):  # the loop was closed with this stream still open
                self._loop.call_soon_threadsafe(self._has_mail.set)

    async def receive(self) -> object:
        self._loop = asyncio.get_running_loop()
        while self._inbox.empty():
            await self._has_mail.wait()
            self._has_mail.clear()
        return self._inbox.get()

    async def run(self, function: Callable[[], Any]) -> Any:
        return function() if inspect.iscoroutinefunction(function) else await asyncio.to_thread(_called, function)

    async def settled(self, value: Any) -> Any:
        return await value if inspect.isawaitable(value) else value


class BlockingCaller:
    """Its coroutines block and never suspend, so `finish` needs no loop, and minds none that is running."""

    def __init__(self) -> None:
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._aside: LoopThread | None = None

    def finish(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            while True:
                work.send(None)
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            if self._aside:
                self._aside.close()

    def deliver(self, message: object) -> None:
        self._inbox.put(message)

    async def receive(self) -> object:
        while True:
            with suppress(queue.Empty):
                return self._inbox.get(timeout=_LOOK_SECONDS)

    async def run(self, function: Callable[[], Any]) -> Any:
        return function()

    async def settled(self, value: Any) -> Any:
        if not inspect.isawaitable(value):
            return value
        self._aside = self._aside or LoopThread("workbench tool")
        result = self._aside.submit(_awaited(value))
        while not result.done():
            wait([result], _LOOK_SECONDS)
        return result.result()


def _called(function: Callable[[], T]) -> T:
    try:
        return function()
    except StopIteration as error:  # asyncio cannot pass it on, and would wait for ever
        raise RuntimeError("the function raised StopIteration") from error


async def _awaited(value: Awaitable[T]) -> T:
    return await value
