"""The promises of docs/promises.md that need the window, and that no test of a single feature holds."""

import json
import threading
from types import SimpleNamespace

import keyring.core
import pytest
from keyring.backends import fail
from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QImage, QInputMethodEvent, QMouseEvent, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLabel, QToolTip, QWidget

from tests.promises.stranger import strangers_project
from tests.support.evaluations import EQUALS
from tests.support.projects import KEY, files_holding, write_project
from tests.support.rounds import sent
from tests.support.server import Reply, delta, fails, says
from tests.support.window import choose, click, dialog, fill, pick, press, type_text, until, words_in
from workbench.connections.store import ConnectionStore
from workbench.ui.widgets import markdown_view

AUTHOR, DESK, TEST, HISTORY = (f"Ctrl+Shift+{letter}" for letter in "EKTH")


async def test_looking_at_a_project_in_every_view_sends_reads_and_runs_nothing(
    start, connect, server, tmp_path, monkeypatch
):
    connect(key=KEY)
    keys_read = []
    monkeypatch.setattr(ConnectionStore, "access", lambda _, connection, **__: keys_read.append(connection))
    path, mark = strangers_project(tmp_path, server)
    app = await start(path)
    press("Alt+3")
    assert "Shelve kale." in await app.preview()
    press(DESK)
    await until(lambda: app.page.desk.composer.size_text.text())
    press(TEST)
    await app.settled()
    assert len(app.rows) == 2
    press(HISTORY, AUTHOR)
    await app.preview()
    assert (server.requests, keys_read, mark.exists()) == ([], [], False)


async def test_local_servers_are_not_looked_for_on_opening(start, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    looked_up, get = [], ConnectionStore.get  # a request might come too late to be seen
    monkeypatch.setattr(ConnectionStore, "get", lambda store, name: looked_up.append(name) or get(store, name))
    app = await start()
    assert "small demo model" in words_in(app.window)
    press(TEST)
    await app.settled()
    assert (set(looked_up), server.requests) == ({"local"}, [])


async def test_typing_is_run_and_outlives_every_switch(opened, server, home):
    app = await opened({"purpose": "Count "}, cases=[{"input": "jars"}], models=["test/tiny", "test/large"])
    page = app.page
    press("End")
    type_text("lid 73")
    await app.run()
    assert sent(server) == [("user", "Count lid 73")]
    press(TEST)
    await app.settled()
    app.click_cell(0, 1)
    press(DESK, HISTORY, AUTHOR, "Ctrl+N", "Ctrl+PgUp")
    assert (app.page, app.texts("purpose")) == (page, ["Count lid 73"])
    await until(lambda: files_holding("Count lid 73", home / "drafts"))
    app.editor("purpose").setFocus()
    press("Ctrl+Z")
    assert app.texts("purpose") == ["Count "]


async def test_a_renamed_file_is_noticed_and_neither_version_is_lost(opened, path):
    app = await opened()
    type_text("Oh ")
    moved = path.rename(path.with_name("moved.json"))
    await until(lambda: "deleted or renamed" in app.page.conflict_notice.text(), 10)
    assert await app.window.files.save(app.page)
    assert ("Oh Hi" in path.read_text(), json.loads(moved.read_bytes())["layers"]) == (True, {"purpose": "Hi"})


async def test_a_pull_does_not_replace_what_was_typed(opened, path):
    app = await opened()
    type_text("Oh ")
    write_project(path, {"purpose": "Pulled"}, models=["test/tiny"])
    await until(lambda: app.page.conflict_notice.isVisible() or app.texts("purpose") != ["Oh Hi"])
    assert (app.texts("purpose"), "Pulled" in path.read_text()) == (["Oh Hi"], True)


async def test_a_draft_does_not_hide_what_was_pulled_since(opened, start, path):
    app = await opened()
    type_text("Oh ")
    await app.window.shut_down(keep_drafts=True)
    write_project(path, {"purpose": "Pulled"}, models=["test/tiny"])
    again = await start(path)
    assert (again.texts("purpose"), "changed on disk" in words_in(again.page)) == (["Oh Hi"], True)


def compose_with_an_input_method(editor, *keys):
    """Some input methods let the keys that they use through, before they commit."""
    QApplication.sendEvent(editor, QInputMethodEvent("ほん", []))
    press(*keys)
    commit = QInputMethodEvent()
    commit.setCommitString("本")
    QApplication.sendEvent(editor, commit)


async def test_confirming_a_candidate_sends_nothing(opened, server):
    app = await opened()
    press(DESK)
    field = app.page.desk.composer.field
    fill(field, "Read ")
    compose_with_an_input_method(field, "Ctrl+Return")
    await until(lambda: app.page.desk.composer.tasks.is_idle and not app.page.desk.is_busy)
    assert (field.text(), server.requests) == ("Read 本", [])


async def test_confirming_a_candidate_with_enter_stays_in_the_cell(bench):
    app = await bench()
    app.click_cell(0, 1)
    press("F2")
    editor = QApplication.focusWidget()
    press("End")
    compose_with_an_input_method(editor, "Return")
    assert (QApplication.focusWidget(), editor.text().count("本")) == (editor, 1)


@pytest.mark.parametrize("ending", ["stopped", "broken"])
async def test_an_unfinished_answer_gets_no_marks(opened, server, ending):
    app = await opened(checks=[{"type": "contains", "value": "tea"}])
    server.script = [
        says("Green tea"),
        says("Black tea", server.gate()) if ending == "stopped" else Reply([delta("Black tea")]),
    ]
    await app.run()
    await until(app.column.checks.isVisible)
    press("Ctrl+Return")
    await until(lambda: app.column.body.text.text() == "Black tea")
    press("Esc")
    await until(lambda: not app.author.answers.is_running)
    await app.preview()
    await until(lambda: app.column.checks.tasks.is_idle)
    assert (app.column.answer.text, app.column.checks.isVisible()) == ("Black tea", False)


def shown_as_html(window):
    """Every text that Qt might take for HTML."""
    for widget in window.findChildren(QWidget):
        yield widget.toolTip()
        if isinstance(widget, QLabel) and widget.textFormat() != Qt.PlainText:
            yield widget.text()
        if isinstance(widget, QAbstractItemView) and widget.isVisible() and (model := widget.model()):
            root = widget.rootIndex()
            cells = (model.index(r, c, root) for r in range(model.rowCount(root)) for c in range(9))
            yield from (cell.data(Qt.ToolTipRole) or "" for cell in cells)


async def test_no_label_or_tooltip_takes_an_answer_for_html(opened, server, tmp_path):
    picture = "<img src='a.png'>"
    server.script = [says(picture), fails(400, picture), says(picture)]
    cases = [{"input": picture, "expected": "-"}]
    app = await opened({"purpose": "{{ input }}"}, name=picture, variables=cases[0], cases=cases, checks=EQUALS)
    await app.run()
    await app.run()
    assert picture in words_in(app.column)
    texts = [*shown_as_html(app.window)]
    press(TEST)
    await app.settled()
    await app.run_cases()
    app.click_cell(0, 3)
    texts += shown_as_html(app.window)
    press(HISTORY)
    await until(lambda: any("a.png" in text for text in shown_as_html(app.page.history)))
    texts += shown_as_html(app.window)
    assert [text for text in texts if "<img" in text] == []


def test_markdown_is_given_no_file_even_if_it_asks(qapp, tmp_path):
    QImage(40, 40, QImage.Format_RGB32).save(str(tmp_path / "private.png"))
    found = markdown_view.MarkdownView().loadResource(
        QTextDocument.ImageResource, QUrl.fromLocalFile(tmp_path / "private.png")
    )
    assert isinstance(found, QImage) and found.width() == 1


async def test_a_link_shows_its_address_and_opens_on_a_click_if_it_is_for_the_web(opened, server, monkeypatch):
    visited = []
    monkeypatch.setattr(markdown_view, "QDesktopServices", SimpleNamespace(openUrl=visited.append))
    addresses = [f"{scheme}://127.0.0.1:{server.server_port}/menu" for scheme in ("http", "https", "ssh", "smb")]
    server.script = [says("\n\n".join(f"[The menu of day{n} here]({each})" for n, each in enumerate(addresses)))]
    app = await opened()
    await app.run()
    await choose(app.column.menu, "Show all answers as Markdown")
    view = app.column.body.markdown
    places = [view.cursorRect(view.document().find(f"day{n}")).center() for n in range(len(addresses))]
    for place, address in zip(places, addresses, strict=True):
        over = QMouseEvent(QEvent.MouseMove, place, place, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
        QApplication.sendEvent(view.viewport(), over)
        assert address in QToolTip.text()
    QToolTip.hideText()
    assert visited == []
    for place in places:
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=place)
    assert [each.toString() for each in visited] == addresses[:2]


async def connections(app):
    press("Ctrl+,")
    shown = await dialog("Connections")
    await until(shown.form.isEnabled)
    return shown


async def test_without_a_keyring_a_typed_key_works_and_is_in_no_file(start, server, path, home):
    app = await start(write_project(path, {"purpose": "Hi"}, models=["shop/tiny"]))
    shown = await connections(app)
    await until(lambda: "no keyring" in shown.keyring_notice.text(), 10)
    assert "last until you quit" in shown.keyring_notice.text() and "variables" in shown.keyring_notice.text()
    for field, text in ((shown.form.name, "shop"), (shown.form.address, server.url), (shown.form.key, KEY)):
        fill(field, text)
    click(shown, "Save")
    await until(lambda: "Saved" in shown.outcome.text())
    assert "last until you quit" in shown.outcome.text()
    click(shown, "Close")
    await app.back()
    server.script = [fails(401, f"Who is {KEY}?"), says(f"Hello, {KEY}.")]
    await until(lambda: all(state.call for state in app.author.live.snapshot.columns.values()))
    await app.run()
    assert (await app.run(), server.requests[0].headers["authorization"]) == ("Hello, ••••••••.", f"Bearer {KEY}")
    await until(lambda: files_holding("Hello, ••••", home / "drafts"))
    assert files_holding(KEY, home) == []
    assert await app.window.files.save(app.page)
    assert "Hello, ••••" in path.read_text("utf-8") and KEY not in path.read_text("utf-8")


async def test_a_keyring_that_hangs_does_not_freeze_the_window(opened, monkeypatch):
    asked, answered, states = threading.Event(), threading.Event(), []

    class Hanging(fail.Keyring):
        def get_password(self, *_):
            asked.set()
            answered.wait()

    app = await opened()
    monkeypatch.setattr(keyring.core, "load_env", Hanging)
    try:
        shown = await connections(app)
        await until(asked.is_set)
        fill(shown.form.key, KEY)
        states.append((shown.form.key.text(), shown.keyring_notice.text()))
    finally:
        answered.set()
    assert states == [(KEY, "")]  # typed before the wait for the keyring was given up
    click(shown, "Close")
    click(await dialog("Save this connection"), "Don't save")
    await app.back()


async def test_the_dialog_shows_where_requests_go_and_by_which_route(opened, server, other_server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", other_server.url)
    app = await opened()
    shown = await connections(app)
    form = shown.form
    fill(form.address, f"{server.url}/relay/v3")
    assert form.final_url.text() == f"Requests go to {server.url}/relay/v3/chat/completions"
    click(form.as_typed)
    assert form.final_url.text() == f"Requests go to {server.url}/relay/v3"
    click(form.more)
    assert form.route.isVisible() and "direct, as the server is on this machine" in form.route.text()
    pick(form.proxy, "This one:")
    fill(form.proxy_address, other_server.url)
    assert f"through {other_server.url}" in form.route.text()
    click(shown, "Close")
    click(await dialog("Save this connection"), "Don't save")
    await app.back()
