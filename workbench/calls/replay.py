"""Plays a stored call again, with no connection, key or network."""

import asyncio
import time
from collections.abc import AsyncGenerator
from itertools import groupby

from workbench.core.answer import Answer, Assembler
from workbench.history.records import StoredCall, TimedChunk

_FRAME_SECONDS = 0.033
_LONGEST_PAUSE_SECONDS = 2.0  # nobody wants to sit through a download or a time-out again


def replayed(call: StoredCall) -> Answer:
    assembler = Assembler(call.asked.version.entry.model, call.asked.fingerprint, call.asked.notes)
    for at, chunk in call.chunks:
        assembler.add(chunk, at)
    return assembler.answer()


async def paced(call: StoredCall) -> AsyncGenerator[list[TimedChunk], None]:
    """The chunks at the pace at which they came, those of one frame of the screen together."""
    due, before = time.monotonic(), 0
    for frame, chunks in groupby(call.chunks, lambda timed: int(timed[0] / _FRAME_SECONDS)):
        due, before = due + min((frame - before) * _FRAME_SECONDS, _LONGEST_PAUSE_SECONDS), frame
        await asyncio.sleep(max(0, due - time.monotonic()))
        yield list(chunks)
