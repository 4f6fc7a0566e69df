"""What has ended leaves nothing behind. These count objects, which load cannot change."""

import asyncio
import gc
from collections import Counter

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from tests.support.evaluations import EQUALS, words
from tests.support.projects import write_project
from tests.support.window import activate, press, type_text, until


def census(window):
    """Our own Python objects by their class, and the window's Qt objects."""
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    gc.collect()
    kinds = Counter(map(type, gc.get_objects()))
    own = {kind.__qualname__: n for kind, n in kinds.items() if str(kind.__module__).startswith("workbench.")}
    return Counter({**own, "Qt objects": len(window.findChildren(QObject))})


async def assert_no_growth(window, before, *, allowed=0):
    """Work in the background holds a few for a moment."""
    for _ in range(20):
        grown = {kind: n for kind, n in (census(window) - before).items() if n > allowed}
        if not grown:
            return
        await asyncio.sleep(0.5)
    assert grown == {}


async def test_finished_runs_are_freed(opened, monkeypatch):
    monkeypatch.setattr("workbench.ui.projects.document.MOST_ANSWERS", 2)
    app = await opened()
    for _ in range(3):
        await app.run()
    before = census(app.window)
    for _ in range(8):
        await app.run()
    await assert_no_growth(app.window, before, allowed=4)


async def test_keystrokes_that_make_one_undo_step_are_freed(opened, monkeypatch):
    monkeypatch.setattr("workbench.ui.projects.document._TYPING_PAUSE_SECONDS", 300)
    app = await opened()
    type_text("A")
    await app.preview()
    before = census(app.window)
    type_text("n essay of many more letters. ")
    await app.preview()
    await assert_no_growth(app.window, before, allowed=4)
    press("Ctrl+Z")
    assert app.texts("purpose") == ["Hi"]


async def test_closed_projects_are_freed(opened, tmp_path):
    app = await opened()
    workspace = app.window.workspace

    async def use_and_close(name):
        fields = {"models": ["test/tiny"], "variables": {"input": "Hi"}, "cases": words(8), "checks": EQUALS}
        page = workspace.open(write_project(tmp_path / name, {"system": name, "purpose": "{{ input }}"}, **fields))
        await activate(app.window)
        type_text("Typed")
        await app.run()
        await app.run_cases()
        for view in ("desk", "history", "ablate", "improve"):
            page.show_view(view)
            await until(lambda: not any(each.is_working for each in page.tuning.values()))
        press("Ctrl+S")
        await until(lambda: not page.document.is_modified)
        press("Ctrl+W")
        await until(lambda: len(workspace.pages) == 1 and app.window.tasks.is_idle)

    await use_and_close("first.json")
    before = census(app.window)
    await use_and_close("second.json")
    await assert_no_growth(app.window, before)
