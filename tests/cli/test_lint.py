import json

from tests.support.command import workbench, workbench_json
from tests.support.projects import write_project


def test_findings_are_listed_with_their_place_and_rule(tmp_path):
    variants = {"terse": {"layers": {"prefix": "So "}}}
    path = write_project(tmp_path / "p.json", {"purpose": "Hi\n{{ input }}"}, variants=variants, models=["gone/model"])
    result = workbench("lint", path)
    error, whitespace = result.stdout.splitlines()
    assert (result.returncode, error) == (1, "Purpose, line 2: “input” has no value. [render-error]")
    assert whitespace.startswith("In terse: Prefix, line 1: ") and whitespace.endswith("[prefix-whitespace]")
    assert "“gone” is not set up" in result.stderr and "2 findings. --fix mends 1." in result.stderr
    clean = workbench_json("lint", path, "--variant", "main", "--var", "input=Hi", "--model", "openai/gpt-4o")
    assert clean == (0, {"findings": [], "silenced": [], "fixed": []})


def test_fix_saves_only_what_needs_no_look_and_keeps_the_locale(tmp_path):
    layers = {"prefix": [{"text": "So ", "translations": {"zh": "所以 "}}]}
    path = write_project(tmp_path / "p.json", layers, variables={"input": "Hi", "spare": 1})
    status, result = workbench_json("lint", path, "--fix", "--locale", "zh")
    assert (status, [each["rule"] for each in result["findings"]]) == (1, ["unused-variable"])
    [fixed] = result["fixed"]
    assert (fixed["layer"], fixed["index"], fixed["line"]) == ("prefix", 0, 1)
    saved = json.loads(path.read_bytes())
    [block] = saved["layers"]["prefix"]
    assert (block["text"], block["translations"]) == ("So ", {"zh": "所以"})
    assert "locale" not in saved and "spare" in saved["variables"]


def test_an_unknown_variant_is_bad_input(tmp_path):
    status, result = workbench_json("lint", write_project(tmp_path / "p.json"), "--variant", "gone")
    assert status == 2 and "no variant “gone”" in result["error"]["message"]
