import json
import subprocess
import threading
from contextlib import closing

import pytest

from tests.history.runs import listed, record, stored
from tests.support.command import COMMAND, workbench, workbench_json
from tests.support.projects import write_project
from tests.support.server import says
from workbench.calls.replay import replayed


@pytest.fixture
def project(tmp_path, connect):
    connect("vllm")
    return write_project(tmp_path / "p.json", {"system": "Be brief."}, variables={"input": "Hi"}, models=["test/tiny"])


def test_a_run_is_listed_shown_and_replayed_without_a_request(project, server, services):
    _, answers = workbench_json("run", project, "--var", "input=你好")
    run_id = answers[0]["id"]
    record(services.history, prompt="你好, from another project")
    status, [run] = workbench_json("history", "search", "你好", "--project", project)
    assert (status, run["id"], run["project_name"], run["output_tokens"]) == (0, run_id, "p", 7)
    assert run["variant"] == "main"  # as in an evaluation
    assert workbench_json("replay", run_id) == (0, answers)
    assert workbench("replay", run_id[:6], "--timed").stdout == "Hello.\n"
    [call] = workbench_json("history", "show", run_id)[1]["calls"]
    assert [call["request"]["body"]] == [request.body for request in server.requests]
    assert workbench_json("history", "usage", "--project", project)[1]["input_tokens"] == 11


def test_runs_are_starred_annotated_and_deleted(services):
    first, second = record(services.history), record(services.history)
    assert workbench_json("history", "star", first)[1]["starred"] is True
    workbench("history", "annotate", first, "the best")
    [line] = workbench("history", "--starred").stdout.splitlines()
    assert line.startswith(f"{first} ★") and "[the best]" in line
    assert workbench_json("history", "delete", "last") == (0, {"deleted": [second]})
    assert workbench_json("history", "size", "--cap", 5)[1]["cap_bytes"] == 5 * 2**20
    assert [run.id for run in listed(services.history)] == [first]


def test_the_titles_of_a_diff_in_json_are_the_same_in_every_language(services, chinese):
    old, new = record(services.history, prompt="Be kind."), record(services.history, prompt="Be brief.")
    assert [each["title"] for each in workbench_json("history", "diff", old, new)[1]] == ["Purpose"]


def test_versions_are_compared_and_restored(services, project):
    old, new = record(services.history, prompt="Be kind."), record(services.history, prompt="Be brief.")
    assert workbench("history", "diff", old, new).stdout == "[Purpose]\nBe [-kind-]{+brief+}.\n"
    before, refused = project.read_bytes(), workbench("history", "restore", old, project)
    assert (refused.returncode, "another project" in refused.stderr, project.read_bytes()) == (2, True, before)
    assert workbench("history", "restore", old, project, "--force").returncode == 0
    saved = json.loads(project.read_text())
    assert (saved["layers"], saved["models"]) == ({"purpose": "Be kind."}, ["test/tiny"])


def test_an_unknown_run_and_a_damaged_history_are_bad_input(services):
    status, printed = workbench_json("replay", "abcdef")
    assert status == 2 and "no run" in printed["error"]["message"]
    services.history.path.write_text("rubbish " * 100)
    status, printed = workbench_json("history")
    assert status == 2 and "damaged" in printed["error"]["message"]


def test_a_killed_process_leaves_an_unfinished_run_with_its_start(project, server, services):
    gates = [server.gate() for _ in range(600)]
    server.script = [says(*(part for gate in gates for part in ("word ", gate)))]
    process = subprocess.Popen([*COMMAND, "run", project], stdout=subprocess.PIPE)
    with closing(process.stdout):
        try:
            process.stdout.read(1)
            for gate in gates:
                if stored(services.history).calls[0].chunks if listed(services.history) else None:
                    break
                gate.set()
                threading.Event().wait(0.05)
        finally:
            process.kill()
            process.wait()
    run = stored(services.history)
    answer = replayed(run.calls[0])
    assert (run.summary.finish, answer.finish) == (None, "cancelled") and answer.text.startswith("word word")


def test_a_full_disk_fails_no_call_and_loses_no_earlier_run(project, server, services):
    resource = pytest.importorskip("resource")
    earlier = record(services.history)
    server.script = [says("word " * 100_000)]
    most = (200_000, 200_000)
    status, [answer] = workbench_json(
        "run", project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, most)
    )
    assert (status, len(answer["text"])) == (0, 500_000) and "not kept in the history" in answer["notes"][-1]
    assert replayed(stored(services.history, earlier).calls[0]).text == "Hello."


def test_a_projects_own_run_is_restored_without_force(project, server, connect):
    connect()
    workbench("run", project)
    assert workbench("history", "restore", "last", project.name, cwd=project.parent).returncode == 0
