import base64
import json
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QHeaderView

from tests.support.projects import files_holding, write_project
from tests.support.window import click, dialog, drop, pick_file, press, type_text, until, words_in
from tests.ui.test_export import PNG
from workbench.core.errors import FileError
from workbench.core.files import MAX_FILE_BYTES
from workbench.ui.exchange import paste_dialog
from workbench.ui.projects import workspace

MESSAGES = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hello"}]
UNKNOWN = {f"odd_{n}": n for n in range(1, 7)}
PROMPTY = "---\nname: Greeter\n" + "".join(f"{k}: {v}\n" for k, v in UNKNOWN.items()) + "---\nsystem:\nBe kind.\n"
PASTED_KEY = "pasted-0000-planted-key"


def written(path, name, content):
    path.with_name(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return path.with_name(name)


def with_picture(size=0):
    url = "data:image/png;base64," + base64.b64encode(PNG + bytes(size)).decode()
    parts = [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {"url": url}}]
    return json.dumps([{"role": "user", "content": parts}])


async def pasted(text):
    press("Ctrl+Shift+I")
    paste = await dialog("Import pasted text")
    QApplication.clipboard().setText(text)
    press("Ctrl+V")
    return paste


async def pages(app, count):
    await until(lambda: len(app.window.workspace.pages) == count and app.window.tasks.is_idle)
    await app.back()


async def test_a_file_opens_as_unsaved_work_and_its_notes_outlast_a_save(opened, path):
    app = await opened()
    notes_action = app.window.commands.actions["import_notes"]
    assert not notes_action.isEnabled()
    press("Ctrl+I")
    await pick_file("Import", written(path, "a.prompty", PROMPTY))
    await pages(app, 2)
    assert (app.texts("system"), app.page.document.path, app.page.document.is_edited) == (["Be kind."], None, True)
    press("Ctrl+S")
    await pick_file("Save as", path.with_name("greeter.json"))
    await pages(app, 2)
    strip = app.page.import_notice
    assert strip.isVisible() and "a.prompty as a Prompty file" in strip.text() and "odd_1" in strip.text()
    click(strip, "Dismiss")
    notes_action.trigger()
    click(await dialog("Import notes"), "Keep in the project's description")
    await pages(app, 2)
    assert all(name in app.page.document.stored.description for name in UNKNOWN)


async def test_pasted_text_is_recognised_as_it_changes_and_an_error_keeps_it(opened):
    app = await opened()
    broken = json.dumps(MESSAGES)[:-1]
    paste = await pasted(broken)
    press("Ctrl+Return")
    await until(paste.problem.text)
    assert (paste.isVisible(), paste.confirm.isEnabled(), paste.box.text()) == (True, False, broken)
    type_text("]")
    await until(lambda: "Recognised as a message list" in words_in(paste))
    assert not paste.problem.isVisible() and len(app.window.workspace.pages) == 1
    press("Ctrl+Return")
    await pages(app, 2)
    assert app.texts("system") == ["Be kind."]


async def test_a_pasted_key_reaches_no_file_and_no_log_even_after_a_fault(opened, home, caplog, monkeypatch):
    app = await opened()
    body = json.dumps({"model": "gpt-4o", "messages": MESSAGES})
    command = f"curl https://api.openai.com/v1/chat/completions -H 'Authorization: Bearer {PASTED_KEY}' -d '{body}'"
    with monkeypatch.context() as patch:
        patch.setattr(paste_dialog, "import_text", lambda text: {}[text])
        paste = await pasted(command)
        assert "KeyError" in await until(paste.problem.text)
    type_text(" ")
    press("Ctrl+Return")
    await pages(app, 2)
    await until(lambda: files_holding("Be kind.", home))
    assert "a curl command" in words_in(app.page) and "KeyError" in caplog.text
    assert files_holding(PASTED_KEY, home) == [] and PASTED_KEY not in caplog.text + words_in(app.page)


async def test_a_long_paste_brings_its_picture_which_survives_a_crash_and_is_saved_along(opened, start, path):
    app = await opened()
    paste = await pasted(with_picture(1_500_000))
    assert len(paste.box.text()) < 10_000 and "All are imported" in words_in(paste)
    press("Ctrl+Return")
    await pages(app, 2)
    assert "It brings 1 file" in app.page.import_notice.text()
    await app.window.shut_down(keep_drafts=True)
    app = await start()
    assert app.author.obstacles() == []
    (folder := path.with_name("elsewhere")).mkdir()
    press("Ctrl+S")
    await pick_file("Save as", folder / "look.json")
    await pages(app, 2)
    assert [each.read_bytes() for each in folder.rglob("*.png")] == [PNG + bytes(1_500_000)]


async def test_files_that_cannot_be_kept_cost_no_text(opened, monkeypatch):
    def full_disk(files, folder):
        raise FileError("The picture was not saved: No space left on device.")

    app = await opened()
    monkeypatch.setattr(workspace, "place_files", full_disk)
    paste = await pasted(with_picture())
    press("Ctrl+Return")
    assert "was not saved" in await until(paste.problem.text)
    assert (paste.box.whole, len(app.window.workspace.pages)) == (with_picture(), 1)
    paste.reject()


async def test_a_drop_imports_prompts_opens_projects_and_leaves_data_to_the_view(opened, path):
    app = await opened()
    first, other = app.page, write_project(path.with_name("other.json"))
    data, notes = written(path, "data.yaml", "a: 1"), written(path, "notes.md", "Be brief.")
    drop(app.window, written(path, "t.yaml", "system: Be kind."), data, notes, written(path, "m.json", MESSAGES), other)
    await pages(app, 4)
    assert set(first.document.project.sources) == {"data", "notes"} and app.window.workspace.page_of(other)
    app.window.workspace.select(first)
    click(first, "Import it as a new project")
    await pages(app, 5)
    assert app.texts("system") == ["Be brief."]
    press("Ctrl+Shift+T")
    drop(app.window, written(path, "a.prompty", PROMPTY))
    await pages(app, 6)
    assert app.page.document.title == "Greeter"


async def test_open_offers_to_import_and_import_opens_a_project(opened, path):
    app = await opened()
    for answer, count in (("Cancel", 1), ("Import", 2)):
        press("Ctrl+O")
        await pick_file("Open", written(path, "m.json", MESSAGES))
        question = await dialog("Import m.json?")
        assert "a message list" in words_in(question)
        click(question, answer)
        await pages(app, count)
    press("Ctrl+I")
    await pick_file("Import", other := write_project(path.with_name("other.json")))
    await pages(app, 3)
    assert app.page.document.path == other


async def test_a_broken_file_is_explained_as_what_it_is(opened, path):
    app = await opened()
    broken = written(path, "a.prompty", "---\nname: a\nsystem:\nHi")
    for keys, chooser, title in (("Ctrl+I", "Import", "not imported"), ("Ctrl+O", "Open", "not opened")):
        press(keys)
        await pick_file(chooser, broken)
        message = await dialog(title)
        assert "a.prompty" in words_in(message) and "no closing" in words_in(message)
        click(message, "OK")
        await pages(app, 1)


def test_the_window_starts_without_the_formats():
    code = "import sys, workbench.ui.window; print([name for name in sys.modules if '.exchange' in name])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


async def test_the_file_dialogs_column_titles_are_not_on_black(opened):
    await opened()
    press("Ctrl+I")
    chooser = await dialog("Import")
    chooser.setViewMode(chooser.ViewMode.Detail)
    header = chooser.findChild(QHeaderView)
    await until(header.isVisible)
    ground = chooser.grab().toImage().pixelColor(header.mapTo(chooser, QPoint(4, 4)))
    chooser.reject()
    assert ground.lightness() > 200


async def test_a_project_that_is_too_large_is_not_called_something_else(start, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    with write_project(path, {"purpose": "Hi"}).open("ab") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    app = await start()
    app.window.tasks.start(app.window.files.open([Path(path.name)]))  # as the command line gives it
    text = words_in(message := await dialog("not opened"))
    click(message, "OK")
    assert "p.json is larger than the limit of 32 MB" in text and "not a project" not in text
