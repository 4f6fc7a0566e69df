from tests.support.rounds import calls
from tests.support.server import says
from tests.support.window import choose, click, dialog, fill, press, type_text, until, words_in

CASES = [
    {"input": "Where is 1002", "expected": "on its way"},
    {"input": "Refund 1001", "expected": "Refunded 1001"},
    {"input": "Refund 1002", "expected": "cannot"},
]


def careless_agent(body):
    """It refunds without looking, unless it is told to look."""
    system, question, *steps = body["messages"]
    results = [each["content"] for each in steps if each["role"] == "tool"]
    order, is_refund = {"id": question["content"][-4:]}, question["content"].startswith("Refund")
    if not results:
        return calls(("refund" if is_refund and "Look" not in system["content"] else "find_order", order))
    if is_refund and results[-1] == "delivered":
        return calls(("refund", order))
    return says("I cannot refund it yet." if is_refund and results[-1] == "on its way" else results[-1])


async def test_two_tools_a_failing_case_and_a_fix_that_breaks_nothing(opened, server):
    server.script = [careless_agent]
    checks = [{"type": "contains", "value": "{{ expected }}"}]
    app = await opened({"system": "You work for a shop."}, variables={"input": ""}, cases=CASES, checks=checks)
    click(app.window.header.tools)
    tools = await dialog("Tools")
    click(tools, "Table")
    type_text("find_order")
    click(tools, "Add a parameter")
    type_text("id")
    for when, result in (("1001", "delivered"), ("", "on its way")):
        click(tools, "Add a row")
        type_text(when)
        fill(tools.form.table.lines[-1].result, result)
    await choose(tools.add, "Mock")
    type_text("refund")
    fill(tools.form.mock, "Refunded {{ id }}.")
    await until(lambda: "depends on “id”" in tools.problem.text())
    click(tools.problem, "Add")
    click(tools, "OK")
    await app.back()
    await until(lambda: app.page.document.project.tools)

    press("Ctrl+Shift+T")
    await app.settled()
    await app.run_cases()
    assert [each["function"]["parameters"]["required"] for each in server.requests[-1].body["tools"]] == [["id"]] * 2
    assert "passes 66.7% of 3 cases" in words_in(app.test.summary)
    details = app.test.details
    app.click_cell(2, app.test.cases.model.columnCount() - 1)
    await until(lambda: details.text.text() == 'Tool call: refund({"id": "1002"})\n→ Refunded 1002.\n\nRefunded 1002.')

    click(details, "Open in Author")
    await until(lambda: app.page.view == "author")
    await app.preview()
    await app.run()
    press("Ctrl+1", "Ctrl+End")
    type_text(" Look an order up before a refund.")
    press("Ctrl+Shift+T")
    await app.settled()
    await app.run_cases()
    assert "fixes 1 case and breaks 0" in words_in(app.test.summary)
    assert app.test.live.summary.columns[0].rate == 1
