"""Progress on standard error."""

import asyncio
import shutil
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from workbench.cli.output import say, write
from workbench.core.chunks import Progress
from workbench.core.widths import cut_to, width_of

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 0.25


class ProgressLine:
    """One line that is rewritten on a terminal. In a log, a line for each step."""

    def __init__(self) -> None:
        self._step: object = None
        self._on_screen = ""

    def show(self, progress: Progress) -> None:
        self.show_text(progress.line, (progress.message, int((progress.share or 0) * 4)))

    def show_text(self, text: str, step: object) -> None:
        if sys.stderr.isatty():
            self.clear()
            # A wrapped line could not be erased.
            self._on_screen = cut_to(" ".join(text.split()), shutil.get_terminal_size().columns - 1)
            write(self._on_screen, sys.stderr)
        elif step != self._step:
            self._step = step
            say(text)

    def clear(self) -> None:
        if self._on_screen:
            write(f"\r{' ' * width_of(self._on_screen)}\r", sys.stderr)  # Windows' old console knows no escapes
            self._on_screen = ""


async def with_progress(work: Coroutine[Any, Any, T], status: Callable[[], tuple[str, object]]) -> T:
    """`status` gives a line, and what must change for a log to get another. After Ctrl+C, the work ends first."""
    line, task = ProgressLine(), asyncio.ensure_future(work)
    try:
        while (await asyncio.wait([task], timeout=_SECONDS_BETWEEN_LINES))[1]:
            line.show_text(*status())
    except asyncio.CancelledError:
        task.cancel()
        await asyncio.wait([task])
        raise
    finally:
        line.clear()
    return task.result()
