"""One call while it is being recorded."""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from workbench.core.answer import Assembler
from workbench.core.chunks import Chunk, Progress, Usage
from workbench.history import changes
from workbench.history.records import Asked, TimedChunk
from workbench.history.writer import Writer

Pricing = Callable[[Usage], float | None]

_BATCH_SECONDS = 2.0  # about as much of a running stream as a killed process loses


class Tape:
    """A chunk costs its caller one append. All other work is the writer's."""

    def __init__(self, writer: Writer, asked: Asked, prompt: str, path: Path | None, pricing: Pricing) -> None:
        self.id = secrets.token_hex(6)
        self._writer, self._asked, self._path, self._pricing = writer, asked, path, pricing
        self._began = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._chunks: list[TimedChunk] = []
        self._handed_over = 0
        self.is_ended = False
        begin = partial(changes.begin_run, run_id=self.id, started=time.time(), asked=asked, prompt=prompt, path=path)
        self.writes: list[Future[None]] = [writer.submit(begin)]

    def add(self, chunk: Chunk) -> None:
        # Progress is no part of the answer, and may quote a server's words before they are masked.
        if self.is_ended or isinstance(chunk, Progress):
            return
        self._chunks.append((round(time.monotonic() - self._began, 6), chunk))
        if self._timer is None:  # a timer, as a stream that stalls brings no next chunk
            with suppress(RuntimeError):  # without a loop, the end writes it all
                self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._write_batch)

    def end(self) -> None:
        if not self.is_ended:
            self.is_ended = True
            if self._timer:
                self._timer.cancel()
            self.writes.append(self._writer.submit(partial(self._write_end, self._batch())))

    def _write_batch(self) -> None:
        self._timer = None
        self.writes.append(self._writer.submit(partial(changes.add_chunks, run_id=self.id, chunks=self._batch())))

    def _batch(self) -> list[TimedChunk]:
        batch, self._handed_over = self._chunks[self._handed_over :], len(self._chunks)
        return batch

    def _write_end(self, batch: list[TimedChunk], database: Connection) -> None:
        assembler, usage = Assembler(self._asked.version.entry.model), Usage()
        for at, chunk in self._chunks:
            assembler.add(chunk, at)
            usage = chunk if isinstance(chunk, Usage) else usage
        answer = assembler.answer()
        if answer.finish == "cancelled" and answer.cost is None:  # the stream ended before it came to the cost
            answer = answer.model_copy(update={"cost": self._pricing(usage)})
        changes.add_chunks(database, self.id, batch)
        changes.end_call(database, self.id, answer)
        changes.add_spending(database, self._asked.version.project.id, self._path, [answer])
        changes.keep_to_limit(database, self.id)
