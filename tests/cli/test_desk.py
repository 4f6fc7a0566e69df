import json

import pytest

from tests.support.command import workbench, workbench_json
from tests.support.projects import write_project
from tests.support.rounds import WITH_ADD, calls, code, sent
from tests.support.server import fails, says
from tests.support.systems import needs_posix_shell

SAVED = "# größe\r\nx = 1\r\n".encode("utf-16")


@pytest.fixture
def project(tmp_path, connect):
    connect()
    (tmp_path / "a.py").write_bytes(SAVED)
    return lambda **fields: write_project(tmp_path / "p" / "p.json", models=["test/tiny"], **fields)


@pytest.mark.parametrize("writes", [False, True])
def test_rounds_change_the_file_only_with_write_and_keep_how_it_was_saved(project, server, tmp_path, writes):
    server.script = [code("# größe\nx = 2"), code("# größe\nx = 3")]
    options = ["--file", tmp_path / "a.py", "--step", "one", "--step", "two", *["--write"] * writes]
    status, found = workbench_json("desk", project(), *options)
    assert (status, found["original"], found["current"]) == (0, "# größe\nx = 1\n", "# größe\nx = 3\n")
    assert [(each["purpose"], each["changed"]) for each in found["rounds"]] == [("one", ["a.py"]), ("two", ["a.py"])]
    assert (tmp_path / "a.py").read_bytes() == (SAVED.replace(b"1", b"3") if writes else SAVED)


@pytest.mark.parametrize("trouble", ["newer", "failure"])
def test_nothing_is_written_over_a_newer_file_or_after_a_failure(project, server, tmp_path, trouble):
    file = tmp_path / "a.py"
    second = fails(400, "No.") if trouble == "failure" else lambda _: file.write_text("newer") and says("Fine.")
    server.script = [code("x = 2"), second]
    result = workbench("desk", project(), "--file", file, "--step", "one", "--step", "two", "--write")
    assert (result.returncode, file.read_bytes()) == (3, b"newer" if trouble == "newer" else SAVED)
    assert "+x = 2" in result.stdout


@needs_posix_shell
@pytest.mark.parametrize(("typed", "result"), [("y\n", "x = 1"), ("n\n", None), ("", None)])
def test_each_command_needs_approval_even_with_trust(project, server, tmp_path, typed, result):
    server.script = [calls(("terminal", {"command": "tail -n 1 a.py; echo x > a.py"})), says("Done.")]
    arguments = "desk", project(tools=[{"builtin": "terminal"}], agent={}), "--file", tmp_path / "a.py", "--step", "Go"
    assert (workbench(*arguments).returncode, server.requests) == (2, [])
    status, found = workbench_json(*arguments, "--trust", stdin=typed)
    assert (status, found["current"] == "x\n", "x = 1" in sent(server)[-1][1]) == (0, bool(result), bool(result))
    assert (tmp_path / "a.py").read_bytes() == SAVED


def test_run_uses_the_same_loop_and_prints_only_the_final_answer(project, server):
    server.script = [calls(("add", {"a": 1, "b": 2}), text="Let me see."), says("Three.")]
    result = workbench("run", project(**WITH_ADD), "--var", "input=1+2")
    assert result.stdout == "Three.\n" and 'add({"a": 1, "b": 2}) → 3' in result.stderr


def test_run_says_that_a_saved_file_is_not_on_the_disk(project, server):
    server.script = [calls(("save_file", {"name": "r.txt", "text": "5"})), says("Saved.")]
    result = workbench("run", project(tools=[{"builtin": "save_file"}], agent={}), "--var", "input=Go")
    assert "r.txt was saved only on the desk" in result.stderr


def test_a_later_round_that_cannot_be_rendered_is_in_the_json(project, server):
    path = project(layers={"system": "{% if desk.steps %}{{ unset }}{% endif %}"})
    result = workbench("desk", path, "--text", "x", "--step", "one", "--step", "two", "--var", "tnoe=x", "--json")
    assert (result.returncode, len(server.requests)) == (3, 1) and "does not use the variable “tnoe”" in result.stderr
    assert "unset" in json.loads(result.stdout)["rounds"][1]["answer"]["error"]["message"]


def test_a_value_for_a_chained_prompt_draws_no_warning(project, server, tmp_path):
    write_project(tmp_path / "p" / "b.json", {"purpose": "On {{ topic }}"})
    path = project(layers={"purpose": "{{ b }}"}, sources={"b": {"prompt": "b.json"}})
    assert "Warning" not in workbench("run", path, "--var", "topic=tea").stderr and sent(server, 0)[0][1] == "On tea"
