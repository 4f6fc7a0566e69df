"""Starts a real server for a test, waits until it answers, and stops it again."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_START_SECONDS = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def accepts_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, *, ready, standard_input=b"", **options):
    """Keep `command` running for the block, which starts once `ready()` is true."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, **options)
        try:
            with process.stdin:
                process.stdin.write(standard_input)
            deadline = time.monotonic() + _START_SECONDS
            while not ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    output = log.read().decode(errors="replace")[-4000:]
                    raise RuntimeError(f"{Path(command[0]).name} did not start:\n{output}")
                time.sleep(0.02)
            yield
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
