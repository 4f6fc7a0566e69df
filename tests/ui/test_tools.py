import asyncio

import pytest

from tests.agent.tools.boxes import PLAIN_SERVER, http_server, use_http_server, use_stdio_server
from tests.support.window import activate, choose, click, dialog, fill, pick, type_text, until
from workbench.core.errors import InputError
from workbench.ui.tools.conditions import condition_text, read_condition
from workbench.ui.tools.dialog import edit_tools

RICH = {"type": "object", "properties": {"unit": {"enum": ["c", "f"]}}}


@pytest.fixture
def editing(opened):
    async def open_dialog(app=None, **fields):
        app = app or await opened(**fields)
        app.editing = asyncio.ensure_future(edit_tools(app.window, app.window.context, app.page.document))
        return app, await dialog("Tools")

    return open_dialog


async def accept(app, tools):
    click(tools, "OK")
    assert not tools.isVisible(), tools.problem.text()
    await app.editing
    await app.back()


async def test_a_first_tool_turns_the_loop_on_in_one_edit(editing):
    app, tools = await editing()
    click(tools, "Mock")
    type_text("double")
    fill(tools.form.mock, "{{ a * 2 }}")
    click(tools.form, "Add a parameter")
    type_text("a")
    pick(tools.form.parameters.rows.lines[0].type, "Number")
    await choose(tools.add, "Table")
    type_text("order")
    click(tools.form, "Add a row")
    type_text('{"id": "A1"}')
    fill(tools.form.table.lines[0].result, "shipped")
    await choose(tools.add, "Terminal")
    fill(tools.form.timeout, "5")
    await until(lambda: '"command"' in tools.derived.text())
    await accept(app, tools)
    parameters = {"type": "object", "properties": {"a": {"type": "number"}}, "required": ["a"]}
    assert app.saved_form["tools"] == [
        {"name": "double", "parameters": parameters, "mock": "{{ a * 2 }}"},
        {"name": "order", "table": [{"when": {"id": "A1"}, "result": "shipped"}]},
        {"builtin": "terminal", "timeout": 5},
    ]
    assert app.saved_form["agent"] == {}
    app.page.document.undo_stack.undo()
    assert not app.saved_form.keys() & {"tools", "agent"}


async def test_what_is_not_touched_stays_as_it_was(editing):
    rows = [{"when": {"id": 1}, "result": {"ok": True}, "note": "mine"}, {"result": "7"}]
    given = [
        {"name": "a", "parameters": RICH, "table": rows, "later": 1},
        {"mcp": {"command": ["run", "it's", "a b"], "later": 2}},
    ]
    app, tools = await editing(tools=given, agent={"max_steps": 3, "later": 3})
    click(tools.form.parameters, "Rows")
    assert "this schema says more" in tools.problem.text() and tools.form.parameters.json.isVisible()
    for kind in ("Calculator", "Table"):
        pick(tools.form.kind, kind)
    await accept(app, tools)
    assert not app.page.document.is_edited
    app, tools = await editing(app)
    fill(tools.form.table.lines[0].when, '{"id": 2}')
    tools.list.setCurrentRow(1)
    fill(tools.form.name, "b")
    await accept(app, tools)
    rows[0]["when"], given[1]["name"] = {"id": 2}, "b"
    assert (app.saved_form["tools"], app.saved_form["agent"]) == (given, {"max_steps": 3, "later": 3})


async def test_ok_leads_to_what_is_wrong(editing):
    app, tools = await editing(tools=[{"name": "a", "mock": "", "parameters": RICH}, {"name": "b", "ask": True}])
    form = tools.form
    for field, wrong, right, message in [
        (form.parameters.json, "{", "", "Parameters: Not valid JSON"),
        (form.parameters.json, '{"required": 1}', "", "no JSON Schema"),
        (form.timeout, "0", "", "Time-out: 0 is not allowed"),
        (form.name, "a b", "a", "up to 64 letters"),
    ]:
        fill(field, wrong)
        tools.list.setCurrentRow(1)
        click(tools, "OK")
        assert message in tools.problem.text() and (tools.list.currentRow(), field.text()) == (0, wrong)
        fill(field, right)
    fill(form.name, "b")
    click(tools, "OK")
    assert "Two tools are called “b”" in tools.problem.text()
    click(tools, "Cancel")
    await app.editing
    assert not app.page.document.is_edited


async def test_react_keeps_only_the_wording_that_differs(editing):
    app, tools = await editing(tools=[{"builtin": "calculator"}])
    click(tools, "The loop")
    pick(tools.loop.protocol, "ReAct in plain text")
    fill(tools.loop.words["action"], "Do:")
    pick(tools.loop.language, "中文")
    assert [tools.loop.words[name].text() for name in ("thought", "action")] == ["思考：", "Do:"]
    fill(tools.loop.steps, "0")
    click(tools.pages, "Tools")
    click(tools, "OK")
    assert "from 1 to 200" in tools.problem.text() and tools.loop.isVisible()
    fill(tools.loop.steps, "4")
    await accept(app, tools)
    wording = {"language": "zh", "action": "Do:"}
    assert app.saved_form["agent"] == {"protocol": "react", "max_steps": 4, "wording": wording}


async def test_a_function_is_shown_unrun_and_a_server_is_listed_after_consent(editing, tmp_path):
    (tmp_path / "t.py").write_text("open('ran', 'w')\ndef add(a: int):\n    'Adds up.'")
    (tmp_path / "s.py").write_text("open('ran', 'w')\n" + PLAIN_SERVER)
    app, tools = await editing()
    await choose(tools.add, "Python function")
    type_text("t.py:ad")
    await until(lambda: "Did you mean “add”?" in tools.problem.text())
    type_text("d")
    await until(lambda: "Adds up." in tools.derived.text() and '"integer"' in tools.derived.text())
    await choose(tools.add, "MCP server")
    type_text("python s.py 'look up'")
    for answer in ("Do not run it", "Allow"):
        click(tools, "List its tools")
        consent = await dialog("Allow this code")
        assert not (tmp_path / "ran").exists()
        click(consent, answer)
        await until(lambda: tools.showing.is_idle)
        await activate(tools)
    assert tools.derived.isVisible() and "look_up()" in tools.derived.text() and (tmp_path / "ran").exists()
    await accept(app, tools)
    assert app.saved_form["tools"] == [{"python": "t.py:add"}, {"mcp": {"command": ["python", "s.py", "look up"]}}]


async def test_mcp_over_stdio_works_on_qt_s_loop(services, tmp_path, monkeypatch):
    await use_stdio_server(services, tmp_path, monkeypatch)


async def test_mcp_over_http_works_on_qt_s_loop(services, tmp_path, monkeypatch):
    with http_server() as url:
        await use_http_server(services, tmp_path, monkeypatch, url)


@pytest.mark.parametrize(
    ("typed", "when"),
    [
        ("id = 7, n = 7", {"id": "7", "n": 7}),
        ("id = Paris, France", {"id": "Paris, France"}),
        ('{"id": 7}', {"id": 7}),
        ('{"id": "a, n = 1"}', {"id": "a, n = 1"}),
        ('{"id": " a"}', {"id": " a"}),
        ("", {}),
    ],
)
def test_a_row_names_its_arguments_plainly_where_that_is_exact(typed, when):
    properties = {"id": {"type": "string"}, "n": {"type": "number"}}
    assert (read_condition(typed, properties), condition_text(when, properties)) == (when, typed)
    with pytest.raises(InputError, match="Name each argument"):
        read_condition("A1", properties)
