"""Every code block of the manual is run or validated. A block that nothing here claims fails the first test."""

import importlib.util
import json
import re
import shlex
import sys

import jsonschema
import pytest
import yaml

from tests.docs.pages import PAGES, ROOT, blocks
from tests.docs.sandbox import MODEL, Sandbox
from tests.support.projects import write_project
from tests.support.server import says
from workbench.calls.prices import Price
from workbench.connections.connection import Connection
from workbench.evaluation.baseline import read_baseline
from workbench.project.files import parse_project
from workbench.providers.catalogue import abilities

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")

# The commands that start like this are not run. The files and modules that they name must still exist.
NOT_RUN = {
    "python packaging/": "installs or builds; tests/packaging_scripts and CI run it",
    ".venv/bin/python ": "a benchmark, a long test, or a script that rewrites the repository",
    "micromamba ": "downloads",
    "npm install ": "downloads",
    "pipx install ": "downloads",
}

# Blocks other than commands and JSON, by page and language, and the file whose tests read them.
READ_BY = {
    ("docs/architecture.md", "diff"): "tests/docs/test_recipes.py",
    ("docs/checks.md", "python"): __file__,
    ("docs/export.md", "python"): __file__,
    ("docs/export.md", "ts"): __file__,
    ("docs/providers.md", "python"): "tests/providers/test_plugin.py",
    ("docs/providers.md", "toml"): "tests/providers/test_plugin.py",
    ("docs/python.md", "python"): "tests/api/test_surface.py",
    ("docs/testing.md", "yaml"): __file__,
    ("docs/tools.md", "python"): __file__,
    ("docs/tools.md", "text"): __file__,
}
READ_WHOLE = ("docs/architecture.md", "docs/python.md")  # the other readers take one block
DIAGRAMS = ("docs/architecture.md", "text")
TUTORIAL = "docs/tutorial.md"  # tests/ui/test_tutorial.py follows it

_PASTE = """#!/bin/sh
cat <<'END'
curl https://api.openai.com/v1/chat/completions -d '{"messages": [{"role": "user", "content": "Hi"}]}'
END
"""
_VLLM = """#!/usr/bin/env python
import json, sys
calls, answers = (sys.argv[sys.argv.index(flag) + 1] for flag in ("-i", "-o"))
with open(answers, "w") as out:
    for call in map(json.loads, open(calls)):
        label = json.load(open("labels.json"))[call["body"]["messages"][-1]["content"]]
        body = {"choices": [{"message": {"role": "assistant", "content": label}, "finish_reason": "stop"}]}
        print(json.dumps({"custom_id": call["custom_id"], "response": {"status_code": 200, "body": body}}), file=out)
"""


def commands(page):
    lines = "".join(each.text for each in blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def is_run(command):
    return not re.sub(r"^(\w+=\S+ +)+", "", command).startswith(tuple(NOT_RUN))


def only(page, language):
    [block] = blocks(page, language)
    return block.text


@pytest.fixture
def sandbox(tmp_path, server):
    made = Sandbox(tmp_path, server)
    made.furnish()
    return made


def test_every_block_is_claimed():
    others = [
        each for page in PAGES if page != TUTORIAL for each in blocks(page) if each.language not in ("sh", "json")
    ]
    assert {(each.page, each.language) for each in others} == {*READ_BY, DIAGRAMS}
    for (page, language), reader in READ_BY.items():
        assert len(blocks(page, language)) == 1 or page in READ_WHOLE
        assert page.removeprefix("docs/") in (ROOT / reader).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if page != TUTORIAL and any(map(is_run, commands(page)))])
def test_commands_succeed(page, sandbox, request):
    if page == "docs/connections.md":
        request.getfixturevalue("gnome_keyring")  # for the value of a header
    # These two stand in for the programs of others.
    sandbox.add_program("pbpaste", _PASTE)
    sandbox.add_program("vllm", _VLLM)
    sandbox.write("labels.json", sandbox.labels)
    sandbox.run("\n".join(filter(is_run, commands(page))))


def test_commands_that_are_not_run_name_what_exists():
    skipped = "\n".join(command for page in PAGES for command in commands(page) if not is_run(command))
    assert [name for name in re.findall(r"packaging/\w+\.py", skipped) if not (ROOT / name).exists()] == []
    assert [name for name in re.findall(r"python -m ([\w.]+)", skipped) if not importlib.util.find_spec(name)] == []


@pytest.mark.parametrize("block", [each for page in PAGES for each in blocks(page, "json")], ids=str)
def test_json_is_read_without_a_warning(block, home):
    """One that starts with a name is a part of a project."""
    data = json.loads(f"{{{block.text}}}" if block.text.startswith('"') else block.text)
    if "baseline" in data:
        (home / "baseline.json").write_text(block.text, encoding="utf-8")
        assert len(read_baseline(home / "baseline.json").columns) == len(data["columns"])
    elif "rules" in data:
        (home / "catalogue.json").write_text(block.text, encoding="utf-8")
        assert abilities(Connection("ollama", "ollama"), "qwen3:8b").context_size == data["rules"][0]["context_size"]
    else:
        project = {"format": 1, "layers": {}} | data
        assert parse_project(json.dumps(project), str(block))[1] == []
        jsonschema.validate(project, json.loads((ROOT / "docs" / "project.schema.json").read_bytes()))


def test_the_python_check(sandbox):
    code = only("docs/checks.md", "python")
    sandbox.write("checks.py", code)
    sandbox.labels |= {"France": "Paris.", "Italy": "Milan."}
    cases = [{"input": "France", "city": "Paris"}, {"input": "Italy", "city": "Rome"}]
    check = json.loads(re.search(r"used as (.*)", code)[1])
    write_project(sandbox.folder / "p.json", models=[MODEL], cases=cases, checks=[check])
    cells = json.loads(sandbox.run("workbench eval p.json --trust --min-pass-rate 0.5 --json"))["cells"]
    assert [cell["status"] for cell in cells] == ["passed", "failed"]
    assert cells[1]["checks"][0]["reason"] == "should name Rome"


def test_the_python_tool(sandbox):
    sandbox.write("tools.py", only("docs/tools.md", "python"))
    write_project(sandbox.folder / "p.json", {"purpose": "Hi"}, tools=[{"python": "tools.py:weather"}])
    [tool] = json.loads(sandbox.run(f"workbench render p.json --model {MODEL} --json"))["request"]["body"]["tools"]
    fields = tool["function"]["parameters"]["properties"]
    assert (fields["city"]["description"], fields["unit"]["enum"]) == ("Its English name.", ["c", "f"])


def test_the_react_step(sandbox):
    sandbox.server.script = [says(only("docs/tools.md", "text")), says("Yes.")]
    tools, agent = [{"name": "validate_order", "mock": "Valid."}], {"protocol": "react"}
    write_project(sandbox.folder / "p.json", {"purpose": "Hi"}, models=[MODEL], tools=tools, agent=agent)
    [answer] = json.loads(sandbox.run("workbench run p.json --json"))
    assert [(call["name"], call["arguments"]) for call in answer["tool_calls"]] == [
        ("validate_order", {"order_id": "1001"})
    ]


def test_the_python_module(sandbox):
    sandbox.run("workbench export router.json --to python --out router.py")
    code = only("docs/export.md", "python") + "print(body['messages'][-1]['content'], text)"
    assert sandbox.run_python(code) == "Where is my parcel? Fine.\n"


def test_the_typescript_module(sandbox, node):
    sandbox.write("example.mts", only("docs/export.md", "ts") + "console.log(text);")
    export = "workbench export router.json --to typescript --out router.ts > /dev/null"
    assert sandbox.run(f"{export}\n{shlex.quote(str(node))} example.mts") == "Fine.\n"


def test_the_workflow(sandbox, services):
    services.prices.set(MODEL, Price(1, 1))
    sandbox.run("workbench eval prompts/router.json --save-baseline prompts/baseline.json")
    [job] = yaml.safe_load(only("docs/testing.md", "yaml"))["jobs"].values()
    sandbox.run("\n".join(filter(is_run, (step["run"] for step in job["steps"] if "run" in step))))
    assert "100.0%" in (sandbox.folder / "summary.md").read_text(encoding="utf-8")
    assert (sandbox.folder / job["steps"][-1]["with"]["path"]).exists()
