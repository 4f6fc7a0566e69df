"""The exports that hold finished requests, and DeskLLM."""

import json
import subprocess

import pytest

from tests.support.projects import project_of, write_project
from tests.support.systems import needs_posix_shell
from workbench.calls.compose import compose
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import export
from workbench.exchange.exports.result import save
from workbench.exchange.imports.conversion import convert_file
from workbench.exchange.imports.reading import save_imported
from workbench.project.edits import model_entry
from workbench.project.files import load_project
from workbench.project.gallery import LANGUAGES, example_paths

AWKWARD = '{"a": {}} {{ x }} "q" \'s\' \\ $HOME <b>&\nuser: hi\nJSON\n---\n😀 \r\n'
EXAMPLES = [path for language in LANGUAGES for path in example_paths(language)]
ENTRY = model_entry("test/tiny")


def exported(services, name, project, folder, entry=ENTRY, **options):
    return export(name, Order(project, folder, entry, "out.json", **options), services.bench)


def own_call(services, project, folder, values, entry=ENTRY):
    return services.prepare(compose(project, entry, folder, services.templates, values))


def imported(result, project, folder):
    save(result, folder / "out.json", project, None)
    save_imported(convert_file(folder / "out.json"), folder / "back" / "project.json")
    return load_project(folder / "back" / "project.json").project, folder / "back"


@needs_posix_shell
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_example_gives_its_own_request_in_each_format(services, connect, server, tmp_path, path):
    connect("vllm")
    project, folder = load_project(path).project, path.parent
    for number, values in enumerate([{}, {"input": AWKWARD}, {"input": ""}]):
        body = own_call(services, project, folder, values).request.body
        script = exported(services, "curl", project, folder, given=values).text
        subprocess.run(["sh"], input=script.encode(), check=True, capture_output=True)
        assert server.requests.pop().body == body
        assert json.loads(exported(services, "messages", project, folder, given=values).text) == body["messages"]
        without_cases = project.model_copy(update={"cases": []})
        line = json.loads(exported(services, "batch", without_cases, folder, given=values).text)
        assert line["body"] == {name: value for name, value in body.items() if not name.startswith("stream")}
        result = exported(services, "deskllm", project, folder, given=values)
        assert own_call(services, *imported(result, project, tmp_path / str(number)), {}).request.body == body


def test_deskllm_is_flat_and_carries_the_whole_set_up(services, connect, tmp_path):
    connect("vllm")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "a.txt").write_text("A {% include 'parts/b.txt' %}")
    (tmp_path / "parts" / "b.txt").write_text("B {{ input }}")
    (tmp_path / "t.py").write_text('def weigh(grams: int):\n    """Weighs."""\n')
    layers = {
        "system": [
            {"text": "en", "translations": {"zh": '中 {% include "parts/a.txt" %}'}},
            {"text": "No", "enabled": False},
        ],
        "prefix": "{",
    }
    tools = [{"name": "find_pen", "mock": "Found"}, {"python": "t.py:weigh"}]
    project = project_of(
        layers, locale="zh", tools=tools, params={"stop": ["END"], "seed": 1}, variables={"input": "x"}
    )
    entry = project_of(models=[{"model": "test/tiny", "prefix": "emulated", "params": {"seed": None}}]).models[0]
    result = exported(services, "deskllm", project, tmp_path, entry)
    flat = json.loads(result.text)
    assert list(flat)[:3] == ["name", "stop", "system_prompt"]
    assert (flat["name"], flat["intermediate_prompt"], flat["prefix_prompt"]) == ("tiny", [], [{"text": "{"}])
    assert (flat["system_prompt"][1], flat["tools"][0]) == ({"enabled": False, "text": "No"}, tools[0])
    assert result.dropped == ("Of “weigh”, only the definition is carried.",)
    back, folder = imported(result, project, tmp_path / "elsewhere")
    ours = own_call(services, project, tmp_path, {}, entry)
    assert own_call(services, back, folder, {}, back.models[0]).request.body == ours.request.body


def test_what_takes_the_workbench_at_run_time_is_listed(services, connect, tmp_path):
    connect()
    write_project(tmp_path / "gist.json", {"purpose": "Sum up"})
    project = project_of(
        {"system": "{{ gist }}", "instruction": [{"examples": [{"input": "a", "output": "b"}], "select": {}}]},
        sources={"gist": {"prompt": "gist.json"}},
        variables={"input": "x"},
        tools=[{"builtin": "calculator"}, {"mcp": {"command": ["never-run"]}}],
        agent={},
        memory={"kind": "summary"},
    )
    result = exported(services, "python", project, tmp_path)
    for note, subject in zip(result.dropped, ["Example", "tool loop", "MCP", "Memory", "gist.json"], strict=True):
        assert subject in note
        assert "Python API" in note
    assert "def request(*, gist: str, input: str)" in result.text
    for name in ("curl", "messages", "batch", "promptfoo"):
        with pytest.raises(InputError, match="“gist” is the answer of gist"):
            exported(services, name, project, tmp_path)
        assert "Short" in exported(services, name, project, tmp_path, given={"gist": "Short"}).text


def test_messages_say_what_they_have_no_place_for(services, tmp_path):
    project = project_of(
        {"purpose": "Hi"}, params={"stop": "x"}, tools=[{"name": "t"}], output_schema={"type": "object"}
    )
    assert exported(services, "messages", project, tmp_path).dropped == (
        "A list of messages has no place for: model, stop, tools, output_schema.",
    )


def test_a_batch_has_each_request_once_and_names_a_faulty_case(services, connect, tmp_path):
    connect()
    project = project_of({"purpose": "{{ input.word }}"}, variables={"input": {"word": "x"}})
    same = [{"input": {"word": "a"}, "expected": each} for each in "12"]
    result = exported(services, "batch", project.model_copy(update={"cases": same}), tmp_path)
    assert (result.text.count("\n"), result.dropped) == (1, ("Cases that give the same request share one line.",))
    with pytest.raises(InputError, match="Case 3: Purpose, line 1: This value has no field “word”"):
        exported(services, "batch", project.model_copy(update={"cases": [*same, {"input": {}}]}), tmp_path)


@pytest.mark.parametrize("name", ["batch", "promptfoo"])
def test_a_sample_never_fills_a_gap_in_the_cases(services, connect, tmp_path, name):
    connect()
    cases = [{"input": "a", "city": "Rome"}, {"input": "b"}]
    project = project_of({"system": "{{ city }}"}, variables={"city": "Oslo"}, cases=cases)
    with pytest.raises(InputError, match="Case 2 has no value for “city”"):
        exported(services, name, project, tmp_path)


@pytest.mark.parametrize("name", ["python", "typescript", "deskllm"])
@pytest.mark.parametrize("start", ["../en", str(EXAMPLES[0].parent.with_name("en"))], ids=["relative", "absolute"])
def test_no_copy_lands_outside_the_exports_own_folder(services, connect, name, start):
    connect()
    project = project_of({"purpose": [{"image": "{{ shot }}"}]}, variables={"shot": f"{start}/profile.png"})
    with pytest.raises(InputError, match=r"profile\.png cannot be copied"):
        exported(services, name, project, EXAMPLES[0].parent.with_name("en"))
