"""Awaits blocking work that has a process behind it."""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from workbench.agent.threads import DaemonPool
from workbench.scripts.processes import Stopper

T = TypeVar("T")


async def stoppable(work: Callable[[Stopper], T]) -> T:
    """Cancelling it ends the process that `work` watches, and waits until that is gone."""
    # Not the loop's own threads, which slow tools would take from the preview and from each other.
    stopper, thread = Stopper(), DaemonPool(1, "tool")
    result = asyncio.wrap_future(thread.submit(copy_context().run, work, stopper))
    result.add_done_callback(lambda done: done.exception())  # how stopped work fails is of no interest
    thread.shutdown(wait=False)
    try:
        await asyncio.wait([result])
    except asyncio.CancelledError:
        stopper.stop()
        await asyncio.wait([result])
        raise
    return result.result()
