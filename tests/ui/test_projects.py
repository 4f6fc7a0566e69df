import json

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMenu

from tests.support.projects import write_project
from tests.support.server import says
from tests.support.window import choose, click, dialog, pick_file, press, type_text, until, words_in
from workbench.ui.theme.colours import DARK
from workbench.ui.theme.theme import colours


def on_disk(path):
    return json.loads(path.read_bytes())


def change_on_disk(path, purpose):
    write_project(path, {"purpose": purpose}, models=["test/tiny"])


async def test_the_first_start_shows_the_example_and_save_as_takes_its_file_along(start, path):
    app = await start()
    preview = await app.preview()
    assert "CREATE TABLE products" in preview and "726 MB download" in words_in(app.column)
    press("Ctrl+S")
    await pick_file("Save as", path)
    await app.back()
    await until(lambda: app.window.status.file.text() == "p.json · saved")
    assert sorted(each.name for each in path.parent.iterdir()) == ["p.json", "shop.sql"]
    await app.window.shut_down(keep_drafts=False)
    again = await start()
    assert (again.page.storage.path, await again.preview()) == (path, preview)


async def test_a_saved_project_reopens_with_its_session(opened, start, server, path):
    app = await opened({"purpose": "Hi", "prefix": "A"})
    server.script = [says("1"), says("2")]
    await app.run()
    await app.run()
    press("Alt+3", "Ctrl+S")
    await until(lambda: "session" in on_disk(path))
    await app.window.shut_down(keep_drafts=False)
    again = await start(path)
    assert (again.column.body.text.text(), again.column.position.text()) == ("A2", "2/2")
    assert (await again.preview()).startswith("POST ") and again.column.changed_mark.isHidden()
    assert not again.page.document.is_modified


async def test_saving_without_edits_changes_no_byte(opened, path):
    app = await opened({"purpose": "a\r\nb\u2029\xa0"})
    before = path.read_bytes()
    press("End", "Ctrl+A", "Ctrl+C")
    assert await app.window.files.save(app.page)
    assert path.read_bytes() == before


async def test_an_outside_change_reloads_a_clean_project(opened, path):
    app = await opened()
    await app.run()
    change_on_disk(path, "Theirs")
    await until(lambda: app.texts("purpose") == ["Theirs"])
    assert (app.page.document.is_edited, app.column.body.text.text()) == (False, "Hello.")


@pytest.mark.parametrize(
    ("choice", "tabs"), [("Open both", ["Theirs", "My Hi"]), ("Keep mine", ["My Hi"]), ("Use the disk's", ["Theirs"])]
)
async def test_an_outside_change_beside_local_edits_offers_both_versions(opened, path, choice, tabs):
    app = await opened()
    type_text("My ")
    change_on_disk(path, "Theirs")
    await until(app.page.conflict_notice.isVisible)
    page = app.page
    click(page, choice)
    assert [each.document.stored.blocks("purpose")[0].text for each in app.window.workspace.pages] == tabs
    assert (page.conflict_notice.isHidden(), on_disk(path)["layers"]["purpose"]) == (True, "Theirs")
    assert await app.window.files.save(page)
    assert tabs[0] in path.read_text()
    if choice == "Use the disk's":
        page.document.undo_stack.undo()
        assert app.texts("purpose") == ["My Hi"]


@pytest.mark.parametrize("theirs", ['{"format": 1, "layers": {}}', "{\n<<<<<<< HEAD\n"])
async def test_save_asks_before_it_replaces_another_version(opened, path, theirs):
    app = await opened()
    type_text("My ")
    path.write_text(theirs)
    press("Ctrl+S")
    click(await dialog("Another version"), "Cancel")
    await app.back()
    assert (path.read_text(), app.texts("purpose")) == (theirs, ["My Hi"])


async def test_a_deleted_file_is_noticed_and_can_be_saved_again(opened, path):
    app = await opened()
    path.unlink()
    await until(lambda: "deleted or renamed" in app.page.conflict_notice.text())
    press("Ctrl+S")
    await until(path.exists)
    assert (on_disk(path)["layers"], app.page.conflict_notice.isHidden()) == ({"purpose": "Hi"}, True)


async def test_a_draft_that_is_older_than_the_file_is_a_conflict(opened, start, path):
    app = await opened()
    await app.run()
    type_text("My ")
    await app.window.shut_down(keep_drafts=True)
    change_on_disk(path, "Theirs")
    again = await start(path)
    assert (len(again.window.workspace.pages), again.texts("purpose")) == (1, ["My Hi"])
    click(again.page, "Use the disk's")
    assert (again.texts("purpose"), again.column.body.text.text()) == (["Theirs"], "Hello.")
    assert again.window.status.file.text() == "p.json · new answers"


async def test_a_second_window_does_not_take_the_drafts_of_the_first(opened, start, home):
    await opened()
    type_text("My ")
    await until(lambda: list(home.glob("drafts/*/draft.json")))
    second = await start()
    assert (len(second.window.workspace.pages), second.texts("purpose")) == (1, ["Hi"])


async def test_a_draft_that_cannot_be_read_is_named_and_kept(start, path, home):
    draft = home / "drafts" / "1" / "draft.json"
    draft.parent.mkdir(parents=True)
    draft.write_text('{"project": {"layers": {"purpose": "Precious')
    app = await start()
    assert str(draft.parent) in words_in(app.page.notice) and "Precious" in draft.read_text()


async def test_a_bad_file_is_explained_untouched_and_does_not_block_the_others(opened, path):
    app = await opened()
    bad = write_project(path.with_name("bad.json"), params={"temperature": 3})
    good, notes = (
        write_project(path.with_name("good.json"), {"purpose": "Good"}, nme="x"),
        path.with_name("my notes.md"),
    )
    notes.write_text("text")
    before, data = bad.read_bytes(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(each) for each in (bad, good, notes)])
    first = app.page
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(app.window, kind(QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    message = await dialog("not opened")
    assert "bad.json, line 5: params.temperature: 3 is not allowed; the most is 2." in words_in(message)
    click(message, "OK")
    await app.back()
    assert (bad.read_bytes(), app.texts("purpose"), "Did you mean “name”" in app.page.notice.text()) == (
        before,
        ["Good"],
        True,
    )
    assert first.document.project.sources["my_notes"].file == "my notes.md"
    menu = QMenu(app.window)
    app.window.fill_recent_menu(menu)
    assert [action.text() for action in menu.actions()][:2] == [str(good), str(path)]


async def test_blocks_are_copied_between_projects_and_each_keeps_its_own_undo(opened):
    app = await opened({"system": [{"text": "{x}", "engine": "static", "name": "Rule"}], "purpose": "Hi"})
    first = app.page
    press("Ctrl+N", "Ctrl+PgUp")
    await choose(app.author.layers.panes["system"].menu, "Copy to project", "Untitled")
    await choose(app.author.layers.panes["system"].menu, "Copy block")
    press("Ctrl+PgDown")
    await choose(app.author.layers.panes["prefix"].menu, "Paste block")
    assert await app.preview() == "{x}\n\n{x}"
    press("Ctrl+Z")
    assert (await app.preview(), first.document.is_modified) == ("{x}", False)


async def test_a_chinese_example_opens_from_the_gallery(opened):
    app = await opened()
    press("Ctrl+Shift+N")
    gallery = await dialog("Examples")
    click(gallery, "中文")
    press("Down", "Down", "Return")
    await app.back()
    await until(lambda: app.page.document.title == "普通对话")
    assert "法国的首都是巴黎。" in await app.preview()


async def test_closing_asks_about_unsaved_edits(opened, path, home):
    app = await opened()
    type_text("My ")
    app.window.close()
    click(await dialog("Save"), "Cancel")
    await app.back()
    press("Ctrl+Q")
    click(await dialog("Save"), "Save")
    await app.window.closed.wait()
    assert (on_disk(path)["layers"]["purpose"][0]["text"], list(home.glob("drafts/*"))) == ("My Hi", [])


async def test_closing_the_last_project_in_mid_stream_leaves_a_new_one(start, connect, server, path):
    connect()
    server.script = [says("so far", server.gate())]
    app = await start(write_project(path, {"purpose": "Hi"}, models=["test/tiny"], save_session=False))
    press("Ctrl+Return")
    await until(lambda: app.column.body.text.text())
    press("Ctrl+W")
    await until(lambda: [page.document.title for page in app.window.workspace.pages] == ["Untitled"])


async def test_the_theme_is_remembered(start):
    app = await start()
    app.window.commands.actions["dark"].trigger()
    assert app.author.preview.text.document().find("SQLite").charFormat().background().color().name() == DARK.value_wash
    await app.window.shut_down(keep_drafts=False)
    await start()
    assert colours() is DARK


async def test_a_reload_keeps_the_answers_the_keyboard_and_unknown_parts_of_the_session(opened, path):
    app = await opened()
    await app.run()
    session = {"rounds": [1], "columns": [{"model": "test/renamed", "kept": ["a"]}]}
    write_project(path, {"purpose": "Theirs"}, models=["test/renamed"], session=session)
    await until(lambda: app.texts("purpose") == ["Theirs"])
    type_text("!")
    assert await app.window.files.save(app.page)
    saved = on_disk(path)["session"]
    assert (app.texts("purpose"), saved["rounds"], saved["columns"][0]["kept"]) == (["Theirs!"], [1], ["a"])
    assert [answer["text"] for answer in saved["columns"][0]["answers"]] == ["Hello."]


async def test_a_typo_that_is_mended_in_another_editor_is_no_conflict(opened, path):
    app = await opened()
    path.write_text("{")
    await until(lambda: "cannot be read" in app.page.conflict_notice.text())
    assert app.page.document.is_modified
    change_on_disk(path, "Mended")
    await until(lambda: app.texts("purpose") == ["Mended"])
    assert (app.page.conflict_notice.isHidden(), app.page.document.is_modified) == (True, False)


async def test_text_that_a_field_refused_is_warned_of_and_undone_first(opened):
    app = await opened({"purpose": "{{ d }}"}, variables={"d": [1]})
    type_text("Hello ")
    field = app.author.variables.rows["d"].field
    field.setFocus()
    type_text("x")
    assert await app.window.files.save(app.page)
    assert "cannot be saved" in app.page.notice.text()
    press("Ctrl+W")
    click(await dialog("Save"), "Cancel")
    await app.back()
    press("Ctrl+Z")
    assert (field.text(), app.texts("purpose")) == ("[1]", ["Hello {{ d }}"])


async def test_a_tab_that_is_closed_twice_closes_once(opened):
    app = await opened()
    press("Ctrl+N")
    for _ in range(2):
        app.window.workspace.tabs.tabCloseRequested.emit(0)
    await until(lambda: [page.document.title for page in app.window.workspace.pages] == ["Untitled"])


async def test_a_notice_is_only_as_tall_as_its_text(opened, path):
    app = await opened()
    path.unlink()
    await until(app.page.conflict_notice.isVisible)
    await until(lambda: app.page.conflict_notice.height() < 3 * app.window.fontMetrics().height())


async def test_enter_presses_the_button_that_has_the_focus(opened, path):
    app = await opened()
    type_text("My ")
    press("Ctrl+W")
    await dialog("Save")
    press("Tab", "Return")
    await until(lambda: app.page.document.title == "Untitled")
    assert on_disk(path)["layers"] == {"purpose": "Hi"}


async def test_a_new_project_starts_on_the_model_in_use(opened):
    app = await opened(models=[{"model": "test/tiny", "params": {"max_tokens": 5}}, "test/other"])
    press("Ctrl+N")
    assert (len(app.window.workspace.pages), app.saved_form["models"]) == (2, ["test/tiny"])
    assert not app.page.document.is_modified
