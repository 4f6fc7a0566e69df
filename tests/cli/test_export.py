import json
import os
import subprocess

import pytest

from tests.support.command import workbench, workbench_json
from tests.support.projects import KEY, files_holding, write_project
from workbench.exchange.exports.registry import FORMATS

LAYERS = {
    "system": [{"text": "You write {{ dialect }}.", "translations": {"zh": "你写 {{ dialect }}。"}}],
    "prefix": "SELECT",
}
FIELDS = {
    "variables": {"dialect": "SQL", "input": "All users"},
    "params": {"temperature": 0, "max_tokens": 9},
    "models": ["openai/gpt-4o-mini", {"model": "vllm/qwen", "params": {"max_tokens": 7}}],
    "variants": {"terse": {"params": {"temperature": 1}}},
    "cases": [{"input": "One"}, {"input": "Two"}],
}


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "sql.json", LAYERS, **FIELDS)


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_holds_no_key_and_is_the_same_on_another_machine(project, tmp_path, name):
    out = tmp_path / "out" / f"sql{FORMATS[name].suffix}"
    arguments = ["export", project, "--to", name, "--out", out, *["--with-test"] * FORMATS[name].has_test]
    status, result = workbench_json(*arguments, env=os.environ | {"OPENAI_API_KEY": KEY, "PYTHONHASHSEED": "1"})
    assert (status, result.keys()) == (0, {"files", "dropped"})
    assert sorted(result["files"]) == sorted(map(str, out.parent.iterdir()))
    assert files_holding(KEY, tmp_path) == files_holding(str(tmp_path), tmp_path) == []
    assert workbench(*arguments, "--check", env=os.environ | {"PYTHONHASHSEED": "2"}).returncode == 0


def test_check_fails_once_the_project_has_changed_and_writes_nothing(project, tmp_path):
    out = tmp_path / "sql.py"
    arguments = ["export", project, "--to", "python", "--out", out, "--with-test"]
    assert workbench(*arguments, "--check").returncode == 1
    assert not out.exists()
    assert f"Wrote {out}" in workbench(*arguments).stderr
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))
    write_project(project, LAYERS, **FIELDS | {"cases": [{"input": "Three"}]})
    status, result = workbench_json(*arguments, "--check")
    assert (status, result["stale"]) == (1, [str(tmp_path / "sql.recorded.json")])


def test_variant_locale_model_and_values_are_chosen(project):
    options = ["--model", "vllm/qwen", "--variant", "terse", "--locale", "zh", "--var", "dialect=T-SQL"]
    scope = {}
    exec(workbench("export", project, "--to", "python", *options).stdout, scope)
    _, rendered = workbench_json("render", project, *options)
    assert scope["request"](input="All users") == rendered["request"]["body"]
    assert rendered["messages"][0]["content"] == "你写 T-SQL。"
    assert [rendered["request"]["body"][name] for name in ("temperature", "max_tokens")] == [1, 7]


def test_an_empty_locale_is_the_blocks_own_text(tmp_path):
    project = write_project(tmp_path / "p.json", LAYERS, locale="zh", **FIELDS)
    assert "You write SQL." in workbench("export", project, "--to", "messages", "--locale", "").stdout


def test_an_address_from_this_machines_environment_is_noted(project, tmp_path):
    _, result = workbench_json("export", project, "--to", "python", "--out", tmp_path, "--model", "ollama/qwen3")
    assert result["dropped"] == ["The server's address is the one that OLLAMA_HOST has here."]


def test_logic_is_refused_until_it_is_frozen(tmp_path):
    project = write_project(tmp_path / "p.json", {"system": "Hi\n{{ a | title }}"}, variables={"a": "x y"})
    arguments = ["export", project, "--to", "typescript", "--out", tmp_path]
    status, result = workbench_json(*arguments)
    assert status == 2
    assert result["error"]["message"].startswith("System, line 2: TypeScript cannot express this.")
    status, result = workbench_json(*arguments, "--freeze")
    assert (status, result["files"]) == (0, [str(tmp_path / "p.ts")])
    assert ["embedded model" in result["dropped"][0], "Frozen" in result["dropped"][1]] == [True, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--to", "pyton", "--out", "a.py"], "Did you mean “python”?"),
        (["--to", "python"], "need --out"),
        (["--to", "curl", "--out", "a.sh", "--with-test"], "Only the Python and TypeScript"),
        (["--to", "deskllm", "--out", "sql.json"], "is part of the project"),
        (["--to", "python", "--out", "a.py", "--variant", "ters"], "Did you mean “terse”?"),
        (["--to", "python", "--out", "a.py", "--model", "nowhere/x"], "no connection “nowhere”"),
        (["--to", "batch", "--out", "a.jsonl", "--model", "anthropic/x"], "cannot go into a batch"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(project, tmp_path, options, cause):
    before = project.read_bytes()
    status, result = workbench_json("export", project, *options, cwd=tmp_path)
    assert status == 2
    assert cause in result["error"]["message"]
    assert (list(tmp_path.iterdir()), project.read_bytes()) == ([project], before)


def test_the_batch_is_the_evaluations_own(project, tmp_path):
    workbench("export", project, "--to", "batch", "--out", tmp_path / "ours.jsonl")
    choice = ["--model", "openai/gpt-4o-mini", "--variant", "main"]
    workbench("eval", project, *choice, "--write-batch", tmp_path / "theirs.jsonl")
    ours = (tmp_path / "ours.jsonl").read_text()
    assert ours == (tmp_path / "theirs.jsonl").read_text()
    assert [json.loads(line)["body"]["messages"][1]["content"][:3] for line in ours.splitlines()] == ["One", "Two"]


def test_the_curl_script_sends_the_request(project, tmp_path, server):
    workbench("connection", "add", "mine", "--preset", "vllm", "--base-url", server.url, "--key-env", "MY_KEY")
    options = ["--model", "mine/qwen", "--var", "input=$HOME `id` 'JSON\nJSON\n\\"]
    _, result = workbench_json("export", project, "--to", "curl", "--out", tmp_path / "ask.sh", *options)
    assert "put the prefix before it" in result["dropped"][-1]
    subprocess.run([tmp_path / "ask.sh"], env=os.environ | {"MY_KEY": KEY}, check=True, capture_output=True)
    [sent] = server.requests
    assert sent.body == workbench_json("render", project, *options)[1]["request"]["body"]
    assert sent.headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(("name", "test"), [("python", "test_sql.py"), ("typescript", "sql.test.ts")])
def test_only_a_test_of_our_own_is_replaced(project, tmp_path, name, test):
    arguments = ["export", project, "--to", name, "--out", tmp_path, "--with-test"]
    (tmp_path / test).write_text("mine")
    status, result = workbench_json(*arguments)
    assert (status, (tmp_path / test).read_text(), len(list(tmp_path.iterdir()))) == (2, "mine", 2)
    assert test in result["error"]["message"]
    (tmp_path / test).unlink()
    assert [workbench(*arguments).returncode for _ in range(2)] == [0, 0]


def test_a_module_does_not_hide_one_of_pythons_own(tmp_path):
    arguments = ["export", write_project(tmp_path / "email.json", LAYERS, **FIELDS), "--to", "python", "--out"]
    assert workbench_json(*arguments, tmp_path)[1] == {"files": [str(tmp_path / "email_prompt.py")], "dropped": []}
    assert "“email”" in workbench_json(*arguments, tmp_path / "email.py")[1]["dropped"][0]
