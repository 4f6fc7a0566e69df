"""From first start to a running export, by keys and clicks alone."""

import asyncio
import subprocess
import sys

import openpyxl
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.support.server import says
from tests.support.window import choose, click, dialog, drop, fill, pick_file, press, type_text, until, words_in

TICKETS = {
    "I was charged twice": "Billing",
    "Where is my parcel?": "Shipping",
    "Send me an invoice": "Billing",
    "The box came damaged": "Shipping",
    "Refund my order": "Billing",
    "It never arrived": "Shipping",
    "Why did the price go up?": "Billing",
    "Do you ship to Norway?": "Shipping",
}


def classify(body):
    """Chatty unless told otherwise, and the tiny model takes a parcel for a bill."""
    system, ticket = (message["content"] for message in body["messages"])
    label = "billing" if body["model"] == "tiny" and "parcel" in ticket else TICKETS[ticket].lower()
    return says(label if "One word" in system else f"This is about {label}.")


def helpdesk_workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Exported from the helpdesk."])
    sheet = book.create_sheet("Tickets")
    for cells in (["Support tickets"], [], ["Ticket #", "Customer message", "Correct category", "Notes"]):
        sheet.append(cells)
    sheet.merge_cells("A1:D1")
    for number, (text, label) in enumerate(TICKETS.items(), 1001):
        sheet.append([number, text, label])
    book.save(path)
    return path


async def use_model(app, name):
    picker = await dialog("Choose a model")
    await until(lambda: picker.models.list.topLevelItemCount() == 2)
    fill(picker.models.field, name)
    press("Return")
    await app.back()


async def test_a_classifier_is_written_compared_exported_and_run(start, server, tmp_path):
    server.script = [classify]
    app = await start()
    press("Ctrl+N")
    type_text("Classify the ticket as billing or shipping.")
    fill(app.author.variables.rows["input"].field, "Where is my parcel?")
    assert app.texts("system") == ["Classify the ticket as billing or shipping."]

    click(app.column.demo, "Use a better one…")
    picker = await dialog("Choose a model")
    await until(lambda: picker.notice.links)
    click(picker.notice, "Add a server…")
    connections = await dialog("Connections")
    await until(connections.form.isEnabled)
    fill(connections.form.address, server.url)
    press("Return")
    await until(lambda: connections.last_saved)
    click(connections, "Close")
    await use_model(app, "tiny")
    assert await app.run() == "This is about billing."

    press("Ctrl+Shift+T")
    await app.settled()
    click(app.test.cases, "Load a spreadsheet or CSV…")
    await pick_file("Link a file of cases", helpdesk_workbook(tmp_path / "Support tickets.xlsx"))
    reading = await dialog("Support tickets.xlsx")
    await until(reading.ok.isEnabled)
    click(reading.ok)
    await app.back()
    await until(lambda: "correct_category" in app.test.advice.text())
    assert not app.test.cases.ways_in.isVisible()
    click(app.test.advice, "Check that answers equal it")

    await choose(app.window.header.variants, "New variant…")
    (await dialog("New variant")).findChild(QLineEdit).setFocus()
    type_text("terse\n")
    await app.back()
    press("Ctrl+1", "Ctrl+End")
    type_text(" One word only.")
    press("Ctrl+Shift+T")
    await choose(app.window.header.models, "Add a model…")
    await use_model(app, "large")
    await app.settled()
    await app.run_cases()

    assert "“billing” fails against “Billing”" in app.test.advice.text()
    calls = len(server.requests)
    click(app.test.advice, "Ignore case")
    await app.settled()
    assert [each.rate for each in app.test.live.summary.columns] == [0, 7 / 8, 0, 1]
    assert len(server.requests) == calls and not app.test.advice.isVisible()
    assert "“terse” beats “main”" in words_in(app.test.summary)
    table = app.test.cases.table
    shown = [name for at, name in enumerate(table.cases.names, 1) if not table.isColumnHidden(at)]
    assert shown == ["input", "correct_category"]

    click(app.test.summary, "Export the best…")
    export = await dialog("Export")
    await until(export.save.isEnabled)
    click(export.save)
    await pick_file("Save the export", tmp_path / "router.py")
    await until(export.trial.isVisible)
    click(export.trial, "Copy")
    click(export, "Close")
    command = QApplication.clipboard().text().replace("&& python3 ", f"&& {sys.executable} ")
    ran = await asyncio.to_thread(subprocess.run, command, shell=True, capture_output=True, text=True, check=True)
    assert ran.stdout == "shipping\n"
    assert server.requests[-1].body["model"] == "large"


async def test_a_workbook_dropped_on_the_editor_has_its_columns_told_by_their_content(opened, tmp_path):
    book = openpyxl.Workbook()
    for cells in [
        ("No.", "Team", "What they wrote"),
        *((n, team, text) for n, (text, team) in enumerate(TICKETS.items())),
    ]:
        book.active.append(cells)
    book.save(tmp_path / "tickets.xlsx")
    app = await opened({"purpose": "{{ input }}"})
    drop(app.window, tmp_path / "tickets.xlsx")
    reading = await dialog("tickets.xlsx")
    await until(reading.ok.isEnabled)
    click(reading.ok)
    await app.back()
    await until(lambda: "“team” looks like the right answer" in app.test.advice.text())
    assert app.saved_form["cases"] == {"file": "tickets.xlsx", "map": {"What they wrote": "input"}}
