import pytest
from PySide6.QtWidgets import QComboBox, QLineEdit

from tests.support.projects import write_project
from tests.support.rounds import WITH_ADD, calls, code, sent
from tests.support.server import says
from tests.support.window import choose, click, dialog, fill, pick, pick_file, press, type_text, until, words_in
from workbench.ui.widgets.text_edit import TextEdit


@pytest.fixture
def desk(opened, tmp_path):
    """Opens the Desk view, on a file if it is given one."""

    async def open_desk(file=None, **fields):
        app = await opened({"system": "Work."}, **fields)
        press("Ctrl+Shift+K")
        if file:
            file.write_bytes(b"x = 1\r\n")
            await choose(app.window.header.new_desk, "Open files…")
            await pick_file("Open files", file)
            await app.back()
            await idle(app)
        return app

    return open_desk


async def idle(app):
    await until(lambda: not app.page.desk.is_busy and app.page.desk.files.tasks.is_idle)


async def send(app, purpose):
    fill(app.page.desk.composer.field, purpose)
    press("Ctrl+Return")
    await idle(app)


async def answer_dialog(app, title, text):
    shown = await dialog(title)
    fill(shown.findChild(TextEdit), text)
    press("Ctrl+Return")
    await app.back()
    await idle(app)


def current(app):
    return app.page.desk.files.sides.new.toPlainText()


def cards(app):
    return app.page.desk.timeline.cards


async def test_a_file_is_edited_forked_and_written(desk, server, tmp_path):
    server.script = [code("x = 2"), code("x = 3"), code("x = 4")]
    app = await desk(file := tmp_path / "a.py")
    await send(app, "one")
    await send(app, "two")
    assert (current(app).strip(), cards(app)[1].outcome.text(), file.read_bytes()) == ("x = 3", "+1 −1", b"x = 1\r\n")
    click(cards(app)[0])
    click(cards(app)[0].fork)
    await send(app, "other")
    assert "x = 2" in sent(server)[1][1] and "two" not in sent(server)[1][1]
    await choose(app.page.desk.timeline.branches, "1  two  (test/tiny)")
    click(app.page.desk.files.write)
    click(await dialog("Write 1 file?"), "Write")
    await app.back()
    await idle(app)
    assert file.read_bytes() == b"x = 3\r\n"


async def test_rounds_reopen_and_a_file_from_elsewhere_must_be_chosen_again(
    desk, server, start, path, tmp_path_factory
):
    server.script = [code("x = 2")]
    app = await desk(file := tmp_path_factory.mktemp("elsewhere") / "a.py")
    await send(app, "one")
    press("Ctrl+S")
    await until(lambda: not app.page.document.is_modified)
    assert str(file.parent) not in path.read_text("utf-8")
    app = await start(path)
    press("Ctrl+Shift+K")
    await idle(app)
    for content, after in ((b"newer", b"newer"), (b"x = 1\r\n", b"x = 2\r\n")):
        file.write_bytes(content)
        click(app.page.desk.files.write)
        await pick_file("Write a.py", file)
        await app.back()
        await idle(app)
        assert file.read_bytes() == after


async def test_the_exact_prompt_of_a_round_outlives_an_edit(desk):
    app = await desk()
    await send(app, "one")
    press("Ctrl+1")
    fill(app.editor("system"), "Changed.")
    press("Ctrl+Shift+K")
    await until(lambda: "Changed." in app.page.desk.files.prompt.text())
    click(cards(app)[0].prompt)
    shown = await dialog("The round's prompt")
    assert "content Work." in shown.text.text() and not shown.notice.isVisible()
    shown.accept()


async def test_a_result_or_an_answer_is_edited_in_a_new_branch(desk, server):
    server.script = [calls(("add", {"a": 1, "b": 2})), says("Three."), says("Nine.")]
    app = await desk(**WITH_ADD)
    await send(app, "1+2")
    assert cards(app)[0].text.text() == 'Tool add({"a": 1, "b": 2})\nResult 3\nAnswer Three.'
    assert "Tool finished" in app.page.desk.records.events.text()
    await choose(cards(app)[0].more, "Edit a tool's result", 'add({"a": 1, "b": 2})')
    await answer_dialog(app, "Edit the result", "9")
    assert (sent(server)[-1], len(server.requests)) == (("tool", "9"), 3)
    await choose(cards(app)[0].more, "Edit the answer…")
    await answer_dialog(app, "Edit the answer", "Ten.")
    await send(app, "Sure?")
    assert sent(server)[-2:] == [("assistant", "Ten."), ("user", "Sure?")]
    assert app.page.desk.timeline.branches.text() == "branch 3 of 3 ▾"


async def test_a_round_runs_again_with_another_model(desk, server):
    app = await desk()
    await send(app, "one")
    await choose(cards(app)[0].more, "Run with another model…")
    picker = await dialog("Choose a model")
    type_text("large\n")
    await until(lambda: not picker.isVisible())
    await app.back()
    await idle(app)
    assert [request.body["model"] for request in server.requests if request.body] == ["tiny", "large"]


async def test_a_stopped_round_keeps_its_text_and_changes_nothing(desk, server, tmp_path):
    server.script = [says("```\nx = 2\n```", server.gate())]
    app = await desk(tmp_path / "a.py")
    type_text("one")
    press("Ctrl+Return")
    await until(lambda: cards(app) and "x = 2" in cards(app)[0].text.text())
    press("Escape")
    await idle(app)
    assert (cards(app)[0].outcome.text(), current(app)) == ("stopped", "x = 1") and "x = 2" in cards(app)[0].text.text()


async def test_a_purpose_that_cannot_be_sent_stays_in_its_field(desk, server):
    app = await desk(models=["nowhere/x"])
    await send(app, "a long thought")
    assert (app.page.desk.composer.field.text(), cards(app)) == ("a long thought", [])
    assert "no connection" in app.page.desk.notice.text()


@pytest.mark.parametrize(("choice", "text"), [("Run it", "x = 7"), ("Refuse", "x = 1")])
async def test_the_terminal_needs_consent_and_approval_and_works_on_a_copy(desk, server, tmp_path, choice, text):
    server.script = [calls(("terminal", {"command": "echo x = 7 | tee a.py"})), says("Done.")]
    app = await desk(file := tmp_path / "a.py", tools=[{"builtin": "terminal"}], agent={})
    type_text("Go")
    press("Ctrl+Return")
    click(await dialog("Allow this code"), "Allow")
    click(await dialog("Run this command?"), choice)
    await app.back()
    await idle(app)
    assert (current(app).strip(), file.read_bytes()) == (text, b"x = 1\r\n")
    assert app.page.desk.records.terminal.text().startswith("$ echo x = 7")


async def test_what_is_remembered_can_be_edited(desk, server):
    server.script = [says("Hello."), says("Ada: likes tea"), says("Hello.")]
    app = await desk(memory={"keep": 0})
    await choose(app.window.header.memory, "Facts for each entity, and the latest rounds")
    await send(app, "one")
    field = app.page.desk.records.remembered
    assert field.text() == "Ada: likes tea"
    fill(field, "Ada: likes coffee")
    await send(app, "two")
    assert sent(server, 2) == [("system", "Work.\n\nWhat is known so far:\nAda: likes coffee"), ("user", "two")]


async def test_a_round_becomes_a_case_that_plays_its_branch(desk, server, tmp_path):
    server.script = [lambda body: code("x = 3" if "1. one" in body["messages"][1]["content"] else "x = 2")]
    app = await desk(tmp_path / "a.py")
    await send(app, "one")
    await send(app, "two")
    await choose(cards(app)[1].more, "Save as test case…")
    click(await dialog("Save as test case"), "Save")
    await app.back()
    case = {"input": "two", "expected": "x = 3", "__turns": ["one"], "__desk": {"a.py": "x = 1\n"}}
    assert app.saved_form["cases"] == [case]
    await app.run_cases()
    click(app.test.advice, "Check that answers equal it")
    await app.settled()
    assert "passes 100.0%" in words_in(app.test.summary)


async def test_author_runs_the_loop_and_asks_the_user_for_a_result(opened, server):
    server.script = [calls(("ask_me", {}), text="Let me ask."), says("Blue it is.")]
    app = await opened(tools=[{"name": "ask_me", "ask": True}], agent={})
    press("Ctrl+Return")
    fill((await dialog("The model asks you")).findChild(TextEdit), "blue")
    press("Ctrl+Return")
    await app.back()
    await until(lambda: app.column.answer)
    await app.preview()
    assert app.column.body.text.text() == "Blue it is.\n\nTool call:\nask_me({}) → blue"
    assert not app.column.changed_mark.isVisible()


async def test_the_editor_marks_the_chosen_examples(opened):
    examples = [{"input": text, "output": "x"} for text in ("rain", "music")]
    app = await opened({"instruction": [{"examples": examples}]}, variables={"input": "music now"})
    press("Ctrl+2")
    app.author.layers.commands.select_examples(app.view("instruction").block.key)
    form = await dialog("Choose examples")
    pick(form.findChildren(QComboBox)[0], "The most similar to the input")
    fill(form.findChildren(QLineEdit)[0], "1\n")
    await app.back()
    await until(lambda: app.saved_form["layers"]["instruction"][0].get("select") == {"count": 1})
    model = app.view("instruction").body.table.examples
    assert "rain" not in await app.preview() and [model.index(row, 0).data() for row in (0, 1)] == ["rain", "● music"]


async def test_a_variable_is_chained_to_another_prompt(opened, server, tmp_path):
    server.script = [says("the gist"), says("Done.")]
    app = await opened({"purpose": "Title: {{ gist }}"})
    await choose(app.author.variables.rows["gist"].menu, "prompt's answer…")
    await pick_file("The prompt whose answer", write_project(tmp_path / "b.json", {"purpose": "Shorten"}))
    await app.back()
    await until(lambda: "sources" in app.saved_form)
    assert "‹the answer of b.json›" in await app.preview() and server.requests == []
    assert (await app.run(), sent(server)) == ("Done.", [("user", "Title: the gist")])
