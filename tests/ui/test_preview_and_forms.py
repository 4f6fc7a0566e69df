import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.projects import KEY
from tests.support.window import choose, click, fill, pick_file, press, type_text, until, words_in
from workbench.ui.author.preview.pieces import request_pieces

LAYERS = {
    "system": "🙂 You write\nplain {{ dialect }} only.",
    "instruction": [{"examples": [{"input": "q", "output": "a"}, {"input": "q2", "output": "second"}]}],
    "purpose": "Go",
    "prefix": "SELECT",
}


def click_on(app, text):
    view = app.author.preview.text
    cursor = view.document().find(text)
    cursor.setPosition(cursor.selectionStart())
    QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=view.cursorRect(cursor).center() + QPoint(1, 0))


async def test_the_three_views_show_what_is_sent_with_the_key_masked(opened, server, connect):
    app = await opened(LAYERS, variables={"dialect": "SQLite"})
    connect("vllm", key=KEY)
    app.window.context.connections_changed.emit()
    assert await app.preview() == "🙂 You write\nplain SQLite only.\n\nq\n\na\n\nq2\n\nsecond\n\nGo\n\nSELECT"
    assert list(app.author.preview.token_bar.tokens) == ["system", "instruction", "purpose", "prefix"]
    click(app.author.preview.views, "Plain text")
    assert (await app.preview()).endswith("Input: q2\n\nOutput: second\n\nGo\n\nSELECT")
    click(app.author.preview.views, "Request")
    await app.run()
    head, body = (await app.preview()).split("\n\n", 1)
    assert (
        head == f"POST {server.url}/v1/chat/completions\nContent-Type: application/json\nAuthorization: Bearer ••••••••"
    )
    assert json.loads(body) == server.requests[0].body
    await choose(app.author.preview.copy, "Copy as curl")
    assert QApplication.clipboard().text().startswith("curl ") and KEY not in QApplication.clipboard().text()


@pytest.mark.parametrize("view", ["Messages", "Plain text", "Request"])
async def test_a_value_is_marked_and_a_click_goes_to_its_source(opened, view):
    app = await opened(LAYERS, variables={"dialect": "SQLite"})
    click(app.author.preview.views, view)
    marked = app.author.preview.text.document().find("SQLite").charFormat().background()
    assert marked != app.author.preview.text.document().find("plain").charFormat().background()
    click_on(app, "SQLite")
    assert (QApplication.focusWidget(), app.editor("system").selected_text()) == (app.editor("system"), "dialect")


async def test_a_click_goes_to_the_character_or_the_cell(opened):
    app = await opened(LAYERS, variables={"dialect": "SQLite"})
    click_on(app, "second")
    index = app.view("instruction").body.table.currentIndex()
    assert (index.row(), index.column()) == (1, 1)
    click_on(app, "only")
    type_text("X")
    assert app.texts("system") == ["🙂 You write\nplain {{ dialect }} Xonly."]


async def test_the_preview_is_never_blank_while_a_template_is_typed(opened):
    app = await opened({"purpose": "Start "}, variables={"a": "A"})
    press("End")
    for character in "{% if a %}{{ a | lower }}{% endif %}":
        type_text(character)
        assert (await app.preview()).startswith("Start ")
    assert await app.preview() == "Start a"


async def test_typing_goes_on_beside_a_runaway_template(opened):
    app = await opened({"system": "", "purpose": "P"})
    press("Ctrl+1")
    QApplication.clipboard().setText("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}")
    press("Ctrl+V", "Ctrl+4")
    old = app.author.live.snapshot
    type_text("typed ")
    assert (app.texts("purpose"), app.author.live.snapshot) == (["typed P"], old)
    assert (await app.preview()).endswith("typed P")
    assert app.view("system").notice.text() == "The template was stopped: it ran for more than 3 seconds."


async def test_a_large_value_is_folded_until_it_is_clicked(opened):
    value = "".join(f"line {number}\n" for number in range(5000))
    app = await opened({"purpose": "{{ v }}"}, variables={"v": value})
    view = app.author.preview.text
    assert (await app.preview(), "line 2500" in view.toPlainText()) == (value, False)
    view.verticalScrollBar().setValue(view.document().find("more characters").blockNumber())
    click_on(app, "more characters")
    assert view.toPlainText() == value


async def test_the_form_follows_the_template_and_takes_each_kind_of_value(opened, path, tmp_path_factory):
    app = await opened({"purpose": ""})
    type_text("{{ t }} {{ n + 1 }} {% if f %}on{% endif %} {{ j.k }} {{ doc }}")
    await app.preview()
    rows = app.author.variables.rows
    assert {name: row.kind for name, row in rows.items()} == {
        "t": "text",
        "n": "text",
        "f": "flag",
        "j": "data",
        "doc": "text",
    }
    fill(rows["t"].field, "007")
    await choose(rows["n"].menu, "number")
    type_text("0")
    click(rows["f"].flag)
    fill(rows["j"].field, '{"k": "值"}')
    outside = tmp_path_factory.mktemp("elsewhere") / "notes.txt"
    outside.write_text("first")
    await choose(rows["doc"].menu, "file…")
    await pick_file("File for", outside)
    await app.back()
    await until(lambda: rows["doc"].kind == "file")
    assert await app.preview() == "007 1 on 值 first"
    assert app.saved_form["variables"] == {"t": "007", "n": 0, "f": True, "j": {"k": "值"}}
    (path.parent / "notes.txt").write_text("changed elsewhere")
    await until(lambda: app.author.preview.text.text().endswith("changed elsewhere"))


async def test_a_field_that_does_not_parse_keeps_its_text_and_blocks_the_run(opened, server):
    app = await opened({"purpose": "{{ j }}"}, variables={"j": [1]})
    row = app.author.variables.rows["j"]
    row.setFocus()
    press("End", "Backspace", "Ctrl+Return")
    await until(app.author.refusal.isVisible)
    assert (row.field.text(), "ends too early" in words_in(row), server.requests) == ("[1", True, [])


async def test_parameters_can_be_zero_or_really_unset(opened, server):
    app = await opened(params={"top_p": 0.5})
    click(app.window.header.parameters)
    fields = app.author.parameters.fields
    assert "1.0" in fields["temperature"].editor.placeholderText()
    type_text("3")
    assert "the most is 2" in words_in(fields["temperature"])
    fill(fields["temperature"].editor, "0")
    click(fields["top_p"].unset)
    fill(fields["stop"].editor, "END\n\\nQ: ")
    await app.run()
    body = server.requests[0].body
    assert (body["temperature"], body["stop"], "top_p" in body) == (0, ["END", "\nQ: "], False)
    fill(fields["temperature"].editor, "")
    await app.run()
    assert "temperature" not in server.requests[1].body


async def test_zero_and_false_are_different_extras(opened):
    app = await opened(params={"extra": {"think": 0}})
    press("Ctrl+Shift+P")
    app.author.parameters.fields["extra"].setFocus()
    press("End", "Left", "Shift+Left")
    type_text("false")
    assert app.saved_form["params"]["extra"]["think"] is False


@pytest.mark.parametrize(
    "protocol", ["openai-responses", "openai-completions", "anthropic", "gemini", "ollama", "ernie-token"]
)
async def test_each_protocols_request_is_shown_whole_with_its_sources(opened, connect, protocol):
    app = await opened(LAYERS, variables={"dialect": "SQLite"})
    connect(protocol=protocol)
    app.window.context.connections_changed.emit()
    click(app.author.preview.views, "Request")
    call = await until(lambda: (call := app.author.preview.curl_call) and call.connection.wire == protocol and call)
    assert json.loads((await app.preview()).split("\n\n", 1)[1]) == call.request.body
    layers = {piece.source.layer for piece in request_pieces(call) if piece.source}
    assert layers == {"system", "instruction", "purpose", "prefix"}
