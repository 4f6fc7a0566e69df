"""Hands out the HTTP transport, which is slow to import and so is loaded on first use."""

import asyncio
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.providers.transport import Transport


class LazyTransport:
    def __init__(self) -> None:
        self._transport: Transport | None = None

    async def get(self) -> "Transport":
        if self._transport is None:
            loaded = await asyncio.to_thread(_load)
            self._transport = self._transport or loaded
        return self._transport

    async def aclose(self) -> None:
        if self._transport is not None:
            await self._transport.aclose()


def _load() -> "Transport":
    from workbench.providers.transport import Transport

    return Transport()
