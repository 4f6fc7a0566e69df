"""What a mouse does, done with keys. The tour checks that Tab reaches each control."""

import re

from PySide6.QtWidgets import QApplication, QLabel, QMenu, QToolTip, QTreeView

from tests.support.rounds import code
from tests.support.tour_world import with_odds
from tests.support.window import dialog, pick_file, press, type_text, until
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


async def command(words):
    press("Ctrl+K")
    await dialog("")
    type_text(words + "\n")
    await until(
        lambda: not any(each.isVisible() and each.findChild(Chooser) for each in QApplication.topLevelWidgets())
    )


async def test_a_desk_is_opened_instructed_and_forked_by_key(opened, server, tmp_path):
    server.script = [code("x = 2"), code("x = 3")]
    (file := tmp_path / "a.py").write_text("x = 1\n")
    app = await opened({"purpose": "{{ input }}"})
    await command("Open files on the desk")
    await dialog("Open files")
    desk = app.page.desk
    assert desk.is_busy and not app.window.header.stop.isVisible()
    await pick_file("Open files", file)
    await app.back()
    await until(lambda: not desk.is_busy)
    press("Shift+F6")
    assert QApplication.focusWidget().text() == "Ask for whole files"
    press("Return")
    for count, purpose in enumerate(("one", "two"), 1):
        type_text(purpose)
        press("Ctrl+Return")
        await until(lambda count=count: len(desk.work.desk.rounds) == count and not desk.is_busy)
    assert len(app.texts("instruction")) == 1
    press("Shift+Tab", "Up", "Tab", "Tab", "Return")
    assert [each.purpose for each in desk.work.line] == ["one"]


async def test_the_tools_dialog_starts_at_its_first_choice_and_ends_from_any_field(opened):
    app = await opened()
    await command("Tools…")
    tools = await dialog("Tools")
    press("Return")
    type_text("greet")
    tools.form.mock.setFocus()
    press("Ctrl+Return")
    await app.back()
    await until(lambda: [tool.name for tool in app.page.document.project.tools] == ["greet"])


async def test_a_connection_is_typed_or_stepped_to_in_the_model_picker(opened):
    app = await opened(models=["local/smollm2-360m"])
    app.window.commands.actions["model"].trigger()
    picker = await dialog("Choose a model")
    type_text("test/a/b")
    assert picker.chosen() == "test/a/b"
    picker.connections.setFocus()
    press("Down")
    assert picker.connections.currentText() == "local" and picker.connections.hasFocus()
    press("Esc")
    await app.back()


async def test_in_chinese_a_command_is_found_in_english_and_the_file_dialog_is_chinese(chinese, opened):
    app = await opened()
    await command("save as…")
    files = await dialog("另存为")
    assert {"位置(&L)：", "文件类型(&T)："} < {each.text() for each in files.findChildren(QLabel)}
    assert files.findChild(QTreeView, "treeView").isColumnHidden(2)
    files.reject()
    await app.back()


async def test_the_header_shortens_no_name_while_it_has_room(opened):
    app = await opened(models=["test/" + "long-name-" * 4])
    press("Ctrl+Shift+K")
    header = app.window.header
    await until(lambda: header.model.width() == header.model.sizeHint().width(), 5)
    assert header.variant.width() == header.variant.sizeHint().width()
