"""What the exports write is read back to the same messages."""

from base64 import b64decode
from contextlib import closing

import pytest

from tests.support.projects import project_of
from workbench.app.services import Services
from workbench.core.folders import Folders
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.exchange.imports.conversion import convert_file
from workbench.exchange.imports.reading import Imported
from workbench.project.schema import ModelEntry

PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
AWKWARD = 'a < b & "c" \\n {{ x }} {% odd {y} 😀\n---\nuser: hello'
TEMPLATED = ("deskllm", "langchain", "promptfoo", "prompty", "dotprompt", "langfuse")
FILLED_IN = ("messages", "curl", "batch")
TOOL = {
    "name": "find",
    "description": "Finds.",
    "parameters": {"type": "object", "properties": {"q": {"type": "string"}}},
}
PLAIN = {
    "system": 'You sort for {{ shop }}. Answer as {"shelf":{"row":2}} or {}.\n\n---\nBe brief.',
    "instruction": [{"examples": [{"input": "A\\B", "output": "<b>'1'</b>"}]}, {"history": "history"}],
    "purpose": "Item: {{ input }}",
    "prefix": '{"shelf":',
}
VALUES = {
    "shop": "Ann's",
    "input": AWKWARD,
    "history": [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}],
}


@pytest.fixture
def there_and_back(tmp_path, workers):
    def travel(name, project, model="mistral/mistral-small-latest"):
        path = tmp_path / "exported" / f"sorter{FORMATS[name].suffix}"
        (tmp_path / "dot.png").write_bytes(PNG)
        with closing(Services(Folders.for_user())) as services:
            order = Order(project, tmp_path, ModelEntry(model=model), path.name)
            for file, data in export(name, order, services.bench).files(path).items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        result = convert_file(path)
        assert result.format == name
        return result

    return travel


def as_it_is(project):
    return Imported(project, "", (), {"dot.png": PNG})


@pytest.mark.parametrize("name", TEMPLATED + FILLED_IN)
def test_messages_parameters_and_tools_come_back(name, there_and_back, sent):
    params = {"temperature": 0.5, "max_tokens": 9, "stop": ["END"]}
    project = project_of(PLAIN, variables=VALUES, params=params, tools=[TOOL], cases=[{"input": AWKWARD}])
    result = there_and_back(name, project)
    values = VALUES | {"input": "other {{"} if name in TEMPLATED else {}
    assert sent(result, **values) == sent(as_it_is(project), **values)
    if name != "messages":
        assert result.project.params.given().items() >= params.items()
        assert [tool.parameters for tool in result.project.tools] == [TOOL["parameters"]]


@pytest.mark.parametrize("name", [name for name in TEMPLATED if name != "langfuse"])
def test_conditions_loops_and_pictures_come_back(name, there_and_back, sent):
    loop = "" if name == "langchain" else "{% for rule in rules %}\n- {{ rule.text }}{% endfor %}"
    layers = {
        "system": "Write {{ '{{' }} x }}." + loop + "{% if strict %} Obey {{ input }}.{% endif %}",
        "purpose": [{"text": "Look: {{ input }}"}, {"image": "dot.png"}],
    }
    values = {"rules": [{"text": "one"}, {"text": "two"}], "strict": True, "input": "this"}
    project = project_of(layers, variables=values)
    result = there_and_back(name, project)
    for given in (values, values | {"rules": [], "strict": False}):
        assert sent(result, **given) == sent(as_it_is(project), **given)


@pytest.mark.parametrize(
    "model", ["openai/gpt-4o", "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash", "ollama/llava"]
)
@pytest.mark.parametrize("name", ["curl", "promptfoo"])
def test_each_vendors_own_shapes_come_back(name, model, there_and_back, sent):
    layers = {"system": "Be brief.", "purpose": [{"text": "Look"}, {"image": "dot.png"}]}
    project = project_of(layers, params={"max_tokens": 9}, output_schema=TOOL["parameters"])
    result = there_and_back(name, project, model)
    assert sent(result) == sent(as_it_is(project))
    assert (result.project.params.max_tokens, result.project.output_schema) == (9, TOOL["parameters"])
    assert result.project.models[0].model == model


@pytest.mark.parametrize("block", [{"history": "history"}, {"image": "dot.png"}])
def test_dotprompt_keeps_the_line_ends_beside_a_history_or_a_picture(block, there_and_back, sent):
    project = project_of({"purpose": [{"text": "Before\n"}, block, {"text": "\nAfter"}]}, variables=VALUES)
    assert sent(there_and_back("dotprompt", project), **VALUES) == sent(as_it_is(project), **VALUES)


def test_promptfoo_brings_back_cases_and_checks(there_and_back, saved):
    cases = [{"input": AWKWARD, "__id": "odd", "__tags": ["hard"], "__expected": "row 2"}, {"input": "file://b\n"}]
    checks = [{"type": "contains", "value": "Row", "ignore_case": True}]
    project = saved(there_and_back("promptfoo", project_of({}, cases=cases, checks=checks)))
    assert project["checks"] == checks
    own = [{"type": "equals", "value": "row 2"}]
    assert project["cases"] == [{"__id": "odd", "input": AWKWARD, "__checks": own, "__tags": ["hard"]}, cases[1]]
