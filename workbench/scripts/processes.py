"""Ends the processes that run a project's code."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def kill_group(pid: int) -> None:
    """Ends a process that leads a session of its own, with all that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            # By its name alone, it would first be looked for in the current folder, which may be a stranger's project.
            taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            command = [str(taskkill), "/F", "/T", "/PID", str(pid)]
            subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
        else:
            os.killpg(pid, signal.SIGKILL)


class Stopper:
    """Lets one thread end the process that another waits for, even before that has started."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pid: int | None = None
        self.is_stopped = False

    def stop(self) -> None:
        with self._lock:
            self.is_stopped = True
            if self._pid is not None:
                kill_group(self._pid)

    @contextmanager
    def watching(self, pid: int) -> Iterator[None]:
        with self._lock:
            self._pid = pid
            if self.is_stopped:
                kill_group(pid)
        try:
            yield
        finally:
            with self._lock:
                self._pid = None
