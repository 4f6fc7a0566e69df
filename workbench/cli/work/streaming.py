"""Shows rounds in the terminal as they happen. All models are asked at once, and shown one after the other."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from workbench.agent.events import Event, Linked, Streamed, ToolFinished, describe
from workbench.agent.links import code_to_allow
from workbench.agent.stage import Stage
from workbench.agent.turn import Turn
from workbench.app.services import Services
from workbench.calls import statistics
from workbench.cli.inputs import Inputs
from workbench.cli.output import say, say_notes, write
from workbench.cli.progress import ProgressLine
from workbench.cli.work.terminal_user import TerminalUser
from workbench.cli.work.trust import refuse_unallowed
from workbench.core.answer import Answer
from workbench.core.chunks import Prefix, Progress, TextDelta
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.project.schema import ModelEntry


class Playing:
    """A round under way. With the loop on, only its last answer is printed, once it is known to be the last."""

    def __init__(self, services: Services, inputs: Inputs, user: TerminalUser, begin: Callable[[Stage], Turn]) -> None:
        self._unshown: asyncio.Queue[Event | None] = asyncio.Queue()
        self._streams = inputs.project.agent is None
        self.turn = begin(services.stage(inputs.path, user, self._unshown.put_nowait))
        self._task = asyncio.create_task(self.turn.complete())
        self._task.add_done_callback(lambda _: self._unshown.put_nowait(None))

    async def show(self, *, quiet: bool) -> None:
        progress, last = ProgressLine(), "\n"
        try:
            while (event := await self._unshown.get()) is not None:
                match event:
                    case Streamed(Progress() as waiting):
                        progress.show(waiting)
                    case Streamed(Prefix(text) | TextDelta(text), "answer") if self._streams and not quiet:
                        progress.clear()
                        write(last := text)
                    case Linked() | ToolFinished() if not quiet:
                        progress.clear()
                        say(describe(event))
            answer = (await self._task).answer
            if answer.text and not (self._streams or quiet):
                progress.clear()
                write(last := answer.text)
        finally:
            progress.clear()
            if not last.endswith("\n"):
                write("\n")
        if not quiet:
            summarise(answer)

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)


async def answer_all(services: Services, inputs: Inputs, entries: Sequence[ModelEntry], *, quiet: bool) -> list[Answer]:
    compositions, user = inputs.compose(entries, services.templates), TerminalUser()
    for composition in compositions:
        services.prepare(composition).prompt.check()
        refuse_unallowed(code_to_allow(composition.project, inputs.folder, services.scripts))
    columns = [Playing(services, inputs, user, partial(Turn, brief=each.brief)) for each in compositions]
    try:
        with suppress(asyncio.CancelledError):  # Ctrl+C, after which the partial answers are still given
            for column, entry in zip(columns, entries, strict=True):
                if len(columns) > 1 and not quiet:
                    write(f"[{entry.model}]\n")
                await column.show(quiet=quiet)
                for name in column.turn.so_far().changes:
                    say(tr("{name} was saved only on the desk. “workbench desk --write” writes files.", name=name))
    finally:
        await asyncio.gather(*(column.stop() for column in columns))
    return [column.turn.so_far().answer for column in columns]


def summarise(answer: Answer) -> None:
    for tool in (tool for tool in answer.tool_calls if tool.result is None):
        write(f"{tool.name}({format_json(tool.arguments, indent=None)})\n")
    say_notes(*answer.notes)
    if answer.error:
        say(tr("Error ({kind}): {message}", kind=answer.error.kind, message=answer.error.message))
    else:
        say(" · ".join([answer.model, *statistics.describe(answer)]))
