"""Asks the person at the terminal. At the end of the input, everything is declined."""

import asyncio
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from workbench.cli.output import write
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.visible import spelt_out
from workbench.project.consent import Code


class TerminalUser:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()  # several models may ask at once

    async def result_of(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        return await self._ask(tr("The result of {call}: ", call=f"{name}({format_json(dict(arguments), None)})"))

    async def approves(self, command: str) -> bool:
        question = tr(
            "The model wants to run this, with your rights:\n  {command}\nRun it? [y/N] ", command=spelt_out(command)
        )
        return (await self._ask(question) or "").strip().lower() in ("y", "yes")

    async def _ask(self, question: str) -> str | None:
        async with self._turn:
            write(question, sys.stderr)
            line = await _read_line()
            write("" if line and sys.stdin.isatty() else "\n", sys.stderr)
            return line.rstrip("\r\n") if line else None


async def _read_line() -> str:
    """In a thread that does not keep Ctrl+C waiting."""
    loop = asyncio.get_running_loop()
    read: asyncio.Future[str] = loop.create_future()

    def wait() -> None:
        line = b""
        with suppress(OSError):
            while not line.endswith(b"\n") and (byte := os.read(0, 1)):  # a buffered read would hold a lock at exit
                line += byte
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lambda: None if read.done() else read.set_result(line.decode(errors="replace")))

    threading.Thread(target=wait, daemon=True).start()
    return await read


def refuse_unallowed(codes: Sequence[Code]) -> None:
    for code in codes:
        message = tr("{code} has not been allowed to run. Read it, then give --trust or allow it in the window.")
        raise InputError(message.format(code=code.summary))
