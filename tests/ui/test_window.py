import asyncio
from itertools import permutations

VIEWS = ("author", "desk", "test", "history")


async def test_a_change_of_view_does_not_widen_the_window(opened):
    app = await opened()
    widths = []
    for view in VIEWS:
        app.page.show_view(view)
        await asyncio.sleep(0.05)
        widths.append(app.window.minimumSizeHint().width())
    app.window.resize(width := max(widths) + 20, 720)
    for pair in permutations(VIEWS, 2):
        for view in pair:
            app.page.show_view(view)
            await asyncio.sleep(0)
    assert app.window.width() == width
