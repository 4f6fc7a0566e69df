"""Keeps a stream in the history as it passes."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from pathlib import Path

from workbench.calls.prepare import Call
from workbench.calls.prices import Prices
from workbench.core.chunks import Chunk, Finish, Note, Recorded
from workbench.core.i18n import tr
from workbench.core.messages import joined
from workbench.history.records import Asked, Version
from workbench.history.store import History
from workbench.history.tape import Tape
from workbench.project.schema import split_model

_LONGEST_WAIT_SECONDS = 15
_LOOK_SECONDS = 0.002


async def recorded(
    chunks: AsyncGenerator[Chunk, None], call: Call, project_path: Path | None, history: History, prices: Prices
) -> AsyncGenerator[Chunk, None]:
    """However the stream ends, what came of it is kept. A fault of the history becomes a note."""
    async with aclosing(chunks):
        call.prompt.check()  # a prompt that is refused is no run
        composition = call.composition
        version = Version(composition.project, composition.entry, composition.given)
        asked = Asked(version, call.request.url, call.request.body, composition.fingerprint(), call.prompt.notes)
        prompt = "\n".join([*(joined(message.spans()) for message in composition.prompt.messages), call.prefix])
        pricing = partial(prices.cost, call.connection, split_model(call.model)[1])
        tape = history.begin(asked, prompt, project_path, pricing)
        try:
            tape.add(first := Recorded(tape.id))
            yield first
            async for chunk in chunks:
                tape.add(chunk)
                if isinstance(chunk, Finish):
                    tape.end()
                    if trouble := await _trouble(tape, history):
                        yield Note(trouble)
                yield chunk
        finally:
            tape.end()


async def _trouble(tape: Tape, history: History) -> str:
    """Waits for the last write, so that an answer that shows as finished is on the disk."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    # Polled, as cancelling a task that awaits the future would cancel the write too.
    while not tape.writes[-1].done():
        if history.is_held_up or time.monotonic() > deadline:
            return tr("This run is not in the history yet: {name} is busy or locked.", name=history.path)
        await asyncio.sleep(_LOOK_SECONDS)
    error = next(filter(None, (write.exception() for write in tape.writes)), None)
    return tr("This run was not kept in the history. {cause}", cause=error) if error else ""
