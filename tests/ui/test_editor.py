import asyncio

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit

from tests.support.server import says
from tests.support.window import choose, click, dialog, fill, press, type_text, until, words_in
from workbench.ui.author.editor.block_header import BLOCK_KEY_TYPE


async def test_blocks_are_added_named_moved_and_switched_off(opened):
    app = await opened()
    press("Ctrl+1")
    type_text("One")
    await choose(app.author.layers.panes["system"].menu, "Add text")
    type_text("Two")
    await choose(app.view("system", 1).menu, "Rename…")
    await dialog("Rename")
    type_text("Second\n")
    await app.back()
    await until(lambda: "Second" in words_in(app.view("system", 1)))
    press("Alt+Up")
    assert await app.preview() == "Two\n\nOne\n\nHi"
    await choose(app.view("system", 0).menu, "Move to layer", "Current desk")
    type_text("!")
    assert await app.preview() == "One\n\nHi\n\nTwo!"
    click(app.author.layers.panes["system"].switch)
    assert await app.preview() == "Hi\n\nTwo!"
    assert [
        (block.get("name"), block.get("enabled"))
        for layer in ("system", "current_desk")
        for block in app.saved_form["layers"][layer]
    ] == [
        (None, False),
        ("Second", None),
    ]


async def test_a_block_is_dropped_on_another_layer(opened):
    app = await opened({"system": "S", "purpose": "P"})
    data, pane = QMimeData(), app.author.layers.panes["purpose"]
    data.setData(BLOCK_KEY_TYPE, app.view("system").block.key.encode())
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(pane, kind(QPointF(5, 5), Qt.MoveAction, data, Qt.LeftButton, Qt.NoModifier))
    assert (app.texts("system"), app.texts("purpose")) == ([], ["S", "P"])


async def test_one_undo_history_covers_text_variables_parameters_and_blocks(opened):
    app = await opened({"system": "S", "purpose": "{{ a }}"}, variables={"a": "1"})
    original = app.saved_form
    press("End")
    type_text(" typed")
    fill(app.author.variables.rows["a"].field, "2")
    press("Ctrl+Shift+P")
    type_text("0\n")
    await choose(app.author.layers.panes["system"].menu, "Remove block")
    edited = app.saved_form
    assert (await app.preview(), edited["params"]) == ("2 typed", {"temperature": 0})
    press(*["Ctrl+Z"] * 4)
    assert (app.saved_form, app.texts("purpose"), app.author.variables.rows["a"].field.text()) == (
        original,
        ["{{ a }}"],
        "1",
    )
    assert app.window.status.file.text() == "p.json · saved"
    press(*["Ctrl+Shift+Z"] * 4)
    assert app.saved_form == edited


async def test_the_engine_and_the_locale_are_chosen_per_block(opened):
    app = await opened({"purpose": "Hi {name}"}, variables={"name": "Ada"})
    chips = app.author.layers.panes["purpose"].chips
    await choose(chips.engine, "f-string")
    await choose(chips.locale_chip, "Add a translation…")
    await dialog("translation")
    type_text("zh\n")
    await app.back()
    await until(lambda: chips.locale_chip.text() == "zh ▾")
    fill(app.editor("purpose"), "你好 {name}")
    assert await app.preview() == "你好 Ada"
    await choose(chips.locale_chip, "Default text")
    assert (await app.preview(), app.texts("purpose")) == ("Hi Ada", ["Hi {name}"])


async def test_examples_are_typed_pasted_and_removed(opened, server):
    app = await opened()
    await choose(app.author.layers.panes["instruction"].menu, "Add examples")
    table = app.view("instruction").body.table
    await until(lambda: table.width() > 200)
    QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualRect(table.model().index(0, 0)).center())
    type_text("two")
    press("Shift+Return")
    type_text("lines")
    press("Tab")
    type_text("open cell")
    await app.run()
    assert [message["content"] for message in server.requests[0].body["messages"]] == ["two\nlines", "open cell", "Hi"]
    press("Return")
    QApplication.clipboard().setText('a\t"b\nc"\r\nd\te\r\n')
    press("Ctrl+V", "Del")
    assert app.saved_form["layers"]["instruction"][0]["examples"] == [
        {"input": "a", "output": ["b", "c"]},
        {"input": "d", "output": "e"},
    ]


async def test_a_history_block_takes_its_messages_from_the_form(opened):
    app = await opened()
    await choose(app.author.layers.panes["instruction"].menu, "Add history")
    await app.preview()
    fill(app.author.variables.rows["history"].field, '[{"role": "assistant", "content": "Earlier"}]')
    assert await app.preview() == "Earlier\n\nHi"


@pytest.mark.parametrize(
    ("typed", "key", "result"),
    [("{{ di", "Return", "{{ dialect }}"), ("{% if di", "Tab", "{% if dialect"), ("{{ di", "Esc", "{{ di")],
)
async def test_variable_names_are_completed(opened, typed, key, result):
    app = await opened({"purpose": ""}, variables={"limit": 1, "dialect": "SQL"})
    type_text(f"🙂 {typed}")
    assert app.editor("purpose").completer.model().stringList() == ["dialect"]
    press(key)
    assert (app.texts("purpose"), QApplication.activePopupWidget()) == ([f"🙂 {result}"], None)


async def test_an_error_is_marked_on_its_line_refuses_the_run_and_is_fixed_by_a_click(opened, server):
    app = await opened({"purpose": "🙂\nAt most {{ limt }}."}, variables={"limit": 3})
    assert await app.preview() == "🙂\nAt most ‹limt›."
    assert [mark.cursor.selectedText() for mark in app.editor("purpose").extraSelections()] == ["limt"]
    assert app.view("purpose").notice.text() == "Line 2: “limt” has no value. Did you mean “limit”?"
    press("Ctrl+Return")
    await until(app.author.refusal.isVisible)
    assert "Purpose, line 2" in app.author.refusal.text() and app.window.status.problems.text() == "1 problem"
    click(app.view("purpose"), "Use limit")
    assert (await app.preview(), server.requests) == ("🙂\nAt most 3.", [])
    assert not app.view("purpose").notice.isVisible() and not app.window.status.problems.isVisible()


async def test_find_and_replace_span_the_layers(opened):
    app = await opened(
        {
            "system": "Cat 🙂 cat",
            "instruction": [{"examples": [{"input": "cat?", "output": "no"}]}],
            "purpose": "concat",
        }
    )
    press("Ctrl+F")
    type_text("cat\n")
    bar = app.author.find_bar
    assert (bar.count.text(), app.editor("system").selected_text()) == ("2 of 4", "cat")
    fill(bar.replacement, "cats\n")
    assert (app.texts("system"), bar.count.text()) == (["Cat 🙂 cats"], "3 of 4")
    fill(bar.replacement, r"\1")
    click(bar, "Replace all")
    assert await app.preview() == "\\1 🙂 \\1s\n\n\\1?\n\nno\n\ncon\\1"
    press("Ctrl+Z")
    assert await app.preview() == "Cat 🙂 cats\n\ncat?\n\nno\n\nconcat"


async def test_an_input_method_is_not_disturbed_and_sends_nothing(opened, server):
    app = await opened({"purpose": "{{ a }}"}, variables={"a": "x"})
    server.script = [says("partial", server.gate())]
    press("End", "Ctrl+Return")
    await until(lambda: app.column.body.text.text())
    editor = app.editor("purpose")
    QApplication.sendEvent(editor, QInputMethodEvent("つくえ", []))
    old = app.author.live.snapshot
    app.author.live.refresh()
    app.page.storage.write_draft()
    await until(lambda: app.author.live.snapshot is not old)
    press("Esc")
    assert editor.textCursor().block().layout().preeditAreaText() == "つくえ"
    assert app.author.answers.is_running
    commit = QInputMethodEvent()
    commit.setCommitString("机")
    QApplication.sendEvent(editor, commit)
    assert (await app.preview(), len(server.requests)) == ("x机", 1)


async def test_empty_layers_fold_and_any_pane_fills_the_window(opened):
    app = await opened({"system": "S", "purpose": "P"})
    panes = app.author.layers.panes
    await until(lambda: panes["purpose"].height() > 3 * panes["system"].height() > 3 * panes["prefix"].height())
    press("Ctrl+1", "Ctrl+Shift+M")
    await until(lambda: panes["system"].size() == app.author.size())
    press("Ctrl+Shift+M")
    assert app.author.preview.isVisible() and panes["purpose"].isVisible()


async def test_the_palette_runs_a_command(opened):
    app = await opened()
    press("Ctrl+K")
    await dialog("Commands")
    type_text("go prefix\n")
    await app.back()
    assert await until(lambda: app.texts("prefix")) == [""]


async def test_every_control_has_a_name_and_the_window_fits_a_small_screen(start):
    app = await start()
    press("Ctrl+Shift+P", "Ctrl+F")
    controls = [
        each
        for kind in (QAbstractButton, QLineEdit, QPlainTextEdit, QComboBox)
        for each in app.window.findChildren(kind)
    ]
    unnamed = [
        each
        for each in controls
        if each.isVisible()
        and not each.accessibleName()
        and not (isinstance(each, QAbstractButton) and (any(map(str.isalpha, each.text())) or each.toolTip()))
    ]
    assert unnamed == []
    assert app.window.minimumSizeHint().width() <= 1280 and app.window.minimumSizeHint().height() <= 660


async def test_a_layer_comes_back_on_as_it_was(opened):
    app = await opened({"purpose": [{"text": "A"}, {"text": "B", "enabled": False}]})
    for expected in ("", "A"):
        click(app.author.layers.panes["purpose"].switch)
        assert await app.preview() == expected


@pytest.mark.parametrize(
    ("typed", "result"), [(" }} x", "{{ limit }} x"), ("}}", "{{ limit }}"), (" x }}", "{{ limit }} x }}")]
)
async def test_a_tag_that_completion_closed_is_not_closed_twice(opened, typed, result):
    app = await opened({"purpose": ""}, variables={"limit": 1})
    type_text(f"{{{{ li\n{typed}")
    assert app.texts("purpose") == [result]


async def test_a_clicked_block_stays_under_the_pointer_until_it_is_typed_in(opened):
    app = await opened({"system": "S", "purpose": "word here"})
    press("Ctrl+1")
    panes, editor = app.author.layers.panes, app.editor("purpose")
    await until(lambda: panes["system"].height() > 3 * panes["purpose"].height())
    point = editor.mapTo(app.window, QPoint(12, 9))
    QTest.mouseClick(app.window.windowHandle(), Qt.LeftButton, pos=point)
    await asyncio.sleep(0.1)
    assert (editor.hasFocus(), panes["purpose"].outlined, editor.mapTo(app.window, QPoint(12, 9))) == (
        True,
        True,
        point,
    )
    type_text("x")
    await until(lambda: panes["purpose"].height() > 3 * panes["system"].height())


async def test_tab_passes_through_each_layers_own_controls(opened):
    app = await opened({"system": "S", "purpose": "P"})
    press("Ctrl+1", "Shift+Backtab")
    panes = app.author.layers.panes
    assert panes["system"].menu.hasFocus()
    press("Tab", "Tab")
    assert panes["instruction"].menu.hasFocus()
