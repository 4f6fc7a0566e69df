"""Progress on standard error."""

import shutil
import sys

from workbench.cli.output import say, write
from workbench.core.chunks import Progress


class ProgressLine:
    """One line that is rewritten on a terminal. In a log, a line for each step."""

    def __init__(self) -> None:
        self._step: object = None
        self._on_screen = False

    def show(self, progress: Progress) -> None:
        self.show_text(progress.line, (progress.message, int((progress.share or 0) * 4)))

    def show_text(self, text: str, step: object) -> None:
        if sys.stderr.isatty():
            self.clear()
            write(text[: shutil.get_terminal_size().columns - 1], sys.stderr)  # a wrapped line could not be erased
            self._on_screen = True
        elif step != self._step:
            self._step = step
            say(text)

    def clear(self) -> None:
        if self._on_screen:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._on_screen = False
