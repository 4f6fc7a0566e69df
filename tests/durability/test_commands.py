"""How a command ends after a fault of its own, without room for its output, or when it is told to."""

import json
import signal

import pytest

from tests.history.runs import stored
from tests.support.projects import KEY
from tests.support.server import says
from workbench.calls.replay import replayed


def test_a_fault_gives_a_masked_report_and_a_status_of_its_own(launch, path, monkeypatch):
    monkeypatch.setenv("ANY_API_KEY", KEY)
    first = "from workbench.cli import inputs; inputs.read_inputs = lambda *_: int(os.environ['ANY_API_KEY'])"
    program = launch("run", path, "--json", first=first)
    status, output = program.finish()
    assert (status, json.loads(output)["error"]["kind"]) == (70, "internal")
    assert all(each in program.errors for each in ("Prompt Workbench", "Traceback", "ValueError", "••••••••"))
    assert KEY not in program.errors + output


def test_output_to_a_full_disk_is_no_fault(launch, path):
    program = launch("render", path, first="os.dup2(os.open('/dev/full', os.O_WRONLY), 1)")
    assert program.finish()[0] == 3
    assert program.errors == "Error: The output was not written in full: No space left on device.\n"


@pytest.mark.parametrize("on_ctrl_c", ["default_int_handler", "SIG_IGN"])  # a script's “command &” ignores it
def test_a_run_that_is_told_to_end_keeps_its_partial_answer(launch, path, server, services, on_ctrl_c):
    server.script = [says("Half", server.gate())]
    program = launch("run", path, first=f"signal.signal(signal.SIGINT, signal.{on_ctrl_c})")
    assert program.process.stdout.read(4) == "Half"
    program.process.send_signal(signal.SIGTERM)
    assert program.finish()[0] == 130
    run = stored(services.history)
    assert (run.summary.finish, replayed(run.calls[0]).text) == ("cancelled", "Half")
