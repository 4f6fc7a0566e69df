import asyncio

import pytest
from PySide6.QtWidgets import QDialog

from tests.support.window import click, dialog, press, type_text, until, words_in


async def test_a_project_leaves_the_window_before_its_work_has_ended(opened):
    app = await opened()
    press("Ctrl+Shift+H")
    page, workspace = app.page, app.window.workspace
    workspace.new()
    workspace.select(page)
    closing = asyncio.ensure_future(workspace.close(page))
    await asyncio.sleep(0)
    assert not closing.done() and page not in workspace.pages and not page.isVisible()
    await asyncio.gather(closing, workspace.close(page))
    await until(lambda: app.window.tasks.is_idle)


async def test_closing_names_unsaved_edits_beside_what_saving_would_not_keep(opened):
    app = await opened()

    async def question():
        press("Ctrl+Shift+K", "Ctrl+W")
        text = words_in(asked := await dialog("Save “"))
        click(asked, "Cancel")
        await app.back()
        return text.splitlines()[1:]

    press("Ctrl+Shift+K")
    type_text("not sent")
    [purpose] = await question()
    assert "has not been sent" in purpose
    press("Ctrl+Shift+E")
    type_text("edited")
    assert await question() == ["It has unsaved edits.", purpose]


async def test_a_second_signal_waits_for_the_first_and_forgets_no_project(opened, path):
    window = (await opened()).window
    await asyncio.gather(window.shut_down(keep_drafts=True), window.shut_down(keep_drafts=True))
    assert window.context.preferences.paths("open") == [path]


@pytest.mark.parametrize(("first", "title"), [("close", "Save “"), ("save_as", "Save as"), ("edit_details", "details")])
async def test_a_project_is_not_closed_under_a_dialog_that_was_asked_for_a_moment_before(opened, first, title):
    app = await opened()
    type_text("edited")
    window, page = app.window, app.page
    window.tasks.start(getattr(window.files, first)(page))
    await window.tasks.start(asyncio.wait_for(window.files.close(page), 10))
    asked = await dialog(title)
    assert [each for each in window.findChildren(QDialog) if each.isVisible()] == [asked]
    asked.reject()
    await until(lambda: window.tasks.is_idle)
    assert window.workspace.pages == [page]


async def test_a_question_that_outlives_its_project_saves_nothing(opened, path):
    app = await opened()
    type_text("edited")
    window, page, before = app.window, app.page, path.read_bytes()
    window.workspace.new()
    closing = asyncio.ensure_future(window.files.close(page))
    asked = await dialog("Save “")
    await window.workspace.close(page)
    click(asked, "Save")
    await closing
    assert [await window.files.save(page), await window.files.save_as(page)] == [False, False]
    assert (await window.files.may_close(page), path.read_bytes()) == (True, before)
