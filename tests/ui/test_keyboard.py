"""What a mouse does, done with keys. The tour checks that Tab reaches each control."""

import re

from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from tests.support.tour_world import with_odds
from tests.support.window import dialog, press, type_text, until
from workbench.ui.widgets.chooser import Chooser
from workbench.ui.widgets.focus import pane_of


def pane():
    return pane_of(QApplication.focusWidget()).accessibleName()


async def test_panes_are_visited_in_the_order_of_reading_and_resized(opened):
    app = await opened({"purpose": "{{ input }}"}, variables={"input": "Hi"})
    visited = []
    for _ in range(6):
        press("F6")
        visited.append(pane())
    assert visited == ["Intermediate", "Current desk", "Prefix", "Preview", "Variables", "Answer column"]
    press("Shift+F6")
    before = app.author.variables.size()
    press("Alt+Shift+Right", "Alt+Shift+Up")
    assert (app.author.variables.size() - before).toTuple() == (40, -40)
    assert not app.window.context.preferences.state("author/top").isEmpty()


async def test_arrows_choose_a_segment_and_enter_follows_the_preview_to_its_source(opened):
    app = await opened({"system": "Be kind.", "purpose": "Hi"})
    app.author.preview.text.setFocus()
    press("Shift+Tab", "Shift+Tab", "Shift+Tab", "Right")
    assert app.page.document.session.preview == "plain"
    press("Tab", "Tab", "Tab", "Ctrl+Home", "Right", "Right", "Right", "Return")
    type_text("so ")
    assert app.texts("system") == ["Be so kind."]


async def test_a_tokens_alternatives_tips_and_context_menus_open_by_key(opened, server):
    server.script = [with_odds("billing")]
    app = await opened()
    await app.run()
    app.column.body.text.setFocus()
    for keys, item in (("Return", "bil\t40.0%"), ("Shift+F10", "Select all")):
        press("Ctrl+Home", keys)
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu) and item in [each.text() for each in menu.actions()]
        menu.close()
        await app.back()
    press("Shift+F1")
    assert "how sure the model was" in QToolTip.text() and "11 → 7" in QToolTip.text()
    QToolTip.hideText()


async def test_help_lists_every_shortcut_and_the_menus_have_keys_of_their_own(opened):
    app = await opened()
    actions = app.window.commands.actions
    letters = [re.search("&(.)", each.text())[1] for each in app.window.menuBar().actions()]
    assert len(set(letters)) == len(letters) and actions["system"].shortcut().toString() == "Ctrl+1"
    actions["shortcuts"].trigger()
    listed = (await dialog("Keyboard shortcuts")).findChild(Chooser).matching("")
    assert {each.text() for each in actions.values() if not each.shortcut().isEmpty()} < {each.text for each in listed}
    press("Esc")
    await until(lambda: not QApplication.activeModalWidget())
