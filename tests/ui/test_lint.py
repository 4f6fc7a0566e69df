import threading

from PySide6.QtWidgets import QApplication

from tests.support.window import choose, click, press, type_text, until
from workbench.tuning.lint.linter import Linter

INPUT = {"input": "Hi"}


async def places(app):
    """Of the list's rows, once lint has caught up."""
    await until(lambda: app.author.lint.live.linted is app.page.document.project)
    return [row.place.text() for row in app.author.lint.panel.rows]


async def test_a_finding_appears_while_typing_and_its_fix_can_be_undone(opened):
    app = await opened({"system": "Hello."}, variables=INPUT)
    assert await places(app) == [] and not app.author.lint.panel.isVisible()
    press("Ctrl+7")
    type_text("So ")
    assert await places(app) == ["Prefix, line 1"] and app.editor("prefix").hasFocus()
    assert [mark.cursor.selectedText() for mark in app.editor("prefix").extraSelections()] == [" "]
    press("Ctrl+.")
    assert (await places(app), app.texts("prefix")) == ([], ["So"])
    press("Ctrl+Z")
    assert app.texts("prefix") == ["So "]


async def test_the_list_works_from_the_keyboard_and_repeats_no_error(opened):
    layers = {"system": "Hi\n<rules>\nBe brief.", "purpose": "{{ inptu }}"}
    app = await opened(layers, variables={**INPUT, "spare": "x"})
    assert await places(app) == ["System, line 2", "Variables"]
    press("Shift+F8", "Return")
    assert app.editor("system").hasFocus() and app.editor("system").selected_text() == "<rules>"
    press("Shift+F8", "Down", "Return")
    assert app.author.variables.rows["spare"].isAncestorOf(QApplication.focusWidget())
    press("Shift+F8", "Down", "Tab", "Return")
    assert await places(app) == ["System, line 2"] and app.saved_form["variables"] == INPUT
    press("Tab", "Return")
    assert await places(app) == [] and app.editor("system").hasFocus()
    assert app.texts("system") == ["Hi\n<rules>\nBe brief.\n</rules>"]


async def test_a_silence_made_in_a_variant_is_stored_listed_and_lifted(opened):
    app = await opened({"prefix": "So "}, variables=INPUT, variants={"other": {}}, session={"variant": "other"})
    panel = app.author.lint.panel
    await places(app)
    await choose(panel.rows[0].silence, "Silence prefix-whitespace in this block")
    assert await places(app) == []
    saved = app.saved_form
    assert saved["silenced"] == [{"rule": "prefix-whitespace", "block": saved["layers"]["prefix"][0]["id"]}]
    assert saved["variants"] == {"other": {}}
    click(panel, "1 silenced")
    assert await places(app) == ["prefix-whitespace · Prefix"]
    click(panel, "Unsilence")
    assert await places(app) == ["Prefix, line 1"] and "silenced" not in app.saved_form


async def test_the_list_waits_while_a_layer_fills_the_window(opened):
    app = await opened({"prefix": "So "}, variables=INPUT)
    press("Ctrl+7", "Ctrl+Shift+M")
    await places(app)
    assert not app.author.lint.panel.isVisible()
    press("Ctrl+Shift+M")
    assert app.author.lint.panel.isVisible() and await places(app) == ["Prefix, line 1"]


async def test_slow_lint_holds_up_neither_typing_nor_the_preview(opened, monkeypatch):
    started, may_end, lint = threading.Event(), threading.Event(), Linter.lint

    def held_up(*arguments):
        started.set()
        may_end.wait(30)
        return lint(*arguments)

    monkeypatch.setattr(Linter, "lint", held_up)
    app = await opened({"purpose": "{{ input }}"}, variables=INPUT)
    await until(started.is_set)
    press("Ctrl+7")
    type_text("Typed ")
    assert "Typed" in await app.preview() and app.author.lint.live.linted is None
    may_end.set()
    assert await places(app) == ["Prefix, line 1"]
