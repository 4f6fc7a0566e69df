import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.effort import times

_ROOT = Path(__file__).parents[2]
_STEPS = times(200, thorough=1000)


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=_ROOT, capture_output=True, text=True)


@pytest.mark.timeout(times(900, thorough=3600))
@pytest.mark.parametrize("seed", range(times(1, thorough=6)))
def test_a_random_walk_meets_no_fault(tmp_path, seed):
    done = python("-m", "tests.support.walk", tmp_path / "walk", seed, _STEPS)
    trail = (tmp_path / "walk" / "actions.log").read_text(encoding="utf-8").splitlines()
    assert done.returncode == 0, "\n".join([f"Seed {seed} crashed or hung after", *trail[-20:], done.stderr])
    walked = json.loads(done.stdout)
    if faults := walked.pop("faults"):
        pytest.fail("\n".join([f"Seed {seed}, step {faults[0]['step']}:", *faults[0]["after"], faults[0]["fault"]]))
    assert "Traceback" not in done.stderr
    assert sum(walked["places"].values()) >= _STEPS and walked["places"]["history"], walked
    assert all(walked["while_running"].get(view) for view in ("author", "desk", "test", "ablate", "improve")), walked
    assert walked["calls"] and walked["reopened"], walked


_TRESPASS = """
import contextlib, json, socket, subprocess, sys, types
from pathlib import Path
from tests.support.walk_fence import fence_in

folder, own, other, refused = Path(sys.argv[1]).resolve(), int(sys.argv[2]), int(sys.argv[3]), []
fence_in(folder / "inside", types.SimpleNamespace(server_port=own), refused.append)
socket.create_connection(("127.0.0.1", own)).close()
Path("allowed").write_text("")
for attempt in (
    lambda: socket.socket().connect(("127.0.0.1", other)),
    lambda: subprocess.run([sys.executable, "-c", ""]),
    lambda: (folder / "outside").write_text(""),
):
    with contextlib.suppress(PermissionError):
        attempt()
        sys.exit("It got through.")
print(json.dumps([each.split()[3] for each in refused]))
"""


def test_the_walks_fence_refuses_other_servers_programs_and_folders(tmp_path, server, other_server):
    done = python("-c", _TRESPASS, tmp_path, server.server_port, other_server.server_port)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["socket.connect", "subprocess.Popen", "open"]
    assert not (tmp_path / "outside").exists()
