"""Keeps the requests to one connection within its limits, and slows down when the server says so."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from workbench.calls.retries import LONGEST_HINT_SECONDS
from workbench.core.chunks import Chunk
from workbench.core.errors import ProviderError

_PAUSE_SECONDS = 0.5  # after a 429 that names no time


class Pace:
    """A 429 pauses every request and halves how many go at once. Each success wins a little of that back."""

    def __init__(self, most_at_once: int, per_minute: int) -> None:
        self._most, self._allowed = most_at_once, float(most_at_once)
        self._interval = 60 / per_minute if per_minute else 0
        self._running = 0
        self._not_before = self._slowed_at = 0.0
        self._queue, self._freed = asyncio.Lock(), asyncio.Event()

    async def paced(self, attempt: AsyncGenerator[Chunk, None]) -> AsyncGenerator[Chunk, None]:
        async with aclosing(attempt):
            began = await self._turn()
            try:
                async for chunk in attempt:
                    yield chunk
            except ProviderError as error:
                if error.kind == "rate_limit":
                    self._back_off(began, error.retry_after)
                raise
            finally:
                self._running -= 1
                if began > self._slowed_at:
                    self._allowed = min(self._most, self._allowed + 1 / self._allowed)
                self._freed.set()

    async def _turn(self) -> float:
        async with self._queue:
            while (wait := self._not_before - time.monotonic()) > 0 or self._running >= int(self._allowed):
                self._freed.clear()
                await (asyncio.sleep(wait) if wait > 0 else self._freed.wait())
            now = time.monotonic()
            self._running += 1
            self._not_before = now + self._interval
            return now

    def _back_off(self, began: float, hint: float | None) -> None:
        now = time.monotonic()
        if (hint or 0) <= LONGEST_HINT_SECONDS:  # nobody waits for a longer one
            self._not_before = max(self._not_before, now + (_PAUSE_SECONDS if hint is None else hint))
        # Requests that left before the last slowing say nothing new.
        if began > self._slowed_at:
            self._allowed, self._slowed_at = max(1, self._allowed / 2), now
