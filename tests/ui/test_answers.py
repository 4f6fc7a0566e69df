from PySide6.QtWidgets import QApplication

from tests.support.projects import KEY, files_holding
from tests.support.server import RESET, Reply, delta, fails, says
from tests.support.window import choose, click, dialog, fill, press, type_text, until, words_in
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.markdown_view import LONGEST_MARKDOWN

SQL = {"purpose": "Users", "prefix": "SELECT"}


async def test_an_answer_streams_with_its_prefix_marked_and_its_figures(opened, server):
    app = await opened(SQL)
    gate = server.gate()
    server.script = [says(" name", gate, " FROM users;")]
    press("End")
    type_text(" draft 41\n")
    assert server.requests == []
    press("Ctrl+Return")
    text = app.column.body.text
    await until(lambda: text.text() == "SELECT name")
    assert server.requests[0].body["messages"][0]["content"] == "Users draft 41\n"
    assert "streaming" in app.column.figures.text() and app.column.prefix.text() == "prefix: native"
    gate.set()
    await until(lambda: not app.author.answers.is_running)
    prefix, rest = (text.document().find(word).charFormat().background() for word in ("SELECT", "FROM"))
    inks = [each.format.foreground().color().name() for each in text.document().firstBlock().layout().formats()]
    assert (text.text(), prefix != rest, inks.count(colours().keyword)) == ("SELECT name FROM users;", True, 2)
    assert "first token" in app.column.figures.text() and "11 → 7 tokens" in app.column.figures.text()


async def test_stop_keeps_the_partial_text(opened, server):
    app = await opened(SQL)
    server.script = [says(" so far", server.gate())]
    press("Ctrl+Return")
    await until(lambda: app.column.body.text.text())
    press("Esc")
    [answer] = app.page.document.answers(app.column.entry.key)
    assert (answer.text, answer.finish, app.column.body.text.text()) == ("SELECT so far", "cancelled", "SELECT so far")
    assert app.column.figures.text().startswith("stopped") and not app.window.header.stop.isVisible()


async def test_earlier_answers_their_diff_and_the_mark_of_a_changed_prompt(opened, server):
    app = await opened()
    server.script = [says("a red pen"), says("a blue pen")]
    await app.run()
    column = app.column
    type_text("x")
    await until(column.changed_mark.isVisible)
    press("Ctrl+Z")
    await until(column.changed_mark.isHidden)
    type_text("y")
    assert await app.run() == "a blue pen"
    await app.preview()
    click(column.diff)
    document = column.body.text.document()
    assert (document.toPlainText(), document.find("red").charFormat().fontStrikeOut()) == ("a redblue pen", True)
    assert column.changed_mark.isHidden()
    click(column.older)
    assert (column.body.text.text(), column.position.text(), column.changed_mark.isVisible()) == (
        "a red pen",
        "1/2",
        True,
    )
    await choose(column.menu, "Copy the answer")
    assert QApplication.clipboard().text() == "a red pen"


async def test_markdown_is_optional_and_reasoning_has_a_fold(opened, server):
    app = await opened()
    server.script = [says(delta(reasoning_content="Hmm."), "**Yes** <b>raw</b>")]
    assert await app.run() == "**Yes** <b>raw</b>"
    body = app.column.body
    click(body.fold)
    assert (body.reasoning.isVisible(), body.reasoning.text()) == (True, "Hmm.")
    await choose(app.column.menu, "Show all answers as Markdown")
    assert (body.markdown.toPlainText(), body.text.isVisible()) == ("Yes <b>raw</b>", False)


async def test_a_refused_key_is_changed_from_the_column(opened, server, home):
    app = await opened()
    server.script = [fails(401, "<b>No</b>")]
    await app.run()
    assert "test answered 401: <b>No</b>" in words_in(app.column)
    click(app.column, "Change key…")
    connections = await dialog("Connections")
    await until(lambda: connections.form.key.hasFocus() and "no keyring" in connections.keyring_notice.text())
    type_text(f"{KEY}\n")
    await until(lambda: "until you quit" in connections.outcome.text())
    click(connections, "Close")
    await app.back()
    server.script = [says("Thanks")]
    click(app.column, "Run again")
    await until(lambda: app.column.body.text.text() == "Thanks")
    assert (server.requests[-1].headers["authorization"], files_holding(KEY, home)) == (f"Bearer {KEY}", [])


async def test_a_connection_is_added_tested_used_and_removed_in_the_window(
    gnome_keyring, start, server, services, home
):
    app = await start()
    click(app.column.model)
    picker = await dialog("Choose a model")
    await until(lambda: picker.models.list.topLevelItemCount() == 3)
    assert "726 MB download" in picker.models.list.topLevelItem(1).text(1)
    click(picker, "Connections…")
    connections = await dialog("Connections")
    await until(connections.form.name.hasFocus)
    for field, text in (
        (connections.form.name, "work"),
        (connections.form.address, server.url),
        (connections.form.key, KEY),
    ):
        fill(field, text)
    assert connections.form.final_url.text() == f"Requests go to {server.url}/v1/chat/completions"
    click(connections, "Test and list models")
    await until(lambda: connections.models.count() == 2)
    click(connections, "Save")
    await until(lambda: connections.outcome.text() == "Saved in the system keyring.")
    click(connections, "Close")
    await dialog("Choose a model")
    await until(lambda: picker.models.list.topLevelItemCount() == 2)
    fill(picker.models.field, "lar\n")
    await app.back()
    await until(lambda: app.saved_form.get("models") == ["work/large"])
    assert await app.run() == "Hello."
    assert (server.requests[-1].headers["authorization"], app.column.prefix.text()) == (
        f"Bearer {KEY}",
        "emulated",
    )
    assert files_holding(KEY, home) == []

    press("Ctrl+,")
    connections = await dialog("Connections")
    await until(connections.remove.isEnabled)
    click(connections.remove)
    click(await dialog("Remove"), "Remove")
    await until(lambda: "no connection “work”" in app.author.preview.notes.text())
    click(connections, "Close")
    await app.back()
    assert services.connections.vault.read("secrets:work") is None


async def test_each_model_has_a_column_and_a_failing_one_leaves_the_others(opened):
    app = await opened(models=["test/tiny", "nowhere/x"])
    assert await app.run() == "Hello."
    second = list(app.author.answers.columns.values())[1]
    assert "no connection “nowhere”" in words_in(second)
    await choose(app.column.menu, "Remove the column")
    assert app.saved_form["models"] == ["nowhere/x"]
    press("Ctrl+Z")
    assert app.column.body.text.text() == "Hello."


async def test_the_real_small_model_answers_and_better_ones_are_offered(
    opened, server, models_folder, home, monkeypatch
):
    (home / "cache").mkdir()
    (home / "cache" / "models").symlink_to(models_folder)
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    layers = {"purpose": "What is the capital of France?", "prefix": "The capital of France is"}
    app = await opened(layers, models=["local/smollm2-135m"], params={"temperature": 0, "max_tokens": 8, "stop": "."})
    assert (app.column.demo.text(), server.requests) == ("This is a small demo model. DEEPSEEK_API_KEY is set.", [])
    assert await app.run() == "The capital of France is Paris"
    await until(lambda: "Ollama is running. DEEPSEEK_API_KEY is set." in app.column.demo.text())
    click(app.column, "Use Ollama…")
    picker = await dialog("Choose a model")
    await until(picker.models.chosen)
    press("Return")
    await app.back()
    await until(lambda: app.saved_form["models"] == ["ollama/tiny"])
    assert not app.column.demo.isVisible()


async def test_only_an_answer_that_began_is_said_to_have_broken_off_and_only_once(opened, server):
    app = await opened()
    server.script = [Reply([b"<html><title>Sign in</title></html>"], headers={"Content-Type": "text/html"})]
    await app.run()
    assert "No answer came" in words_in(app.column) and "Sign in" in words_in(app.column)
    server.script = [Reply([delta("Half"), gate := server.gate(), RESET])]
    press("Ctrl+Return")
    await until(lambda: app.column.body.text.text() == "Half")
    gate.set()
    await until(lambda: not app.author.answers.is_running)
    assert words_in(app.column).count("The answer broke off") == 1


async def test_an_answer_that_is_too_long_for_markdown_says_so(opened, server):
    app = await opened()
    server.script = [says("*" * (LONGEST_MARKDOWN + 1))]
    await app.run()
    assert "Markdown" not in words_in(app.column)
    await choose(app.column.menu, "Show all answers as Markdown")
    assert "too long to show as Markdown" in words_in(app.column) and app.column.body.text.isVisible()
