"""Sends a prepared call."""

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from workbench.calls.prepare import Call
from workbench.calls.retries import with_retries
from workbench.calls.shaping import Shaper
from workbench.connections.access import Access
from workbench.core.answer import Assembler
from workbench.core.chunks import Chunk, Finish
from workbench.core.errors import ProviderError
from workbench.core.params import DEFAULT_RETRIES

logger = logging.getLogger(__name__)

Stream = AsyncGenerator[Chunk, None]
Pacing = Callable[[Stream], Stream]

_PACED_RETRIES = 6


def assembler_for(call: Call) -> Assembler:
    return Assembler(call.model, call.composition.fingerprint(), call.prompt.notes)


async def send(call: Call, get_access: Callable[[], Awaitable[Access]], paced: Pacing | None = None) -> Stream:
    """The one stream. Unless it is cancelled it ends with `Finish`, also when the call fails.

    `paced` wraps each attempt of a call that is one of many. Those meet rate limits as a matter of course.
    """
    call.prompt.check()
    given = call.composition.params.retries
    retries = DEFAULT_RETRIES if given is None else given
    when_limited = _PACED_RETRIES if paced and given is None else retries
    shaper = Shaper(call, [])
    try:
        access = await get_access()
        shaper = Shaper(call, access.secrets)
        logger.info("%s: sending to %s (%s)", call.model, call.request.url, access.route.description)

        def attempt() -> Stream:
            stream = call.provider.stream(call.request, access)
            return paced(stream) if paced else stream

        async with aclosing(with_retries(attempt, retries, when_limited)) as chunks:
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
