"""Sends a prepared call."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from workbench.calls.prepare import Call
from workbench.calls.retries import with_retries
from workbench.calls.shaping import Shaper
from workbench.connections.store import ConnectionStore
from workbench.core.answer import Assembler
from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import ProviderError
from workbench.core.params import DEFAULT_RETRIES

logger = logging.getLogger(__name__)


def assembler_for(call: Call) -> Assembler:
    return Assembler(call.model, call.composition.fingerprint(), call.prompt.notes)


async def send(call: Call, connections: ConnectionStore) -> AsyncGenerator[Chunk, None]:
    """The one stream. Unless it is cancelled it ends with `Finish`, also when the call fails."""
    call.prompt.check()
    retries = call.composition.params.retries
    shaper = Shaper(call, [])
    try:
        access = await asyncio.to_thread(connections.access, call.connection)
        shaper = Shaper(call, access.secrets)
        logger.info("%s: sending to %s (%s)", call.model, call.request.url, access.route.description)
        attempts = with_retries(
            lambda: call.provider.stream(call.request, access), DEFAULT_RETRIES if retries is None else retries
        )
        async with aclosing(attempts) as chunks:
            async for raw in chunks:
                for chunk in shaper.shape(raw):
                    yield chunk
                    if isinstance(chunk, Finish):
                        logger.info("%s: finished (%s)", call.model, chunk.reason)
                        return
    except ProviderError as error:
        logger.info("%s: failed (%s)", call.model, error.kind)
        for chunk in shaper.shape(Finish("error", error)):
            yield chunk
