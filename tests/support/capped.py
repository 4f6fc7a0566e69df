"""Runs the real `workbench` command under a cap on memory and CPU time, which its own children inherit."""

import os
import subprocess
import sys

import pytest

from tests.support.command import COMMAND

needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def capped(*arguments, megabytes=1024, seconds=60):
    """Fails the test if a cap ended the command, or it crashed. The cap on time only catches what runs away."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # glibc reserves 64 MB of addresses for each thread, which are no memory but count against the cap.
    environment = os.environ | {"MALLOC_ARENA_MAX": "1"}
    command = [*COMMAND, *map(str, arguments)]
    result = subprocess.run(command, input="", capture_output=True, encoding="utf-8", env=environment, preexec_fn=cap)
    assert result.returncode >= 0, f"It was ended by signal {-result.returncode}. {result.stderr[-2000:]}"
    assert "Traceback" not in result.stderr, result.stderr[-2000:]
    return result


def refusal(*arguments, **caps):
    """What the command says as it refuses its input."""
    result = capped(*arguments, **caps)
    assert result.returncode == 2, (result.stdout[-1000:], result.stderr[-1000:])
    return result.stderr
