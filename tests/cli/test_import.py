import json

from tests.support.command import workbench, workbench_json
from tests.support.projects import KEY, files_holding

BODY = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": "Héllo {{ x }}"}]})


def test_a_piped_curl_command_becomes_a_project_that_renders(tmp_path, home):
    command = f"curl https://api.openai.com/v1/chat/completions -H 'Authorization: Bearer {KEY}' -d '{BODY}'"
    status, result = workbench_json("import", "-", "--out", tmp_path / "p.json", stdin=command)
    dropped = ["The key in the command is not stored. Give it to a connection."]
    assert (status, result) == (0, {"format": "curl", "dropped": dropped})
    assert workbench_json("render", tmp_path / "p.json")[1]["messages"] == json.loads(BODY)["messages"]
    assert files_holding(KEY, tmp_path, home) == []


def test_a_project_is_replaced_only_when_forced_and_the_source_never(tmp_path):
    source, out = tmp_path / "Modelfile", tmp_path / "p.json"
    source.write_text("FROM phi4\nLICENSE MIT\n")
    out.write_text("mine")
    status, result = workbench_json("import", source, "--out", out)
    assert (status, out.read_text()) == (2, "mine") and "--force" in result["error"]["message"]
    assert workbench("import", source, "--out", source, "--force").returncode == 2
    forced = workbench("import", source, "--out", out, "--force")
    assert (forced.returncode, forced.stdout) == (0, "") and "“LICENSE” has no place" in forced.stderr
    assert json.loads(out.read_bytes())["models"] == ["ollama/phi4"]


def test_what_does_not_render_with_the_files_own_values_is_listed(tmp_path):
    def dropped(text):
        return workbench_json("import", "-", "--out", tmp_path / "p.json", "--force", stdin=text)[1]["dropped"]

    [note] = dropped("---\nsample: {shop: {name: Tea}}\n---\nuser:\n{{ question }}\n{{ shop.town }}")
    assert "line 2" in note and "“town”" in note
    [note] = dropped("prompts: ['{{a}}', '{{a}} {{b}}']\ntests: [{vars: {a: x}}]")
    assert "“prompt-2”" in note and "“b” has no value" in note


def test_a_broken_file_writes_nothing(tmp_path):
    (tmp_path / "a.json").write_text(BODY[:-1])
    result = workbench("import", tmp_path / "a.json", "--out", tmp_path / "p.json")
    assert result.returncode == 2 and "a.json: Not valid JSON at line 1" in result.stderr
    assert not (tmp_path / "p.json").exists()
