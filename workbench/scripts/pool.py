"""Reused child processes that each do one job at a time, within a time limit. Both ends are here."""

import faulthandler
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.core.child import Child, read_message, write_message
from workbench.core.i18n import in_language, language
from workbench.scripts.processes import Stopper, kill_group

MOST_AT_ONCE = 4


class ChildEndedError(Exception):
    def __init__(self, *, timed_out: bool) -> None:
        super().__init__()
        self.timed_out = timed_out


class Pool:
    """Any thread may call it. `module` must call `serve`."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._lock = threading.Lock()
        self._idle: list[tuple[str, Child]] = []
        self._busy: set[Child] = set()
        self._closed = False

    def run(self, job: Any, seconds: float, purpose: str = "", stopper: Stopper | None = None) -> Any:
        """Blocks. A child is reused only for jobs of the same purpose."""
        child, started = self._take(purpose), time.monotonic()
        reply, stopper = None, stopper or Stopper()
        try:
            with stopper.watching(child.pid):
                child.send({"job": job, "seconds": seconds, "language": language()})
                reply = child.receive()
        finally:
            if reply is None:
                kill_group(child.pid)  # programs that the job started
            self._give_back(purpose, child, healthy=reply is not None and not stopper.is_stopped)
        if reply is None:
            raise ChildEndedError(timed_out=time.monotonic() - started >= seconds)
        return reply["result"]

    def close(self) -> None:
        with self._lock:
            children = [*(child for _, child in self._idle), *self._busy]
            self._idle, self._closed = [], True
        for child in children:
            child.kill()

    def _take(self, purpose: str) -> Child:
        with self._lock:
            if self._closed:
                raise ChildEndedError(timed_out=False)
            waiting = next((each for each in reversed(self._idle) if each[0] == purpose and each[1].alive), None)
            if waiting:
                self._idle.remove(waiting)
            child = waiting[1] if waiting else Child(self._module)
            self._busy.add(child)
            return child

    def _give_back(self, purpose: str, child: Child, *, healthy: bool) -> None:
        with self._lock:
            self._busy.discard(child)
            if healthy and not self._closed:
                self._idle.append((purpose, child))
                if len(self._idle) <= 2 * MOST_AT_ONCE:
                    return
                _, child = self._idle.pop(0)
        child.kill()


def serve(do: Callable[[Any], Any]) -> None:
    """The child's loop. The pipes move out of the way, so that a job may print or read its input."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("r+") as nowhere:
        for standard in (0, 1):
            os.dup2(nowhere.fileno(), standard)
        if hasattr(os, "register_at_fork"):  # a fork that kept the pipe open would hide this process's end
            os.register_at_fork(after_in_child=lambda: os.dup2(nowhere.fileno(), replies.fileno()))
        while (request := read_message(requests)) is not None:
            # This watchdog needs no interpreter lock, so it also ends one endless operation, and an orphan.
            faulthandler.dump_traceback_later(request["seconds"], exit=True, file=nowhere)
            with in_language(request["language"]):
                result = do(request["job"])
            faulthandler.cancel_dump_traceback_later()
            write_message(replies, {"result": result})
    os._exit(0)  # without waiting for threads that a job left behind
