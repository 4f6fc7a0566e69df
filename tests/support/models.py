"""The smallest real embedded model, kept between test runs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.outside import unavailable
from workbench.core.errors import ProviderError
from workbench.providers.embedded.engine import EmbeddedEngine

SMALLEST_MODEL = "smollm2-135m"


@pytest.fixture(scope="session")
def models_folder():
    """A folder for `EmbeddedEngine` in which smollm2-135m is ready."""
    folder = Path(__file__).resolve().parents[2] / ".tools" / "models"
    # On a thread, because `asyncio.run` would unset the event loop of a window test.
    with ThreadPoolExecutor() as pool, closing(EmbeddedEngine(folder)) as engine:
        try:
            if not engine.is_downloaded(SMALLEST_MODEL):
                pool.submit(asyncio.run, _use_once(engine)).result()
        except ProviderError as error:
            unavailable(error.message)
    return folder


async def _use_once(engine):
    body = {"model": SMALLEST_MODEL, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
    async for _ in engine.stream(body):
        pass
