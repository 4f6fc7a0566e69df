"""Times work on the event loop, and how late a timer fires meanwhile, which is what a key press would wait."""

import asyncio
import time

from tests.benchmarks.measuring import percentile

_TICK_SECONDS = 0.005


class Stopwatch:
    def __enter__(self):
        self._lags, self._began, self._cpu_before = [0], time.perf_counter(), time.process_time()
        self._wind()
        return self

    def __exit__(self, *_):
        self._timer.cancel()
        self._note()
        self.seconds, self.cpu = time.perf_counter() - self._began, time.process_time() - self._cpu_before

    def lag(self, rank):
        return percentile(self._lags, rank)

    @property
    def longest_lag(self):
        return max(self._lags)

    def _wind(self):
        self._due = time.perf_counter() + _TICK_SECONDS
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _note(self):
        self._lags.append(max(0, time.perf_counter() - self._due))

    def _tick(self):
        self._note()
        self._wind()
