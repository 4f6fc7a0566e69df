"""Runs a command's coroutine, and cleans up after it."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar

from workbench.app.services import Services
from workbench.core.folders import Folders

T = TypeVar("T")


def with_services(work: Callable[[Services], Awaitable[T]], *, trust: bool = False) -> T:
    async def main() -> T:
        _stop_on_sigterm()
        async with aclosing(Services(Folders.for_user())) as services:
            services.scripts.trust_all = trust
            return await work(services)

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def _stop_on_sigterm() -> None:
    """It is otherwise passed on as SIGINT, which a command that a script starts in the background ignores."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN and (task := asyncio.current_task()):
        with suppress(NotImplementedError):  # on Windows
            task.get_loop().add_signal_handler(signal.SIGTERM, task.cancel)
