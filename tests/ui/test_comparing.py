import asyncio
import json
import math

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from tests.support.server import event, fails, says
from tests.support.window import activate, choose, click, dialog, fill, pick_file, press, type_text, until, words_in
from workbench.core.answer import Answer, Token
from workbench.ui.widgets.answer_pieces import placed_tokens


def sent(server):
    return sorted(request.body["messages"][0]["content"] for request in server.requests)


async def test_a_variant_is_made_edited_run_beside_main_and_promoted(opened, server, path):
    app = await opened({"system": "Be kind.", "purpose": "Hi"})
    await choose(app.window.header.variant, "New variant…")
    await dialog("New variant")
    type_text("terse\n")
    await app.back()
    await until(lambda: len(app.columns) == 2)
    fill(app.editor("system"), "Be brief.")
    panes = app.author.layers.panes
    assert (panes["system"].chips.overridden.isVisible(), panes["purpose"].chips.overridden.isVisible()) == (
        True,
        False,
    )
    assert await app.preview() == "Be brief.\n\nHi"
    await app.run()
    assert (sent(server), [column.variant.text() for column in app.columns]) == (
        ["Be brief.", "Be kind."],
        ["main ▾", "terse ▾"],
    )
    assert list(app.saved_form["variants"]["terse"]["blocks"].values()) == [{"text": "Be brief."}]

    await choose(panes["system"].chips.overridden, "Take it from main again")
    assert app.texts("system") == ["Be kind."]
    press("Ctrl+Z")
    await choose(app.window.header.variant, "Promote to main")
    assert (app.texts("system"), app.window.header.variant.text()) == (["Be brief."], "Variant: main ▾")
    await app.preview()
    assert [(column.variant.text(), column.changed_mark.isHidden()) for column in app.columns] == [
        ("former-main ▾", True),
        ("main ▾", True),
    ]
    await choose(app.window.header.variant, "former-main")
    assert await app.window.files.save(app.page)
    assert (app.texts("system"), json.loads(path.read_bytes())["session"]["variant"]) == (["Be kind."], "former-main")


async def test_an_error_in_another_variant_is_named_and_shown(opened, server):
    variants = {"v": {"layers": {"purpose": "{{ nope }}"}}}
    app = await opened(variants=variants, models=["test/tiny", {"model": "test/tiny", "variant": "v"}])
    press("Ctrl+Return")
    await until(lambda: "In v: Purpose, line 1" in app.author.refusal.text())
    click(app.author.refusal, "Show")
    assert (app.editor("purpose").selected_text(), server.requests) == ("nope", [])


async def test_a_column_has_parameters_of_its_own(opened, server):
    app = await opened(params={"temperature": 1, "seed": 5}, models=["test/a", "test/b"])
    await choose(app.columns[1].menu, "Parameters of this column…")
    fields = app.author.parameters.fields
    fill(fields["temperature"].editor, "0.5")
    click(fields["seed"].unset)
    assert app.columns[1].own_parameters.text() == "temperature 0.5 · seed unset"
    await app.run()
    bodies = {
        request.body["model"]: (request.body["temperature"], request.body.get("seed")) for request in server.requests
    }
    assert bodies == {"a": (1, 5), "b": (0.5, None)}
    click(fields["seed"].inherit)
    assert app.saved_form["models"][1] == {"model": "test/b", "params": {"temperature": 0.5}}


async def test_an_output_schema_is_set_in_the_panel_and_sent(opened, server):
    app = await opened()
    press("Ctrl+Shift+P")
    fill(app.author.parameters.fields["output_schema"].editor, '{"type": "object"}')
    await app.run()
    assert server.requests[0].body["response_format"]["json_schema"]["schema"] == {"type": "object"}


async def test_one_button_mends_a_refused_parameter_and_another_a_refused_prefix(opened, server):
    app = await opened({"purpose": "Hi", "prefix": "A"}, params={"temperature": 0.4})
    server.script = [
        fails(400, "Unsupported parameter: 'temperature' is not supported with this model.", param="temperature"),
        fails(400, "This model does not support assistant message prefill."),
        says("A fine answer"),
    ]
    await app.run()
    click(app.column, "Leave out temperature and run again")
    await until(lambda: "prefill" in words_in(app.column))
    click(app.column, "Emulate the prefix and run again")
    await until(lambda: app.column.answer and app.column.answer.text == "A fine answer")
    assert app.saved_form["models"] == [{"model": "test/tiny", "params": {"temperature": None}, "prefix": "emulated"}]
    await app.preview()
    click(app.column.adapted)
    assert "The prefix is emulated" in app.column.adaptations.text()


async def test_samples_are_compared_starred_and_made_an_example(opened, server):
    app = await opened()
    server.script = [says("a red pen"), says("a green pen"), says("a blue pen")]
    await choose(app.column.menu, "Sample", "3 times")
    await until(lambda: app.column.position.text() == "3/3")
    await choose(app.column.menu, "Compare with another…")
    compare = await dialog("Compare")
    compare.new.setCurrentIndex(2)
    assert compare.text.toPlainText() == "a bluered pen"
    click(compare, "Close")
    await app.back()
    click(app.column.older)
    click(app.column.star)
    await app.preview()
    await choose(app.column.menu, "Add as an example")
    assert app.saved_form["layers"]["instruction"][0]["examples"] == [{"input": "Hi", "output": "a green pen"}]
    await choose(app.column.menu, "Clear all but favourites")
    assert [answer.text for answer in app.page.document.answers(app.column.entry.key)] == ["a green pen"]


async def test_eight_columns_fill_the_window_and_scroll_together(opened, server):
    app = await opened(models=[f"test/m{number}" for number in range(8)])
    server.script = [says("line\n" * 300)]
    await app.run()
    press("Ctrl+Shift+A")
    await until(lambda: app.author.answers.size() == app.author.size())
    await until(lambda: len({column.y() for column in app.columns}) == 2)
    app.window.commands.actions["scroll_together"].trigger()
    bars = [column.body.text.verticalScrollBar() for column in app.columns]
    bars[0].setValue(100)
    assert ({bar.value() for bar in bars}, len(server.requests), app.author.answers.add.isVisible()) == (
        {100},
        8,
        False,
    )


def token(text, probability, **others):
    odds = [{"token": each, "logprob": math.log(chance)} for each, chance in {text: probability, **others}.items()]
    return event(
        {"choices": [{"delta": {"content": text}, "logprobs": {"content": [{**odds[0], "top_logprobs": odds}]}}]}
    )


async def test_a_token_is_coloured_and_the_answer_goes_on_from_an_alternative(opened, server, path):
    app = await opened(params={"logprobs": 2})
    server.script = [says(token("{{ ", 0.99), token("red", 0.3, blue=0.2), token("!", 0.6)), says("?")]
    await app.run()
    text = app.column.body.text
    assert (
        len({text.document().find(word).charFormat().background().color().name() for word in ("{{", "red", "!")}) == 3
    )
    cursor = text.document().find("re")
    QTest.mouseClick(text.viewport(), Qt.LeftButton, pos=text.cursorRect(cursor).center() - QPoint(2, 0))
    menu = QApplication.activePopupWidget()
    assert [action.text() for action in menu.actions()[1:]] == ["red\t30.0%", "blue\t20.0%"]
    menu.close()
    menu.actions()[2].trigger()
    await activate(app.window)
    await until(lambda: app.column.answer and app.column.answer.text == "{{ blue?")
    assert server.requests[1].body["messages"][-1] == {"role": "assistant", "content": "{{ blue"}
    assert await app.window.files.save(app.page)
    assert '"logprob"' not in path.read_text()


async def test_pictures_come_from_a_file_the_clipboard_and_a_drop(opened, server, path, tmp_path_factory):
    app = await opened()
    image, elsewhere = QImage(4, 4, QImage.Format_RGB32), tmp_path_factory.mktemp("elsewhere")
    image.fill(Qt.red)
    for name in ("chosen.png", "dropped.bmp"):
        image.save(str(elsewhere / name))
    QApplication.clipboard().setImage(image)
    press("Ctrl+V")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(elsewhere / "dropped.bmp")])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(app.window, kind(QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    await choose(app.author.layers.panes["purpose"].menu, "Add a picture…")
    await pick_file("Add a picture", elsewhere / "chosen.png")
    await app.back()
    await until(lambda: len(app.author.layers.panes["purpose"].views) == 4)
    await app.run()
    assert sorted(each.name for each in path.parent.glob("*.png")) == ["chosen.png", "dropped.png", "picture.png"]
    assert [part["type"] for part in server.requests[0].body["messages"][0]["content"]] == ["text", *["image_url"] * 3]
    assert not app.view("purpose", 1).body.caption.pixmap().isNull()


async def test_the_picker_takes_a_price_and_hints_at_a_retired_models_successor(opened, server):
    app = await opened(preset="openai")
    click(app.column.model)
    picker = await dialog("Choose a model")
    await until(picker.models.chosen)
    assert picker.models.list.currentItem().text(1).endswith("price unknown")
    click(picker.price)
    await dialog("Price")
    type_text("1000")
    press("Tab")
    type_text("$2000\n")
    await until(lambda: picker.models.list.currentItem().text(1).endswith("$1000 / $2000"))
    await dialog("Choose a model")
    fill(picker.models.field, "gpt-4-turbo-preview")
    assert "gpt-6" in picker.retirement.text()
    click(picker, "Cancel")
    await app.back()
    await app.run()
    assert app.column.figures.text().endswith("$0.025")
    await until(lambda: app.window.status.spending.text() == "1 call · 11 → 7 tokens · $0.025")


async def test_a_run_is_starred_found_in_the_history_view_and_restored(opened, services):
    app = await opened({"purpose": "First"}, variants={"v": {"params": {"seed": 1}}})
    await app.run()
    click(app.column.star)
    fill(app.editor("purpose"), "Second")
    await choose(app.window.header.variant, "v")
    click(app.window.header.views, "History")
    table = app.page.history.listing.table
    await until(lambda: table.model().rowCount() == 1)
    assert services.history.resolve(app.column.answer.id).starred
    table.selectRow(0)
    restore = await until(
        lambda: [
            b
            for b in app.page.history.findChildren(QAbstractButton)
            if b.text().startswith("Restore") and b.isVisible()
        ]
    )
    click(restore[0])
    await until(lambda: app.page.view == "author")
    assert (app.page.view, app.page.document.variant, app.texts("purpose")) == ("author", "main", ["First"])
    assert app.saved_form["variants"] == {"v": {"params": {"seed": 1}}}


def test_the_odds_of_the_reasoning_are_not_taken_for_the_answers():
    written = [("<think>", 0), ("Yes", -3), ("?", 0), ("</think>", 0), ("Yes", -0.01)]
    tokens = [Token(token=text, logprob=logprob) for text, logprob in written]
    answer = Answer(id="a", model="m", text="Yes", reasoning="Yes?", finish="stop", tokens=tokens)
    assert placed_tokens(answer) == {0: tokens[-1]}


async def test_a_variants_marks_do_not_push_the_layers_out_of_view(opened):
    app = await opened({"original_desk": "Schema", "purpose": "Hi"}, variants={"v": {}}, session={"variant": "v"})
    app.window.resize(1000, 720)
    press("Ctrl+3")
    type_text("x")
    await app.preview()
    pane = app.author.layers.panes["original_desk"]
    await asyncio.sleep(0.1)
    assert pane.chips.overridden.isVisible()
    assert pane.menu.mapTo(app.author.layers, pane.menu.rect().topRight()).x() < app.author.layers.width()


async def test_the_end_of_an_answer_stays_in_view_when_notes_appear(opened, server):
    app = await opened()
    gate = server.gate()
    server.script = [says("line\n" * 99, gate, finish="length")]
    press("Ctrl+Return")
    bar = app.column.body.text.verticalScrollBar()
    await until(lambda: bar.value() == bar.maximum() > 50)
    streaming = bar.maximum()
    gate.set()
    await until(lambda: bar.value() == bar.maximum() > streaming)


async def test_history_shows_one_version_for_one_prompt_and_its_star_reaches_the_column(opened, services):
    app = await opened(variants={"v": {}})
    await app.run()
    await choose(app.window.header.variant, "v")
    type_text("only in v")
    await app.run()
    first, second = (services.history.resolve(answer.id) for answer in app.page.document.answers(app.column.entry.key))
    assert first.version == second.version != ""
    click(app.window.header.views, "History")
    app.page.history.listing.table.star_toggled.emit(second)
    assert app.column.answer.favourite
