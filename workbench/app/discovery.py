"""Finds better models than the embedded one that this machine can use at once."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.connections.presets import presets
from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr

_PATIENCE_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Offer:
    connection: str
    title: str
    reason: str


async def find_offers(services: Services) -> list[Offer]:
    """Asks Ollama for its models, and looks for the names of keys. No key is sent anywhere."""
    offers = []
    with suppress(WorkbenchError, TimeoutError):
        ollama = Connection("ollama", "ollama")
        if (await asyncio.wait_for(services.probe(ollama, key=""), _PATIENCE_SECONDS)).models:
            offers.append(Offer(ollama.name, ollama.title, tr("Ollama is running.")))
    for name, preset in presets().items():
        if preset.needs_key and (variable := Connection(name, name).found_key_variable):
            offers.append(Offer(name, preset.title, tr("{variable} is set.", variable=variable)))
    return offers
