"""The test's end of a real `workbench` process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never became true: {condition.__code__}"
        time.sleep(0.01)
    return result


def is_drafted(home, text):
    with suppress(FileNotFoundError):
        return any(text.encode() in draft.read_bytes() for draft in home.glob("drafts/*/draft.json"))


def _status(pid):
    """Its state and its parent."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except (OSError, ValueError):
        return "X", 0
    return state, int(parent)


def has_ended(pid):
    return _status(pid)[0] in "ZX"


def children_of(pid):
    numbers = (int(each.name) for each in Path("/proc").iterdir() if each.name.isdigit())
    return [number for number in numbers if _status(number)[1] == pid and not has_ended(number)]


class Program:
    """`first` is Python that runs in it before it starts, and `inside` the start of its command."""

    def __init__(self, *arguments, first="", inside=()):
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*inside, sys.executable, "-m", "tests.durability.puppet", *map(str, arguments)],
            env={**os.environ, "PUPPET_FIRST": dedent(first), "PYTHONPATH": str(ROOT)},
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
        )
        self.pid = self.process.pid

    @property
    def errors(self):
        return os.pread(self._errors.fileno(), 2**24, 0).decode(errors="replace")

    def begin(self, source):
        self.process.stdin.write(json.dumps(dedent(source)) + "\n")
        self.process.stdin.flush()

    def hear(self):
        line = self.process.stdout.readline()
        assert line, f"it ended:\n{self.errors}"
        told = json.loads(line)
        assert not (isinstance(told, dict) and "failed" in told), told["failed"] + self.errors
        return told

    def do(self, source):
        """Returns all that it told."""
        self.begin(source)
        return list(iter(self.hear, "done"))

    def value(self, expression):
        return self.do(f"tell([{expression}])")[0][0]

    def finish(self):
        """Its status and the rest of its output."""
        output = self.process.communicate(timeout=120)[0]
        return self.process.returncode, output

    def has_frozen(self):
        """Waits until it has stopped itself, or ended."""
        return os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED

    def kill(self):
        """Returns how many workers it had, once they have all followed it."""
        os.kill(self.pid, signal.SIGSTOP)  # so that it starts no other meanwhile
        assert self.has_frozen(), f"it had ended already:\n{self.errors}"
        workers = children_of(self.pid)
        self.process.kill()
        self.process.wait()
        try:
            wait_for(lambda: all(map(has_ended, workers)), 30)
        finally:
            for orphan in (each for each in workers if not has_ended(each)):
                os.kill(orphan, signal.SIGKILL)
        return len(workers)

    def close(self):
        self.process.kill()
        self.process.wait()
        for file in (self.process.stdin, self.process.stdout, self._errors):
            with suppress(OSError):
                file.close()
