import pytest

from tests.support.projects import project_of
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"type": "contians", "value": "a"}, "not a type of check.*contains"),
        ({"type": "contains"}, "needs “value”"),
        ({"type": "contains", "value": ""}, "cannot be empty"),
        ({"type": "contains", "value": ["a"]}, "must be a text"),
        ({"type": "is-json", "value": "a"}, "does not use “value”"),
        ({"type": "not-is-json", "not": True}, "already sets “not”"),
        ({"type": "is-json", "extract": "xml"}, "“extract” must be"),
        ({"type": "length", "min": 3, "max": 2}, "no answer could pass"),
        ({"type": "similar", "value": "a", "threshold": 80}, "between 0 and 1"),
        ({"type": "rubric", "value": "a", "model": "gpt"}, "CONNECTION/MODEL"),
        ({"type": "not-pairwise", "value": "a"}, "cannot be negated"),
        ({"type": "python", "value": "checks.py"}, "FILE:FUNCTION"),
        ({"type": "python", "value": "gone.py:f"}, "gone.py"),
        ({"type": "equals", "value": "{{ blnk }}", "name": "Mine"}, "Check “Mine”: .*blnk.*blank"),
        ({"type": "contains", "value": "{{ blank }}"}, "would prove nothing"),
        ({"type": "contains-all", "value": "{{ blank }}"}, "would prove nothing"),
        ({"type": "not-equals", "value": "{{ blank }}"}, "would prove nothing"),
        ({"type": "number", "value": "ten"}, "“ten” is not a number"),
        ({"type": "regex", "value": "(a"}, r"not usable: missing \)"),
        ({"type": "regex", "value": "(a{1000}){300}"}, "not usable: it needs too much memory"),
        ({"type": "is-json", "extract": {"regex": "["}}, "not usable"),
        ({"type": "tool-called", "value": "f", "arguments": "[1]"}, "must be a JSON object"),
        ({"type": "json-path", "path": "$.a["}, r"The path is not usable: [^\n]+$"),
        ({"type": "json-schema", "value": "{"}, "schema is not usable: Not valid JSON"),
        ({"type": "json-schema", "value": "[]"}, "must be a JSON object"),
        ({"type": "json-schema", "value": {"type": "text"}}, r"\$.type: “text”"),
        ({"type": "json-schema", "value": {"pattern": "("}}, r"\$.pattern"),
        ({"type": "json-schema", "value": {"items": {"$ref": "#/$defs/x"}}}, "not in the schema itself"),
        ({"type": "json-schema", "file": "../schema.json"}, "outside the project's folder"),
        ({"type": "sql", "value": "SELECT 1", "setup": "a", "file": "b"}, "not both"),
    ],
)
def test_a_bad_setting_is_refused_before_there_is_an_answer(bind, check, message):
    with pytest.raises(InputError, match=message):
        bind(check, blank="")


@pytest.mark.parametrize("cell", [["a", "b"], "a, b", "a\nb", '["a", "b"]', "['a', 'b']"])
async def test_a_list_comes_from_a_cell_in_any_usual_form(mark, cell):
    made = await mark({"type": "contains-all", "value": "{{ words }}"}, "a", words=cell)
    assert made.reason == "does not contain “b”"


async def test_a_value_is_rendered_once_and_a_static_one_never(mark):
    assert (await mark({"type": "equals", "value": "<{{ a }}>"}, "<{{ b }}>", a="{{ b }}", b=1)).status == "passed"
    assert (await mark({"type": "equals", "value": "{{ a }}", "engine": "static"}, "{{ a }}", a=1)).status == "passed"


async def test_a_changed_file_is_read_again(mark, tmp_path):
    for schema, status in (('{"type": "array"}', "passed"), ('{"type": "object"}', "failed")):
        (tmp_path / "schema.json").write_text(schema)
        assert (await mark({"type": "json-schema", "file": "schema.json"}, "[]")).status == status


def test_the_variables_that_checks_read(checker):
    checks = [
        {"type": "tool-called", "value": "{{ tool }}", "arguments": {"to": ["{{ city | upper }}"]}},
        {"type": "json-schema", "value": {"description": "{{ literal }}"}},
        {"type": "equals", "value": "{{ literal }}", "engine": "static"},
    ]
    assert checker.variables(project_of(checks=checks).checks) == {"tool", "city"}
