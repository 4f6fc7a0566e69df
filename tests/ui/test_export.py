import asyncio
import json
import shlex
import subprocess
import sys
import threading

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.support.window import activate, click, dialog, pick, pick_file, press, type_text, until, words_in
from workbench.exchange.exports.registry import FORMATS
from workbench.ui.exchange import exporting
from workbench.ui.exchange.excerpt import excerpt_of
from workbench.ui.theme.theme import colours

TRANSLATED = {"system": [{"id": "s", "text": "Be kind.", "translations": {"de": "Sei nett."}}], "purpose": "Hi"}
VARIANTS = {"terse": {"layers": {"purpose": "Be brief."}}}
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


async def exported(name=None):
    press("Ctrl+E")
    export = await dialog("Export")
    if name:
        export.formats.setCurrentRow(list(FORMATS).index(name))
    await text_of(export)
    return export


async def text_of(export):
    await until(lambda: not export.is_working)
    return export.preview.text.text()


async def save_as(export, path):
    await activate(export)
    click(export.save)
    await pick_file("Save the export", path)


async def test_every_format_is_shown_and_copied_and_the_last_is_remembered(opened, server):
    app = await opened({"purpose": "Hello {{ name }}"}, variables={"name": "Ada"})
    click(app.window.header, "Export…")
    export = await dialog("Export")
    for name in FORMATS:
        text = await text_of(export)
        assert (export.formats.chosen, export.preview.problem.text()) == (name, "")
        press("Ctrl+Shift+C")
        assert text and QApplication.clipboard().text() == text
        assert export.notes.isVisible() and export.choices.with_test.isVisible() == FORMATS[name].has_test
        press("Down")
    press("M", "Escape")
    await app.back()
    export = await exported()
    assert "Hello Ada" in export.preview.text.text() and "has no variables" in export.notes.list.text()
    assert export.choices.locale_box.isVisible() is False and server.requests == []
    press("Escape")


async def test_it_starts_on_the_editors_variant_with_unsaved_edits_and_follows_each_choice(opened):
    models = ["test/tiny", {"model": "test/big", "params": {"temperature": 0.25}}]
    app = await opened(TRANSLATED, variants=VARIANTS, models=models, session={"variant": "terse"})
    type_text("Now. ")
    export = await exported("curl")
    assert "Now. Be brief." in export.preview.text.text() and "save the project first" in words_in(export)
    pick(export.choices.variant, "main")
    pick(export.choices.locale_box, "de")
    pick(export.choices.model, "test/big · temperature 0.25")
    text = await text_of(export)
    assert ["Sei nett." in text, "0.25" in text, "brief" in text] == [True, True, False]
    click(export, "Another model…")
    picker = await dialog("Choose a model")
    type_text("other")
    click(picker, "Use this model")
    assert '"other"' in await text_of(export)
    assert export.command.text() == "workbench export p.json --to curl --out p.sh --model test/other --locale de"
    assert (app.page.document.variant, app.page.document.stored.locale) == ("terse", None)
    export.reject()


async def test_a_saved_export_is_named_as_chosen_and_passes_the_check_of_the_command_shown(opened, path):
    await opened(TRANSLATED, variants=VARIANTS, models=[{"model": "test/tiny", "variant": "terse"}])
    export = await exported("python")
    pick(export.choices.locale_box, "de")
    click(export.choices.with_test)
    await text_of(export)
    [beside] = [export.preview.files.itemText(1)]
    pick(export.preview.files, beside)
    assert beside in export.preview.others.text() and "def test" in await text_of(export)
    assert colours().keyword in colours_in(export.preview.text)
    (folder := path.parent / "my app").mkdir()
    await save_as(export, folder / "greeting.py")
    await text_of(export)
    assert all("greeting" in each.name for each in folder.iterdir()) and len(list(folder.iterdir())) > 1
    click(export, "Copy command")
    words = shlex.split(QApplication.clipboard().text())
    assert words[-7:] == ["--out", "my app/greeting.py", "--variant", "main", "--locale", "de", "--with-test"]
    command = [sys.executable, "-m", *words, "--check"]
    checked = await asyncio.to_thread(subprocess.run, command, cwd=path.parent, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    export.reject()


async def test_a_saved_typescript_module_is_run_by_the_command_shown(opened, path, server, node):
    await opened({"purpose": "{{ greeting }}, {{ input }}"}, variables={"greeting": "Hi", "input": 'it\'s "$5"'})
    export = await exported("typescript")
    await save_as(export, path.parent / "my #1.ts")
    await until(export.trial.isVisible)
    click(export.trial, "Copy")
    command = QApplication.clipboard().text().replace("&& node ", f"&& {node} ")
    ran = await asyncio.to_thread(subprocess.run, command, shell=True, capture_output=True, text=True)
    assert ran.stdout == "Hello.\n", ran.stderr
    assert server.requests[-1].body["messages"][-1]["content"] == 'Hi, it\'s "$5"'
    export.reject()


def colours_in(editor):
    return {QColor(look.foreground().color()).name() for look in editor.document().allFormats()}


async def test_saving_asks_about_files_beside_it_and_never_replaces_the_project(opened, path):
    await opened()
    export, before = await exported("python"), path.read_bytes()
    click(export.choices.with_test)
    await text_of(export)
    beside = path.with_name(export.preview.files.itemText(1))
    beside.write_text("mine")
    for answer, is_saved in (("Cancel", False), ("Replace", True)):
        await save_as(export, path.with_name("p.py"))
        question = await dialog("beside the export")
        assert beside.name in words_in(question)
        click(question, answer)
        await text_of(export)
        assert (path.with_name("p.py").exists(), beside.read_text() != "mine") == (is_saved, is_saved)
    export.formats.setCurrentRow(list(FORMATS).index("messages"))
    await text_of(export)
    click(export.save)
    chooser = await dialog("Save the export")
    assert chooser.findChild(QLineEdit, "fileNameEdit").text() == "p.messages.json"
    chooser.setOption(chooser.Option.DontConfirmOverwrite)
    await pick_file("Save the export", path)
    refusal = await dialog("not saved")
    assert "p.json is an open project" in words_in(refusal) and path.read_bytes() == before
    click(refusal, "OK")
    await text_of(export)
    assert export.save.isEnabled()
    export.reject()


async def test_refused_logic_names_its_line_and_can_be_frozen_for_that_format(opened):
    await opened({"purpose": "Count:\n{{ words | length * 2 }}"}, variables={"words": ["a", "b"]})
    export = await exported("langfuse")
    assert "line 2" in export.preview.problem.text() and "--" not in export.preview.problem.text()
    assert not (export.copy.isEnabled() or export.save.isEnabled())
    click(export, "Freeze at today's values")
    assert "Count:\\n4" in await text_of(export)
    assert "Frozen" in export.notes.list.text() and export.command.text().endswith("--freeze")
    export.formats.setCurrentRow(list(FORMATS).index("dotprompt"))
    assert (await text_of(export), "--freeze" in export.command.text()) == ("", False)
    export.reject()


async def test_a_fault_in_the_prompt_shows_in_place_and_leads_to_its_block(opened):
    app = await opened({"system": "{% if %}", "purpose": "Hi"})
    export = await exported("messages")
    assert "System" in export.preview.problem.text()
    assert not (export.copy.isEnabled() or export.save.isEnabled())
    click(export, "Go to the problem")
    await app.back()
    await until(app.editor("system").hasFocus)


async def test_a_slow_export_neither_holds_up_nor_replaces_a_later_one(opened, monkeypatch):
    await opened(cases=[{"input": "a"}])
    export, real = await exported("messages"), exporting.export
    started, let_go, outcomes = threading.Event(), threading.Event(), []

    def slow_batch(name, order, bench):
        if name != "batch":
            return real(name, order, bench)
        started.set()
        let_go.wait(30)
        try:
            return real(name, order, bench)
        except Exception as error:
            outcomes.append(type(error).__name__)
            raise

    monkeypatch.setattr(exporting, "export", slow_batch)
    press("Down")
    await until(started.is_set)
    assert not (export.copy.isEnabled() or export.save.isEnabled())
    press("Down")
    await text_of(export)
    let_go.set()
    assert await until(lambda: outcomes) == ["_UnwantedError"]
    assert json.loads(export.preview.text.text())["name"] == "tiny"
    export.reject()


async def test_a_large_picture_is_shortened_on_screen_only_and_a_binary_file_is_only_named(opened, path):
    path.with_name("big.png").write_bytes(PNG + bytes(1_500_000))
    await opened({"purpose": [{"image": "big.png"}, "What is it?"]})
    export = await exported("messages")
    on_screen = export.preview.text.toPlainText()
    assert len(on_screen) < 5000 and "What is it?" in on_screen and "shortened" in words_in(export)
    click(export.copy)
    assert len(copied := QApplication.clipboard().text()) > 2_000_000 and json.loads(copied)
    export.formats.setCurrentRow(list(FORMATS).index("deskllm"))
    await text_of(export)
    pick(export.preview.files, export.preview.files.itemText(1))
    assert "not text" in await text_of(export) and (export.copy.isEnabled(), export.save.isEnabled()) == (False, True)
    export.reject()


async def test_the_command_says_when_it_would_write_something_else(opened):
    await opened(TRANSLATED, locale="de", models=["test/tiny", {"model": "test/tiny", "params": {"seed": 1}}])
    export = await exported("messages")
    assert "add --check" in export.command_hint.text()
    pick(export.choices.locale_box, "Default text")
    assert "Be kind." in await text_of(export) and "--locale" in export.command.text()
    assert "add --check" in export.command_hint.text()
    pick(export.choices.model, "test/tiny · seed 1")
    assert "first column" in export.command_hint.text()
    export.reject()


@pytest.mark.parametrize(
    ("text", "language", "lines"),
    [
        ('{"a": "😀"}\n' * 20_000, "json", 20_000),
        ('x = "' + "y" * 50_000 + '"\r\nz = 1', "python", 2),
        ("---\nname: a\n---\n" + "{{ b }}" * 9000 + "\n", "jinja", 4),
        ("", "", 0),
    ],
    ids=["many lines", "a long line", "front matter", "empty"],
)
def test_an_excerpt_is_short_but_copies_as_the_whole(text, language, lines):
    excerpt = excerpt_of(text, language)
    assert "".join(piece.text if piece.copied is None else piece.copied for piece in excerpt.pieces) == text
    assert sum(len(piece.text) for piece in excerpt.pieces) < 40_000
    assert (excerpt.lines, excerpt.is_whole) == (lines, not text)
