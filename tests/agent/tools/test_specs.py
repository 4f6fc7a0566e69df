import pytest

from tests.agent.tools.boxes import tools_of
from tests.support.projects import project_of, write_project
from workbench.core.errors import InputError
from workbench.core.tools import ToolSpec
from workbench.project.named_files import named_files
from workbench.project.tool_specs import tool_specs

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def spec_of(folder, source, **fields):
    (folder / "t.py").write_text(source)
    return tool_specs(tools_of({"python": "t.py:f", **fields}), folder)[0]


@pytest.mark.parametrize(
    ("annotation", "schema"),
    [
        ("'list[float]'", {"type": "array", "items": NUMBER}),
        ("tuple[str, ...]", {"type": "array", "items": TEXT}),
        ("typing.Optional[str | float]", {"anyOf": [TEXT, NUMBER, {"type": "null"}]}),
        ("Literal['c', 'f']", {"type": "string", "enum": ["c", "f"]}),
        ("dict[str, bool]", {"type": "object", "additionalProperties": {"type": "boolean"}}),
        ("Annotated[str, 'a city']", TEXT | {"description": "a city"}),
        ("str | Path", {}),
    ],
)
def test_annotations_become_schemas(tmp_path, annotation, schema):
    assert spec_of(tmp_path, f"def f(x: {annotation}): ...").parameters["properties"] == {"x": schema}


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n        a (str): The\n            first.",
        ":param str a: The first.",
        "Parameters\n    ----------\n    a : str\n        The first.",
    ],
)
def test_a_function_is_read_without_running_it(tmp_path, section):
    source = (
        f'raise SystemExit\nasync def f(a, *rest, b: float = 2, c=object()):\n    """Does it.\n\n    {section}\n    """'
    )
    properties = {"a": TEXT | {"description": "The first."}, "b": NUMBER | {"default": 2}, "c": {}}
    parameters = {"type": "object", "properties": properties, "required": ["a"]}
    assert spec_of(tmp_path, source) == ToolSpec("f", "Does it.", parameters)


def test_written_fields_win_and_edits_to_the_file_count(tmp_path):
    (tmp_path / "other.py").write_text("def g(y):\n    'Imported.'")
    assert spec_of(tmp_path, "def f(x):\n    'Own.'", name="n").description == "Own."
    written = {"type": "object", "properties": {"z": TEXT}}
    assert spec_of(tmp_path, "from other import g as f", parameters=written) == ToolSpec("f", "Imported.", written)
    assert spec_of(tmp_path, "f = print", parameters=written) == ToolSpec("f", "", written)
    tools = tools_of({"mcp": {"command": ["x"]}}, {"builtin": "save_file", "name": "keep", "description": "Mine."})
    [spec] = tool_specs(tools, tmp_path)
    assert (spec.name, spec.description, spec.parameters["required"]) == ("keep", "Mine.", ["name", "text"])


@pytest.mark.parametrize(
    ("source", "message"),
    [("f = print", "no “def f”"), ("def f(", "t.py, line 1"), ("def f(x, /): ...", "only by position")],
)
def test_a_function_that_cannot_be_described(tmp_path, source, message):
    with pytest.raises(InputError, match=f"The tool “f”: .*{message}"):
        spec_of(tmp_path, source)


def test_a_project_names_the_files_of_its_tools_and_chains(tmp_path):
    for name, text in {"t.py": "import helper", "helper.py": "", "server.py": "import deep", "deep.py": ""}.items():
        (tmp_path / name).write_text(text)
    sources = {"back": {"prompt": "first.json"}, "gone": {"prompt": "gone.json"}, "v": {"file": "v.txt"}}
    write_project(tmp_path / "first.json", sources={"next": {"prompt": "second.json"}})
    write_project(tmp_path / "second.json", sources=sources)
    project = project_of(
        tools=[{"python": "t.py:f"}, {"name": "m", "mock": "{% include 'mock.txt' %}"}],
        variants={"other": {"tools": [{"mcp": {"command": ["python", "server.py", "--quiet"]}}]}},
        sources={"x": {"prompt": "first.json"}},
    )
    assert named_files(project, tmp_path) == {
        *("t.py", "helper.py", "mock.txt", "server.py", "deep.py"),
        *("first.json", "second.json", "gone.json", "v.txt"),
    }
