"""The parent's side of the render workers."""

import logging
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.core.child import Child
from workbench.core.i18n import language, tr
from workbench.rendering.outcome import TIME_LIMIT_SECONDS, Outcome, Piece

logger = logging.getLogger(__name__)

_MOST_IDLE = 2
_UNSET = object()


class _Worker:
    def __init__(self) -> None:
        self.child = Child("workbench.rendering.sandbox.worker")
        self._values: Mapping[str, Any] = {}
        logger.debug("Started render worker %d", self.child.pid)

    def render(self, engine: str, source: str, values: Mapping[str, Any], folder: Path) -> Outcome | None:
        changed = {name: value for name, value in values.items() if self._values.get(name, _UNSET) is not value}
        self._values = dict(values)
        job = {"engine": engine, "source": source, "folder": str(folder), "names": list(values), "changed": changed}
        self.child.send(job | {"language": language()})
        outcome: Outcome | None = self.child.receive()
        return outcome


class RenderWorkers:
    """Renders templates in other processes. Any thread may call it, and no caller waits for another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def render(self, engine: str, source: str, values: Mapping[str, Any], folder: Path) -> Outcome:
        """Blocks. Values are compared by identity, so give a new object for a changed value."""
        for is_retry in (False, True):  # whatever killed a worker may have killed the idle ones too
            try:
                worker, started = self._take(new=is_retry), time.monotonic()
            except OSError as error:
                return _failure(
                    tr("The process that renders templates could not be started: {cause}.", cause=error.strerror)
                )
            outcome = worker.render(engine, source, values, folder)
            self._give_back(worker, healthy=outcome is not None)
            if outcome is not None:
                return _with_values(outcome, values)
            if time.monotonic() - started >= TIME_LIMIT_SECONDS or self._closed:
                return _failure(tr("The template was stopped: it ran for more than {n} seconds.", n=TIME_LIMIT_SECONDS))
        return _failure(tr("The template was stopped: the process that renders it ended unexpectedly."))

    def close(self) -> None:
        with self._lock:
            workers, self._idle, self._closed = [*self._idle, *self._busy], [], True
        for worker in workers:
            worker.child.kill()

    def _take(self, *, new: bool) -> _Worker:
        with self._lock:
            worker = self._idle.pop() if self._idle and not new else _Worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker, *, healthy: bool) -> None:
        with self._lock:
            self._busy.discard(worker)
            if healthy and not self._closed and len(self._idle) < _MOST_IDLE:
                self._idle.append(worker)
                return
        worker.child.kill()


def _with_values(outcome: Outcome, values: Mapping[str, Any]) -> Outcome:
    if outcome["pieces"] is not None:
        outcome["pieces"] = [
            Piece(values[variable or ""] if text is None else text, kind, line, variable)
            for text, kind, line, variable in outcome["pieces"]
        ]
    return outcome


def _failure(message: str) -> Outcome:
    return {"pieces": None, "faults": [{"message": message, "line": None}], "variables": {}, "files": []}
