"""The steps of docs/tutorial.md in the window, with the page's own texts."""

from PySide6.QtWidgets import QAbstractButton

from tests.docs.pages import ROOT, blocks
from tests.support.window import choose, click, dialog, fill, pick_file, press, type_text, until

PAGE = "docs/tutorial.md"


async def write(app):
    system, ticket, _ = _texts()
    press("Ctrl+N")
    await app.preview()
    type_text(system)
    await app.preview()
    press("Ctrl+8")
    type_text(ticket)
    press("Ctrl+Shift+P")
    for name, value in (("temperature", "0"), ("max_tokens", "8")):
        fill(app.author.parameters.fields[name], value)
    press("Ctrl+Shift+P")
    assert await app.preview() == f"{system}\n\n{ticket}"


async def run_and_save(app, folder, seconds=120):
    press("Ctrl+Return")
    await until(lambda: app.page.document.answers(app.column.entry.key) and not app.page.is_running, seconds)
    press("Ctrl+S")
    await pick_file("Save as", folder / "router.json")
    await app.back()
    await until(lambda: not app.page.document.is_modified)


async def load_and_run_cases(app, seconds=120):
    press("Ctrl+Shift+T")
    await app.settled()
    click(app.test.cases, "Load a spreadsheet or CSV…")
    await pick_file("Link a file", ROOT / "resources" / "examples" / "en" / "tickets.csv")
    reading = await dialog("How tickets.csv is read")
    await until(reading.ok.isEnabled)
    click(reading, "Use these cases")
    await app.back()
    await until(lambda: len(app.rows) == 48)
    await _take_advice(app, "Check that answers equal it")
    await run_cases(app, seconds)
    await _take_advice(app, "Ignore case")


async def _take_advice(app, link):
    advice = app.test.advice
    await until(lambda: any(each.isVisible() and each.text() == link for each in advice.findChildren(QAbstractButton)))
    click(advice, link)
    await app.settled()


async def run_cases(app, seconds=120):
    press("Ctrl+Shift+Return")
    await until(lambda: not (app.test.runs.is_busy or app.test.live.is_working), seconds)


async def reword(app):
    await choose(app.window.header.variants, "New variant…")
    await dialog("New variant")
    type_text("question\n")
    await app.back()
    await until(lambda: app.page.document.variant == "question")
    press("Ctrl+4", "Ctrl+A")
    type_text(_texts()[2])


async def export(app, folder):
    press("Ctrl+S")
    await until(lambda: not app.page.document.is_modified)
    click(app.test.summary, "Export the best…")
    shown = await dialog("Export")
    await until(shown.save.isEnabled)
    click(shown, "With an offline test")
    await until(lambda: not shown.is_working)
    click(shown.save)
    await pick_file("Save the export", folder / "router.py")
    await until((folder / "router.recorded.json").exists)
    shown.reject()
    await app.back()


def _texts():
    return [each.text.rstrip("\n") for each in blocks(PAGE, "text")]
