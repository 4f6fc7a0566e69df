"""Asks the person at the terminal. At the end of the input, everything is declined."""

import asyncio
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from workbench.cli.output import write
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.visible import spelt_out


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
        # A buffered read would hold a lock at exit, and `os.read` gives a Windows console's code page.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keys:
            while not line.endswith(b"\n") and (byte := keys.read(1)):
                line += byte
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lambda: None if read.done() else read.set_result(line.decode(errors="replace")))

    threading.Thread(target=wait, daemon=True).start()
    return await read
