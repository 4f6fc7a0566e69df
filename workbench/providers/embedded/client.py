"""The parent's end of the worker processes. Each is shared by all the calls to its model."""

import itertools
import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.core.child import Child
from workbench.core.chunks import Finish, Progress
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers.embedded import wire

# Hears chunks, errors and, from the embedding model, vectors. It is called from any thread and must not block.
Listener = Callable[[Any], None]


class Workers:
    """Keeps one worker for each model in use, and replaces one that has ended."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._workers: dict[str, WorkerClient] = {}
        self._lock = threading.Lock()

    def submit(self, model_name: str, request: dict[str, Any], listener: Listener) -> tuple["WorkerClient", int]:
        with self._lock:
            worker = self._workers.get(model_name)
            call = worker.submit(request, listener) if worker else None
            if worker is None or call is None:
                worker = self._workers[model_name] = WorkerClient(self._folder, model_name)
                call = worker.start(request, listener)
            return worker, call

    def close(self) -> None:
        with self._lock:
            workers, self._workers = self._workers, {}
        for worker in workers.values():
            worker.close()


class WorkerClient:
    """Only `close` waits for the child: pipes are read and written by threads of their own."""

    def __init__(self, folder: Path, model_name: str) -> None:
        try:
            self._child = Child("workbench.providers.embedded.worker", str(folder), model_name)
        except OSError as error:
            message = tr("The process for {model} could not start: {cause}.", model=model_name, cause=error.strerror)
            raise ProviderError("stream_error", message) from error
        self._model_name = model_name
        self._outbox: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._lock = threading.RLock()
        self._numbers = itertools.count()
        self._listeners: dict[int, Listener] = {}
        self._preparing: Progress | None = None  # the latest, for a call that joins halfway
        self._loaded = self._ended = False

    def start(self, request: dict[str, Any], listener: Listener) -> int:
        """Make the first call. Reading starts after it, so that it hears even the earliest failure."""
        call = self._add(request, listener)
        for job in (self._read, self._write):
            threading.Thread(target=job, name=f"{self._model_name}{job.__name__}", daemon=True).start()
        return call

    def submit(self, request: dict[str, Any], listener: Listener) -> int | None:
        """Queue another call and return its number, or None if this worker has ended."""
        with self._lock:
            return None if self._ended or not self._child.alive else self._add(request, listener)

    def withdraw(self, call: int) -> None:
        """Stop the work for a call, unless it is over already."""
        with self._lock:
            if self._listeners.pop(call, None) is None:
                return
            if self._loaded or self._listeners:
                self._outbox.put({"call": call, "cancel": True})
                return
            # Preparing a model survives a kill at any point, and nothing else stops a stalled download at once.
            self._ended = True
        threading.Thread(target=self._child.kill, daemon=True).start()

    def close(self) -> None:
        self._end(ProviderError("stream_error", tr("{model} was shut down.", model=self._model_name)))
        self._child.kill()

    def _add(self, request: dict[str, Any], listener: Listener) -> int:
        call = next(self._numbers)
        self._listeners[call] = listener
        if self._preparing and not self._loaded:
            listener(self._preparing)
        self._outbox.put({"call": call, "request": request})
        return call

    def _write(self) -> None:
        while message := self._outbox.get():
            self._child.send(message)

    def _read(self) -> None:
        try:
            while message := self._child.receive():
                with self._lock:
                    self._route(*wire.decode(message))
        finally:
            reason = tr("The process that runs {model} ended unexpectedly. The computer may be short of memory.")
            self._end(ProviderError("stream_error", reason.format(model=self._model_name)))
            self._child.kill()

    def _route(self, call: int | None, event: wire.Event) -> None:
        if isinstance(event, wire.Loaded):
            self._loaded = True
        elif call is not None:
            if listener := self._listeners.get(call):
                listener(event)
            if isinstance(event, Finish | ProviderError):
                self._listeners.pop(call, None)
        elif isinstance(event, ProviderError):
            self._end(event)
        else:
            if isinstance(event, Progress):
                self._preparing = event
            for listener in list(self._listeners.values()):
                listener(event)

    def _end(self, error: ProviderError) -> None:
        with self._lock:
            self._ended = True
            listeners, self._listeners = self._listeners, {}
        self._outbox.put(None)
        for listener in listeners.values():
            listener(error)
