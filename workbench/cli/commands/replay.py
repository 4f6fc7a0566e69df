"""`workbench replay`"""

from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.commands.history import Run, opened, stored_run
from workbench.cli.options import (
    AsJson,
    flag,
)
from workbench.cli.output import print_json, write
from workbench.core.i18n import tr

if TYPE_CHECKING:
    from workbench.history.records import StoredCall

app = typer.Typer()


@app.command(help=tr("Give a run's answer again from the history. Nothing is sent."))
def replay(
    run: Run,
    timed: Annotated[bool, flag("--timed", tr("Print the text at the pace at which it came."))] = False,
    as_json: AsJson = False,
) -> None:
    import asyncio

    from workbench.calls.replay import replayed
    from workbench.cli.work.streaming import summarise

    with opened() as history:
        calls = stored_run(history, run).calls
    answers = [replayed(call) for call in calls]
    if as_json:
        print_json([answer.as_json() for answer in answers])
        return
    for call, answer in zip(calls, answers, strict=True):
        if timed:
            asyncio.run(_write_paced(call))
        else:
            write(answer.text)
        if answer.text and not answer.text.endswith("\n"):
            write("\n")
        summarise(answer)


async def _write_paced(call: "StoredCall") -> None:
    from workbench.calls.replay import paced
    from workbench.core.chunks import Prefix, TextDelta

    async for frame in paced(call):
        write("".join(chunk.text for _, chunk in frame if isinstance(chunk, Prefix | TextDelta)))
