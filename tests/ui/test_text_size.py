import asyncio

import pytest
from PySide6.QtGui import QTextCursor

from tests.support.server import says
from tests.support.sight import painted_texts
from tests.support.window import press, type_text, until
from workbench.ui.theme.colours import DARK
from workbench.ui.theme.theme import theme
from workbench.ui.widgets.overflow import Overflow, room_on_screen


@pytest.fixture(autouse=True)
def _usual_look_afterwards():
    yield
    theme().choose("light")
    theme().set_text_size(100)


async def sizes(app):
    """Of each text that is painted in the Author view and the Test view."""
    found = {}
    for view in ("author", "test"):
        app.page.show_view(view)
        await app.settled()
        await asyncio.sleep(0.05)
        found |= {(view, text.widget, text.words): text.points for text in painted_texts(app.window)}
    return found


async def test_all_text_grows_at_once_and_comes_back(bench):
    app = await bench({"instruction": [{"examples": [{"input": "a", "output": "b"}]}], "purpose": "{{ input }}"})
    await app.run_cases()
    before, row = await sizes(app), app.test.cases.table.rowHeight(0)
    content = app.window.findChild(Overflow).widget()
    app.page.show_view("author")
    await asyncio.sleep(0.05)
    least = content.minimumSizeHint()
    press("Ctrl++", "Ctrl+=")
    after = await sizes(app)
    ratios = {round(after[key] / before[key], 2) for key in before.keys() & after.keys()}
    assert ratios == {1.25} and len(before.keys() & after.keys()) > 50 and app.test.cases.table.rowHeight(0) > row
    press("Ctrl+Shift+E", "Ctrl+0")
    await until(lambda: content.minimumSizeHint() == least)
    again = await sizes(app)
    assert {round(again[key] / before[key], 2) for key in before.keys() & again.keys()} == {1}
    assert app.test.cases.table.rowHeight(0) == row


async def test_the_size_is_remembered_and_a_window_too_small_for_it_scrolls(opened, start, path):
    app = await opened()
    app.window.context.preferences.set("text_size", "175")
    app = await start(path)
    press("Ctrl++", "Ctrl++")
    assert (theme().text_size, app.window.context.preferences.text_size) == (200, 200)
    app.window.resize(room := room_on_screen(app.window))
    await asyncio.sleep(0.05)
    assert app.window.size() == room and app.window.findChild(Overflow).horizontalScrollBar().isVisible()
    app.window.context.preferences.set("text_size", "huge")
    assert app.window.context.preferences.text_size == 100


async def test_a_new_look_keeps_the_readers_place_and_reaches_every_mark(opened, server):
    server.script = [says("\n\n".join(f"line {n}" for n in range(200)))]
    app = await opened({"system": "a\nb\nc", "purpose": "Hi"})
    await app.run()
    app.page.document.set_view(markdown=True)
    press("Ctrl+F")
    type_text("Hi")
    preview, markdown, editor = app.author.preview.text, app.column.body.markdown, app.editor("purpose")
    bar = markdown.verticalScrollBar()
    await until(lambda: bar.maximum() > 2000)
    for each in (preview, markdown):
        each.moveCursor(QTextCursor.Start)
        assert each.find("b" if each is preview else "line 7")
    bar.setValue(2000)
    app.window.choose_theme("dark")
    assert [each.textCursor().selectedText() for each in (preview, markdown)] == ["b", "line 7"]
    assert [mark.format.background().color().name() for mark in editor.extraSelections()] == [DARK.match_wash]
    await asyncio.sleep(0.05)
    assert bar.value() == 2000
