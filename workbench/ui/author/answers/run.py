"""One call in progress, and what has arrived of it."""

import asyncio
from contextlib import aclosing
from pathlib import Path

from workbench.app.services import Services
from workbench.calls.compose import Composition
from workbench.calls.send import assembler_for
from workbench.core.answer import Answer, Assembler
from workbench.core.chunks import Chunk, Finish, Prefix, Progress, ReasoningDelta, Sent, TextDelta
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr


class Run:
    """Chunks gather here and the window takes them on a timer, as drawing each one would fall behind."""

    def __init__(self, services: Services, composition: Composition, path: Path | None) -> None:
        self._services, self._composition, self._path = services, composition, path
        self.assembler = Assembler(composition.entry.model)
        self.progress: Progress | None = Progress(tr("Connecting…"))
        self._arrived: list[Prefix | TextDelta | ReasoningDelta] = []

    async def complete(self) -> None:
        try:
            call = await asyncio.to_thread(self._services.prepare, self._composition)
        except InputError as error:
            self.assembler.add(Finish("error", ProviderError("bad_request", error.message)))
            return
        self.assembler = assembler_for(call)
        async with aclosing(self._services.send(call, self._path)) as chunks:
            async for chunk in chunks:
                self._add(chunk)

    def take_arrived(self) -> list[Prefix | TextDelta | ReasoningDelta]:
        arrived, self._arrived = self._arrived, []
        return arrived

    def answer(self) -> Answer | None:
        """None if it was stopped before there was anything to keep."""
        answer = self.assembler.answer().model_copy(update={"variant": self._composition.entry.variant})
        return answer if answer.finish != "cancelled" or answer.text or answer.reasoning else None

    def _add(self, chunk: Chunk) -> None:
        self.assembler.add(chunk)
        if isinstance(chunk, Prefix | TextDelta | ReasoningDelta):
            self._arrived.append(chunk)
            self.progress = None
        elif isinstance(chunk, Progress):
            self.progress = chunk
        elif isinstance(chunk, Sent):
            self.progress = Progress(tr("Waiting for the first token…"))
