"""What checks share for as long as the program runs."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import lru_cache
from typing import Any, TypeVar

from workbench.core.i18n import tr
from workbench.evaluation.checks.findings import UnfitError
from workbench.evaluation.checks.marks import CheckError
from workbench.scripts.pool import MOST_AT_ONCE, ChildEndedError, Pool
from workbench.scripts.runner import Scripts

T = TypeVar("T")

TIME_LIMIT_SECONDS = 5


class CheckRuntime:
    def __init__(
        self, scripts: Scripts, embed: Callable[[Sequence[str]], list[list[float]]], can_embed: Callable[[], bool]
    ) -> None:
        """`embed` blocks and gives unit vectors. `can_embed` says that it needs no download."""
        self.scripts = scripts
        self.can_embed = can_embed
        self.vector = lru_cache(maxsize=256)(lambda text: embed([text])[0])
        self.objection = lru_cache(maxsize=256)(self._objection)
        self._inspectors = Pool("workbench.evaluation.checks.inspector.worker")
        # Not the loop's own threads, which slow checks would take from the preview.
        self._threads = ThreadPoolExecutor(MOST_AT_ONCE, "check")

    async def in_thread(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._threads.submit(copy_context().run, function, *arguments))

    def inspect(self, job: str, *arguments: Any) -> Any:
        """Blocks while a process that is limited in time and memory does one of the inspector's jobs."""
        try:
            reply = self._inspectors.run([job, *arguments], TIME_LIMIT_SECONDS)
        except ChildEndedError as ended:
            if ended.timed_out:
                raise CheckError(tr("the check was stopped after {n} seconds", n=TIME_LIMIT_SECONDS)) from None
            raise CheckError(tr("the process that makes the check ended unexpectedly")) from None
        if "error" in reply:
            raise CheckError(reply["error"])
        if "unfit" in reply:
            raise UnfitError(reply["unfit"])
        return reply["value"]

    def close(self) -> None:
        """The scripts are for their owner to close."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._inspectors.close()

    def _objection(self, job: str, setting: str) -> str | None:
        """Why the inspector could not work with a schema, a path or a pattern."""
        try:
            self.inspect(job, setting)
        except CheckError as error:
            return str(error)
        return None
