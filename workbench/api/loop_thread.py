"""An event loop in a thread of its own."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, TypeVar

from workbench.agent.threads import DaemonPool

T = TypeVar("T")

_PATIENCE_SECONDS = 5
_MOST_THREADS = min(32, (os.cpu_count() or 1) + 4)  # each may keep a render worker busy


class LoopThread:
    def __init__(self, name: str, clean_up: Callable[[], Awaitable[None]] | None = None) -> None:
        self._clean_up = clean_up
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(target=self._serve, args=(started,), name=name, daemon=True)
        self._thread.start()
        self._loop = started.result()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Cancelling the future cancels the work."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """Cancels what is running, and gives it a moment to end."""
        with suppress(RuntimeError):  # a task that raised SystemExit has closed it
            self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(_PATIENCE_SECONDS)

    def _serve(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        # Not asyncio.run, whose last step starts a thread, which Python refuses at exit.
        try:
            loop = asyncio.new_event_loop()
        except OSError as error:  # no file descriptors are left
            started.set_exception(error)
            return
        with closing(loop):
            loop.set_default_executor(DaemonPool(_MOST_THREADS, self._thread.name))
            started.set_result(loop)
            with suppress(SystemExit, KeyboardInterrupt):  # the task's future brings it to the caller
                loop.run_forever()
            ending = loop.create_task(self._end())
            while not ending.done():  # a late `close` stops the loop once more
                ending.add_done_callback(lambda _: loop.stop())
                loop.run_forever()

    async def _end(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            if not task.cancelling():  # a second time would break off its cleaning up
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._clean_up:
            await self._clean_up()
        await asyncio.get_running_loop().shutdown_asyncgens()
