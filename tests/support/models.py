"""The smallest real chat model and the embedding model, kept between test runs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.outside import unavailable
from workbench.core.errors import ProviderError
from workbench.providers.embedded.embeddings import Embedder
from workbench.providers.embedded.engine import EmbeddedEngine

SMALLEST_MODEL = "smollm2-135m"
_FOLDER = Path(__file__).resolve().parents[2] / ".tools" / "models"


@pytest.fixture(scope="session")
def models_folder():
    """A folder for `EmbeddedEngine` in which smollm2-135m is ready."""
    # On a thread, because `asyncio.run` would unset the event loop of a window test.
    with ThreadPoolExecutor() as pool, closing(EmbeddedEngine(_FOLDER)) as engine:
        try:
            if not engine.is_downloaded(SMALLEST_MODEL):
                pool.submit(asyncio.run, _use_once(engine)).result()
        except ProviderError as error:
            unavailable(error.message)
    return _FOLDER


@pytest.fixture(scope="session")
def embeddings_folder():
    """A folder for `Embedder` in which its model is ready. It is the same folder as `models_folder`."""
    with closing(Embedder(_FOLDER)) as embedder:
        try:
            if not embedder.is_downloaded():
                embedder.embed(["Hello"])
        except ProviderError as error:
            unavailable(error.message)
    return _FOLDER


async def _use_once(engine):
    body = {"model": SMALLEST_MODEL, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
    async for _ in engine.stream(body):
        pass
