"""One answer in progress, and what has arrived of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import Services
from workbench.calls.compose import Composition
from workbench.core.answer import Answer, Assembler
from workbench.core.chunks import Chunk, Finish, Prefix, Progress, ReasoningDelta, Sent, TextDelta
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr

if TYPE_CHECKING:
    from workbench.agent.events import Event
    from workbench.agent.tools.toolbox import User


class Run:
    """Chunks gather here and the window takes them on a timer, as drawing each one would fall behind."""

    def __init__(self, services: Services, composition: Composition, path: Path | None, user: "User") -> None:
        from workbench.agent.turn import Turn

        self._turn = Turn(services.stage(path, user, self._hear), composition.brief)
        self.assembler = Assembler(composition.entry.model)
        self.progress: Progress | None = Progress(tr("Connecting…"))
        self.calls = 0  # what was shown of an earlier one is no part of the answer
        self._arrived: list[Prefix | TextDelta | ReasoningDelta] = []
        self._was_refused = False

    async def complete(self) -> None:
        try:
            await self._turn.complete()
        except InputError as error:
            self.assembler.add(Finish("error", ProviderError("bad_request", error.message)))
            self._was_refused = True

    def take_arrived(self) -> list[Prefix | TextDelta | ReasoningDelta]:
        arrived, self._arrived = self._arrived, []
        return arrived

    def answer(self) -> Answer | None:
        """None if it was stopped before there was anything to keep."""
        answer = self.assembler.answer() if self._was_refused else self._turn.so_far().lone_answer
        return answer if answer.finish != "cancelled" or answer.text or answer.reasoning or answer.tool_calls else None

    def _hear(self, event: "Event") -> None:
        from workbench.agent import events

        match event:
            case events.Streamed(chunk, errand) if errand == "answer" or isinstance(chunk, Progress):
                self._add(chunk)
            case events.CallStarted(call, "answer"):
                self.assembler, self._arrived, self.calls = Assembler(call.model), [], self.calls + 1
            case events.CallStarted() | events.ToolStarted():
                self.progress = Progress(events.describe(event))

    def _add(self, chunk: Chunk) -> None:
        self.assembler.add(chunk)
        if isinstance(chunk, Prefix | TextDelta | ReasoningDelta):
            self._arrived.append(chunk)
            self.progress = None
        elif isinstance(chunk, Progress):
            self.progress = chunk
        elif isinstance(chunk, Sent):
            self.progress = Progress(tr("Waiting for the first token…"))
