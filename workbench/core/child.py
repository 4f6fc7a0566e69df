"""Child processes that exchange one JSON value a line with their parent."""

import json
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any


class Child:
    """The parent's end. The child is `module`, and must exit when its input closes."""

    def __init__(self, module: str, *arguments: str) -> None:
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may be someone else's project, off the import path.
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl+C is for the parent to handle
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Any) -> None:
        """A child that has died is noticed by the next `receive`."""
        with suppress(OSError, ValueError):
            write_message(self._input, message)

    def receive(self) -> Any:
        """Block for the next message. None means that the child has ended."""
        try:
            return read_message(self._output)
        except (OSError, ValueError):
            return None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()


def limit_memory(most_bytes: int) -> None:
    """For a child to call. Only Linux holds it to this. One that aborts for lack of memory leaves no core file."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def write_message(pipe: IO[bytes], message: Any) -> None:
    pipe.write(json.dumps(message).encode("ascii") + b"\n")
    pipe.flush()


def read_message(pipe: IO[bytes]) -> Any:
    line = pipe.readline()
    return json.loads(line) if line.endswith(b"\n") else None
