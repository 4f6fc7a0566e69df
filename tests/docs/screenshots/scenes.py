"""Each scene brings the window to where a picture shows it, and returns the widget to photograph."""

import asyncio
import json

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from tests.docs import tutorial
from tests.docs.screenshots.studio import PATIENCE
from tests.support.window import click, dialog, fill, pick, press, until
from workbench.core.resources import resource_path

EMBEDDED, SERVED = "local/smollm2-360m", "llamacpp/smol"


async def author(studio):
    app = await studio.open_example("sql-writer", models=[EMBEDDED, SERVED])
    await studio.answer()
    _make_room_for_the_preview(app)
    return app.window


async def comparing(studio):
    models = [
        {"model": EMBEDDED, "params": {"logprobs": 3}},
        {"model": EMBEDDED, "variant": "no-examples"},
        SERVED,
    ]
    variants = {"no-examples": {"layers": {"instruction": []}}}
    app = await studio.open_example("sql-writer", theme="dark", models=models, variants=variants)
    await studio.answer()
    press("Ctrl+Shift+A")
    await asyncio.sleep(0.1)
    app.window.resize(app.window.width(), 360)
    return app.window


async def desk(studio):
    app = await studio.open_example("code-edit")
    press("Ctrl+Shift+K")
    view = app.page.desk
    for purpose in ("Return 0 if the list is empty.", "Round the result to 2 decimal places.", "Add a docstring."):
        fill(view.composer.field, purpose)
        press("Ctrl+Return")
        await until(lambda: not view.is_busy, PATIENCE)
    await studio.save()
    view.timeline.parentWidget().setSizes([330, 950])
    app.window.resize(app.window.width(), 680)
    return app.window


async def testing(studio):
    app = await studio.open_example("ticket-router")
    press("Ctrl+Shift+T")
    await tutorial.run_cases(app, PATIENCE)
    await _show_cases(app, "Disagree")
    click(app.test.charts.kinds, "Labels")
    return app.window


async def ablation(studio):
    router = json.loads(resource_path("examples", "en", "ticket-router.json").read_bytes())
    [examples] = router["variants"]["few-shot"]["layers"]["instruction"]
    system = [
        {"name": "Persona", "text": "You are a friendly, world-class support expert."},
        {"name": "Task", "text": router["layers"]["system"]},
    ]
    layers = {"system": system, "instruction": [{"name": "Examples", **examples}], "purpose": "{{ input }}"}
    app = await studio.open_example("ticket-router", layers=layers, variants={}, models=[EMBEDDED])
    press("Ctrl+Shift+L")
    view = app.page.tuning["ablate"]
    await until(lambda: not view.is_working, PATIENCE)
    if view.setup.run.isEnabled():
        click(view.setup.run)
        await until(lambda: not view.is_working, PATIENCE)
    app.window.resize(app.window.width(), 600)
    return app.window


async def export(studio):
    await studio.open_example("ticket-router", models=["openai/gpt-4.1-mini"])  # which is not called
    press("Ctrl+E")
    shown = await dialog("Export")
    pick(shown.choices.variant, "few-shot")
    await until(lambda: not shown.is_working)
    return shown


async def tutorials_verdict(studio):
    app = await studio.open()
    await tutorial.write(app)
    await tutorial.run_and_save(app, studio.folder, PATIENCE)
    await tutorial.load_and_run_cases(app, PATIENCE)
    await tutorial.reword(app)
    await tutorial.run_cases(app, PATIENCE)
    await tutorial.export(app, studio.folder)
    await _show_cases(app, "Fixed")
    return app.window


def _make_room_for_the_preview(app):
    [splitter] = [each for each in app.author.findChildren(QSplitter) if each.orientation() == Qt.Vertical]
    app.window.resize(app.window.width(), 780)
    splitter.setSizes([470, 200])


async def _show_cases(app, which):
    app.test.notice.hide()  # of answers that an earlier take left in the cache
    click(app.test.cases.showing, which)
    await until(lambda: len(app.rows) < len(app.test.live.cases.cases))
    app.click_cell(1, len(app.rows[0]) - 1)


SCENES = {
    "author": author,
    "author-zh": author,
    "comparing": comparing,
    "desk": desk,
    "testing": testing,
    "ablation": ablation,
    "export": export,
    "tutorial": tutorials_verdict,
}
