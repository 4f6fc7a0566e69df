"""Finds better models than the embedded one that this machine can use at once."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.connections.presets import presets
from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr, tr_shipped

_PATIENCE_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Offer:
    connection: str
    title: str
    reason: str


async def running_offers(services: Services) -> list[Offer]:
    """Asks Ollama for its models."""
    with suppress(WorkbenchError, TimeoutError):
        ollama = await asyncio.to_thread(services.connections.get, "ollama")
        if (await asyncio.wait_for(services.probe(ollama), _PATIENCE_SECONDS)).models:
            return [Offer(ollama.name, ollama.title, tr("Ollama is running."))]
    return []


def key_offers() -> list[Offer]:
    """The vendors whose usual variable is set. Nothing is sent."""
    return [
        Offer(name, tr_shipped(preset.title), tr("{variable} is set.", variable=variable))
        for name, preset in presets().items()
        if preset.needs_key and (variable := Connection(name, name).found_key_variable)
    ]
