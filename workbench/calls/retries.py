"""Tries a stream again after a passing fault, but never once the model has begun to answer."""

import asyncio
import itertools
import logging
import math
import random
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from workbench.core.chunks import Chunk, Progress, Sent
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr

logger = logging.getLogger(__name__)

LONGEST_HINT_SECONDS = 120


async def with_retries(
    attempt: Callable[[], AsyncGenerator[Chunk, None]], usual_retries: int, when_rate_limited: int
) -> AsyncGenerator[Chunk, None]:
    for number in itertools.count():
        answering = False
        try:
            async with aclosing(attempt()) as chunks:
                async for chunk in chunks:
                    answering = answering or not isinstance(chunk, Sent | Progress)
                    yield chunk
            return
        except ProviderError as error:
            wait = min(8, 0.5 * 2**number) * random.uniform(0.75, 1) if error.retry_after is None else error.retry_after
            retries = when_rate_limited if error.kind == "rate_limit" else usual_retries
            if answering or not error.passing or number >= retries:
                raise
            if wait > LONGEST_HINT_SECONDS:
                error.message += "\n" + tr("The server asks to wait {seconds:,.0f} seconds.", seconds=wait)
                raise
            cause = error.message
        logger.info("Retry %d of %d in %.1f s: %s", number + 1, retries, wait, cause)
        while wait > 0:
            countdown = tr("Trying again in {seconds} s ({number} of {retries}).")
            yield Progress(f"{cause}\n" + countdown.format(seconds=math.ceil(wait), number=number + 1, retries=retries))
            await asyncio.sleep(min(wait, 1))
            wait -= 1
