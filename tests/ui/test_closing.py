import asyncio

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
