"""Streams answers to the terminal. All models are asked at once, and shown one after the other."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from workbench.app.services import Services
from workbench.calls.prepare import Call
from workbench.calls.send import assembler_for
from workbench.calls.statistics import describe
from workbench.cli.inputs import Inputs
from workbench.cli.output import say, write
from workbench.cli.progress import ProgressLine
from workbench.core.answer import Answer
from workbench.core.chunks import Chunk, Prefix, Progress, TextDelta
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.project.schema import ModelEntry


class _Column:
    def __init__(self, services: Services, call: Call, path: Path) -> None:
        self.call = call
        self.assembler = assembler_for(call)
        self.unshown: asyncio.Queue[Chunk | None] = asyncio.Queue()
        self.task = asyncio.create_task(self._collect(services, path))

    async def _collect(self, services: Services, path: Path) -> None:
        try:
            async with aclosing(services.send(self.call, path)) as chunks:
                async for chunk in chunks:
                    self.assembler.add(chunk)
                    self.unshown.put_nowait(chunk)
        finally:
            self.unshown.put_nowait(None)


async def answer_all(services: Services, inputs: Inputs, entries: Sequence[ModelEntry], *, quiet: bool) -> list[Answer]:
    calls = [services.prepare(composition) for composition in inputs.compose(entries, services.templates)]
    for call in calls:
        call.prompt.check()
    columns = [_Column(services, call, inputs.path) for call in calls]
    try:
        with suppress(asyncio.CancelledError):  # Ctrl+C, after which the partial answers are still given
            for column in columns:
                if len(columns) > 1 and not quiet:
                    write(f"[{column.call.model}]\n")
                await _show(column, quiet=quiet)
    finally:
        for column in columns:
            column.task.cancel()
        await asyncio.wait([column.task for column in columns])
    return [column.assembler.answer() for column in columns]


async def _show(column: _Column, *, quiet: bool) -> None:
    progress, last = ProgressLine(), "\n"
    try:
        while (chunk := await column.unshown.get()) is not None:
            if isinstance(chunk, Progress):
                progress.show(chunk)
            elif isinstance(chunk, Prefix | TextDelta) and not quiet:
                progress.clear()
                write(last := chunk.text)
        await column.task
    finally:
        progress.clear()
        if not last.endswith("\n"):
            write("\n")
    if not quiet:
        summarise(column.assembler.answer())


def summarise(answer: Answer) -> None:
    for tool in answer.tool_calls:
        write(f"{tool.name}({format_json(tool.arguments, indent=None)})\n")
    for note in answer.notes:
        say(tr("Note: {note}", note=note))
    if answer.error:
        say(tr("Error ({kind}): {message}", kind=answer.error.kind, message=answer.error.message))
    else:
        say(" · ".join([answer.model, *describe(answer)]))
