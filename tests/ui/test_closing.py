import asyncio

from tests.support.window import press, until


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
