"""Plays a stored call again, with no connection, key or network."""

import asyncio
import time
from collections.abc import AsyncGenerator

from workbench.core.answer import Answer, Assembler
from workbench.history.records import StoredCall, TimedChunk

_LONGEST_PAUSE_SECONDS = 2.0  # nobody wants to sit through a download or a time-out again


def assembler_for_replay(call: StoredCall) -> Assembler:
    return Assembler(call.asked.version.entry.model, call.asked.fingerprint, call.asked.notes)


def replayed(call: StoredCall) -> Answer:
    assembler = assembler_for_replay(call)
    for at, chunk in call.chunks:
        assembler.add(chunk, at)
    return assembler.answer()


async def paced(call: StoredCall) -> AsyncGenerator[TimedChunk, None]:
    """The chunks at the pace at which they came."""
    due, before = time.monotonic(), 0.0
    for at, chunk in call.chunks:
        due, before = due + min(at - before, _LONGEST_PAUSE_SECONDS), at
        if (wait := due - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        yield at, chunk
