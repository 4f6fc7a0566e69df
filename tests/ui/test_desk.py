import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit

from tests.support.projects import write_project
from tests.support.rounds import WITH_ADD, calls, code, sent
from tests.support.server import fails, says
from tests.support.systems import needs_posix_shell
from tests.support.window import choose, click, dialog, fill, pick, pick_file, press, type_text, until, words_in
from workbench.core.answer import Answer
from workbench.project.desk import Desk, Round
from workbench.project.files import load_project
from workbench.ui.desk import writing
from workbench.ui.projects.desk_merge import merged_desk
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


@needs_posix_shell
@pytest.mark.parametrize(("choice", "text"), [("Run it", "x = 7"), ("Refuse", "x = 1")])
async def test_the_terminal_needs_consent_and_approval_and_works_on_a_copy(desk, server, tmp_path, choice, text):
    server.script = [calls(("terminal", {"command": "echo x = 7 | tee a.py"})), says("Done.")]
    app = await desk(file := tmp_path / "a.py", tools=[{"builtin": "terminal"}], agent={})
    type_text("Go")
    press("Ctrl+Return")
    consent = await dialog("Allow this code")
    assert not consent.findChild(QPlainTextEdit).isVisible()
    click(consent, "Allow")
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
    click(cards(app)[1].save)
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
    assert app.column.body.text.text() == "Tool call: ask_me({})\n→ blue\n\nBlue it is."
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
    assert "‹← b.json›" in await app.preview() and server.requests == []
    assert (await app.run(), sent(server)) == ("Done.", [("user", "Title: the gist")])


async def test_undo_in_the_purpose_takes_back_typing_and_leaves_the_prompt(desk):
    app = await desk()
    await choose(app.window.header.memory, "A window of the latest rounds")
    fill(field := app.page.desk.composer.field, "a long thought")
    press("Ctrl+A", "Backspace", "Ctrl+Z")
    assert (field.text(), app.saved_form["memory"]) == ("a long thought", {"kind": "window"})
    press("Ctrl+Return")
    await idle(app)
    assert field.text() == ""
    press("Ctrl+Z")
    assert field.text() == "a long thought"


async def test_closing_asks_about_a_round_under_way_and_saves_it(desk, server, path):
    server.script = [says("Half", server.gate())]
    app = await desk()
    type_text("one")
    press("Ctrl+Return")
    await until(lambda: cards(app) and "Half" in cards(app)[0].text.text())
    page = app.page
    type_text("two")
    press("Ctrl+Return")
    assert "busy" in page.desk.notice.text()
    press("Ctrl+A", "Backspace", "Ctrl+W")
    click(await dialog("Save “"), "Save")
    await until(lambda: page not in app.window.workspace.pages)
    assert [each.answer.text for each in load_project(path).project.session.desk.rounds] == ["Half"]


@pytest.mark.parametrize("lost", ["has not been sent", "rounds are not saved", "has new rounds"])
async def test_closing_names_what_the_desk_would_lose(desk, lost):
    app = await desk(save_session=lost != "rounds are not saved")
    if lost == "has new rounds":  # in a project that has no file yet
        app.window.workspace.new(app.page.document.stored)
        press("Ctrl+Shift+K")
    type_text("one") if lost == "has not been sent" else await send(app, "one")
    press("Ctrl+W")
    question = await dialog("Save “")
    assert lost in words_in(question)
    click(question, "Cancel")


async def test_a_reload_keeps_a_desk_that_was_started_since_saving(desk, path, tmp_path):
    app = await desk()
    await send(app, "one")
    press("Ctrl+S")
    await until(lambda: not app.page.document.is_modified)
    (file := tmp_path / "a.py").write_text("x = 1")
    app.page.desk.commands.open([file])
    click(await dialog("Clear the desk"), "Clear it")
    await app.back()
    await idle(app)
    path.write_text(path.read_text("utf-8").replace("Work.", "Rest."), "utf-8")
    app.page.storage.check_file()
    assert (app.texts("system"), app.page.desk.work.desk.original) == (["Rest."], {"a.py": "x = 1"})
    assert app.page.document.is_modified


@pytest.mark.parametrize(
    ("base", "own", "disk", "merged", "head"),
    [("a", "ab", "ac", "abc", "b"), ("a", "a", "ac", "ac", "c"), ("a", "", "ac", "", None), ("a", "a", "", "a", "a")],
)
def test_rounds_from_the_disk_join_those_made_here(base, own, disk, merged, head):
    def desk_of(ids):
        answer = Answer(id="x", model="test/tiny", finish="stop")
        rounds = tuple(Round(id=each, parent=None if each == "a" else "a", purpose="", answer=answer) for each in ids)
        return Desk(rounds=rounds, head=ids[-1:] or None)

    result = merged_desk(desk_of(base), desk_of(own), desk_of(disk))
    assert ("".join(each.id for each in result.rounds), result.head) == (merged, head)


async def test_a_text_is_not_cleared_unasked_nor_typed_in_vain(desk):
    app = await desk()
    await choose(app.window.header.new_desk, "Start from a text…")
    await answer_dialog(app, "Start from a text", "My poem")
    await choose(app.window.header.new_desk, "Start from a text…")
    click(await dialog("Clear the desk of its text?"), "Cancel")
    await app.back()
    await idle(app)
    assert current(app) == "My poem"


async def test_an_edited_purpose_that_cannot_be_sent_is_kept(desk):
    app = await desk()
    await send(app, "one")
    app.page.desk.work.change(model="nowhere/x")
    await choose(cards(app)[0].more, "Edit the purpose…")
    await answer_dialog(app, "Edit the purpose", "a better thought")
    assert app.page.desk.composer.field.text() == "a better thought"


async def test_a_stop_during_a_write_does_not_forget_it(desk, server, tmp_path, monkeypatch):
    server.script = [code("x = 2")]
    app = await desk(tmp_path / "a.py")
    await send(app, "one")
    write, begun, gate = writing.write_files, threading.Event(), server.gate()
    monkeypatch.setattr(writing, "write_files", lambda *given: (begun.set(), gate.wait(), write(*given))[-1])
    before = app.page.desk.work.desk.origins
    click(app.page.desk.files.write)
    click(await dialog("Write 1 file?"), "Write")
    await app.back()
    await until(begun.is_set)
    press("Escape")
    await idle(app)
    gate.set()
    await until(lambda: app.page.desk.work.desk.origins != before)


async def test_a_failed_round_offers_its_fix(desk, server):
    server.script = [fails(401, "Bad key"), says("Fine.")]
    app = await desk()
    await send(app, "one")
    assert [link.text() for link in cards(app)[0].notes.links] == ["Change key…", "Run again"]
    click(cards(app)[0].notes, "Run again")
    await idle(app)
    assert cards(app)[0].text.text() == "Fine."


async def test_rounds_are_chosen_by_their_title_and_by_keys(desk):
    app = await desk()
    for purpose in ("one", "two", "three"):
        await send(app, purpose)
    view = app.page.desk
    press(*["Shift+Tab"] * 4, "Up", "Tab", "Tab", "Space")
    assert (len(cards(app)), view.composer.field.hasFocus()) == (2, True)
    QTest.mouseClick(cards(app)[0].purpose, Qt.LeftButton)
    assert view.work.chosen.purpose == "one"


async def test_the_end_of_a_long_answer_is_not_hidden_in_its_card(desk, server):
    server.script = [says("line\n" * 100 + "End.")]
    app = await desk()
    await send(app, "one")
    await until(lambda: cards(app)[0].text.height() > 100 * cards(app)[0].text.fontMetrics().height())


async def test_a_first_round_as_a_case_expects_its_own_answer(desk):
    app = await desk(variables={"input": "sample", "expected": "the sample's"})
    await send(app, "one")
    click(cards(app)[0].save)
    await dialog("Save as test case")
    press("Ctrl+Return")
    await app.back()
    assert app.saved_form["cases"] == [{"input": "one", "expected": "Hello."}]


async def test_the_keyboard_returns_to_the_purpose_after_a_command(desk, tmp_path):
    app = await desk(tmp_path / "a.py")
    app.page.desk.files.write.setFocus()
    press("Space")
    await idle(app)
    assert app.page.desk.composer.field.hasFocus()


async def test_a_long_branch_shows_its_earlier_rounds_on_request(desk):
    answer = {"id": "x", "model": "test/tiny", "finish": "stop"}
    rounds = [{"id": str(n), "parent": str(n - 1) if n else None, "purpose": "Go", "answer": answer} for n in range(32)]
    app = await desk(session={"desk": {"rounds": rounds, "head": "31"}})
    assert cards(app)[0].number.text() == "3"
    click(app.page.desk.timeline.earlier)
    assert [card.round.id for card in cards(app)] == [each["id"] for each in rounds]
    assert not app.page.desk.timeline.earlier.isVisible()
