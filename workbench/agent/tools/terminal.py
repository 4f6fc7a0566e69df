"""Runs one shell command. It is no sandbox: the command has the user's rights."""

import subprocess
import sys
import threading
from codecs import getincrementaldecoder
from pathlib import Path
from typing import IO

from workbench.agent.tools.results import LONGEST_RESULT
from workbench.core.tools import ToolResult
from workbench.scripts.environment import plain_environment
from workbench.scripts.processes import Stopper, kill_group

_KEPT_BYTES = LONGEST_RESULT // 2 - 200  # of each end, so that the result is not cut a second time
_LAST_OUTPUT_SECONDS = 1  # a program that left the group may hold the pipe open for ever
_CONSOLE_ENCODING = "oem" if sys.platform == "win32" else "utf-8"


def run_command(command: str, place: Path, seconds: float, stopper: Stopper) -> ToolResult:
    """Blocks. What the command leaves running is ended with it."""
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=place,
        env=plain_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    output = _Output()
    reader = threading.Thread(target=output.read, args=[process.stdout], daemon=True)
    reader.start()
    try:
        with stopper.watching(process.pid):
            status = process.wait(seconds)
        ending = f"Exit status: {status}" if status >= 0 else f"Ended by signal {-status}."
    except subprocess.TimeoutExpired:
        status, ending = None, f"The command was stopped after {seconds:g} seconds."
    finally:
        kill_group(process.pid)
        process.wait()
    reader.join(_LAST_OUTPUT_SECONDS)
    return ToolResult("\n".join(filter(None, [output.text().rstrip(), ending])), is_error=status != 0)


class _Output:
    """Both ends of what is printed, however much that is."""

    def __init__(self) -> None:
        self._start, self._end, self._size = b"", b"", 0

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(2**16):
                room = _KEPT_BYTES - len(self._start)
                self._start, self._end = self._start + chunk[:room], (self._end + chunk[room:])[-_KEPT_BYTES:]
                self._size += len(chunk)

    def text(self) -> str:
        lost = self._size - len(self._start) - len(self._end)
        mark = f"\n[… {lost:,} bytes left out …]\n" if lost > 0 else ""
        parts = [self._start, self._end] if mark else [self._start + self._end]
        try:
            getincrementaldecoder("utf-8")().decode(parts[0])  # its last character may be cut in two
            encoding = "utf-8"
        except UnicodeDecodeError:  # the programs of Windows itself write in the console's code page, such as GBK
            encoding = _CONSOLE_ENCODING
        return mark.join(part.decode(encoding, errors="replace") for part in parts).replace("\r\n", "\n")
