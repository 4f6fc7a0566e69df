import json

import pytest
from PySide6.QtCore import Qt

from tests.support.evaluations import EQUALS, asked, words
from tests.support.server import says
from tests.support.window import (
    activate,
    choose,
    click,
    dialog,
    fill,
    pick,
    pick_file,
    press,
    type_text,
    until,
    words_in,
)
from workbench.project.checks import KINDS
from workbench.ui.checks.kinds import kind_words


async def test_cases_are_typed_pasted_removed_and_undone(bench, qapp):
    app = await bench(cases=[], checks=[])
    assert "Add some cases." in words_in(app.test.summary)
    app.click_cell(0, 1)
    type_text("007 {{ x")
    press("Tab")
    type_text("seven\n")
    await app.settled()
    assert app.saved_form["cases"] == [{"input": "007 {{ x", "expected": "seven"}]
    qapp.clipboard().setText('Expected\tInput\r\nb\t"two\nlines"\r\n')
    press("Ctrl+V")
    await app.settled()
    assert app.rows[1][1:3] == ["two ↵ lines", "b"]
    app.click_cell(0, 0)
    press("Delete")
    assert app.saved_form["cases"] == [{"expected": "b", "input": "two\nlines"}]
    press("Ctrl+Z")
    await app.settled()
    assert len(app.rows) == 2


async def test_a_case_that_cannot_be_read_stays_in_the_table_to_be_mended(bench):
    app = await bench({"purpose": "{{ items | join }}"}, variables={"items": []}, cases=[{"items": [1]}], checks=[])
    app.click_cell(0, 1)
    type_text("[2")
    await app.settled()
    assert "write it as JSON" in app.test.advice.text()
    type_text("]\n")
    await app.run_cases()
    assert app.rows == [["1", "[2]", "– 2"]]


async def test_a_run_includes_the_cell_that_is_being_typed(bench, server):
    app = await bench(cases=[])
    app.click_cell(0, 1)
    type_text("draft 41")
    await app.run_cases()
    assert [asked(request.body) for request in server.requests] == ["draft 41"]


async def test_a_linked_file_shows_how_it_is_read_and_is_read_again_when_it_changes(bench, tmp_path, tmp_path_factory):
    app, file = await bench(cases=[]), tmp_path_factory.mktemp("elsewhere") / "export.csv"
    file.write_bytes("本周的工单\r\n\r\nText;Label;Note\r\n我的密码忘了，怎么办;007;x\r\n".encode("gbk"))
    await choose(app.test.cases.menu, "Link a file…")
    await pick_file("Link a file", file)
    reading = await dialog("How export.csv is read")
    await until(reading.ok.isEnabled)
    guesses = [reading.settings[name].currentText() for name in ("encoding", "separator", "header_row")]
    assert guesses == ["gb18030 (guessed)", "semicolon (guessed)", "row 3 (guessed)"]
    assert [box.currentText() for box in reading.targets.values()] == ["→ input", "→ expected", "→ note"]
    pick(reading.targets["Note"], "Leave out")
    await until(reading.ok.isEnabled)
    click(reading.ok)
    await app.back()
    await until(lambda: app.rows == [["1", "我的密码忘了，怎么办", "007", ""]])
    assert app.saved_form["cases"] == {"file": "export.csv", "map": {"Text": "input", "Label": "expected", "Note": ""}}
    (tmp_path / "export.csv").write_text("Text,Label\na,b\nc,d\n")
    await until(lambda: len(app.rows) == 2)


async def test_an_ambiguous_file_is_settled_from_its_error(bench, tmp_path):
    (tmp_path / "c.csv").write_text("a;b,c\n1;2,3\n")
    app = await bench(cases="c.csv", checks=[])
    assert "Choose the separator" in app.test.advice.text() and not app.window.header.run_cases.isEnabled()
    click(app.test.advice, "How the file is read…")
    reading = await dialog("How c.csv is read")
    await until(reading.problem.isVisible)
    pick(reading.settings["separator"], "semicolon")
    await until(reading.ok.isEnabled)
    pick(reading.targets["b,c"], "→ input")
    await until(reading.ok.isEnabled)
    click(reading.ok)
    await app.back()
    await until(lambda: app.rows == [["1", "1", "2,3", ""]] and app.window.header.run_cases.isEnabled())


async def test_an_answer_is_saved_as_a_case_from_author_and_from_history(opened, server):
    server.script = [says("one\n"), says("two")]
    app = await opened({"purpose": "{{ input }}"}, variables={"input": "first"})
    await app.run()
    await app.preview()
    await choose(app.column.menu, "Save as test case…")
    form = await dialog("Save as test case")
    click(form.must_pass)
    click(form, "Save")
    await app.back()
    fill(app.author.variables.rows["input"].field, "second")
    await app.run()
    fill(app.author.variables.rows["input"].field, "third")
    press("Ctrl+Shift+H")
    await until(lambda: app.page.history.details.run)
    click(app.page.history.details.as_case)
    click(await dialog("Save as test case"), "Save")
    await app.back()
    first = {"input": "first", "expected": "one", "__must_pass": True}
    assert app.saved_form["cases"] == [first, {"input": "second", "expected": "two"}]


async def test_generated_cases_are_reviewed_before_they_are_added(bench, server):
    lines = ['```json\n{"input": "w0", "expected": "w0"}\n', '{"input": "a", "expected": "A"}\n{"input": "lacks"}\n']
    server.script = [says(*lines, '{"Input": "b", "expected": 2}\n{"input": "cut')]
    app = await bench({"system": "Repeat it."}, preset="custom")
    await choose(app.test.cases.menu, "Generate with a model…")
    generation = await dialog("Generate cases")
    click(generation.start)
    await until(lambda: "Read them" in generation.notice.text())
    assert generation.rows() == [["a", "A"], ["b", "2"]] and "Repeat it." in asked(server.requests[0].body)
    generation.grid.item(0, 0).setCheckState(Qt.Unchecked)
    click(generation, "Add 1 case")
    await app.back()
    await until(lambda: app.saved_form["cases"][3:] == [{"input": "b", "expected": "2", "__tags": ["generated"]}])


async def test_a_check_is_made_in_its_form_and_tried_on_an_answer(bench):
    app = await bench()
    click(app.test.cases.checks)
    checks = await dialog("Checks")
    await choose(checks.add, "Measure", "Number")
    await activate(checks)
    fields = checks.form.fields
    fill(fields["value"], "10")
    fill(fields["tolerance"], "a bit")
    click(checks, "OK")
    assert checks.isVisible() and "tolerance" in checks.problem.text()
    fill(fields["tolerance"], "0.5")
    pick(fields["extract"], "Its last number")
    fill(checks.answer, "About 12.")
    await until(lambda: "expected 10 ± 0.5, got 12" in words_in(checks.marks))
    click(checks, "OK")
    await app.back()
    number = {"type": "number", "value": "10", "tolerance": 0.5, "extract": "number"}
    await until(lambda: app.saved_form["checks"] == [*EQUALS, number])


async def test_the_form_has_every_type_and_field_and_changes_nothing_unasked(bench):
    stored = [
        {"type": "one-of", "value": ["a, b"], "not": True, "later": 1},
        {"type": "equals", "value": {"n": 1}, "extract": {"regex": "(.*)"}, "engine": "static"},
        {"type": "sql", "value": "SELECT 1", "setup": ["CREATE TABLE t (a);", "CREATE TABLE u (a);"]},
    ]
    app = await bench(checks=stored)
    click(app.test.cases.checks)
    checks = await dialog("Checks")
    for row in (2, 1, 0):
        checks.list.setCurrentRow(row)
    for name, kind in KINDS.items():
        pick(checks.form.fields["type"], kind_words()[name].title)
        shown = {field for field, widget in checks.form.fields.items() if widget.isVisible()}
        assert shown == {"type", "name", "not", *kind.settings, *(["value"] if kind.value else [])}
    pick(checks.form.fields["type"], "One of")
    click(checks, "OK")
    await app.back()
    assert not app.page.document.is_edited


@pytest.mark.parametrize("typed_id", ["mine", "taken"])
async def test_a_case_has_a_form_for_its_tags_and_id(bench, typed_id):
    app = await bench(cases=[{"input": "a", "expected": 1}, {"input": "b", "expected": 2, "__id": "taken"}])
    app.click_cell(0, 0)
    app.test.commands.edit_current()
    form = await dialog("Edit case")
    fill(form.tags, "x, y")
    fill(form.id, typed_id)
    click(form, "Save")
    if typed_id == "taken":
        assert "already has the id" in form.problem.text()
        form.reject()
    await app.back()
    changes = {"__id": "mine", "__tags": ["x", "y"]} if typed_id == "mine" else {}
    assert app.saved_form["cases"][0] == {"input": "a", "expected": 1, **changes}


async def test_an_open_case_is_followed_when_the_file_is_reloaded_under_it(bench, path):
    first, second = words(2)
    app = await bench(cases=[first, second])
    app.click_cell(1, 0)
    app.test.commands.edit_current()
    form = await dialog("Edit case")
    fill(form.tags, "x")
    for cases in ([first], [second, first]):
        path.write_text(json.dumps(app.saved_form | {"cases": cases}))
        app.page.storage.check_file()
        click(form, "Save")
        assert second in cases or "changed on disk" in form.problem.text()
    await app.back()
    assert app.saved_form["cases"] == [{**second, "__tags": ["x"]}, first]


async def test_a_sheet_is_pasted_after_a_click_in_the_new_row_and_nothing_is_no_edit(bench, qapp):
    app = await bench(cases=[])
    app.click_cell(0, 0)
    press("Ctrl+V")
    assert "holds no text" in app.test.notice.text() and not app.page.document.is_edited
    qapp.clipboard().setText("a\t1\nb\t2\n")
    press("Ctrl+V")
    assert app.saved_form["cases"] == [{"input": "a", "expected": "1"}, {"input": "b", "expected": "2"}]


@pytest.mark.parametrize(("waits", "key"), [(True, "Return"), (False, "Return"), (True, "Tab")])
async def test_cases_are_typed_one_after_another_without_the_mouse(bench, waits, key):
    app = await bench(cases=[])
    for text in ("a", "b"):
        type_text(text)
        if waits:
            await app.settled()
        press("Tab")
        type_text("1")
        press(key)
    assert app.saved_form["cases"] == [{"input": "a", "expected": "1"}, {"input": "b", "expected": "1"}]


async def test_a_case_stays_under_the_cursor_while_typing_takes_it_out_of_the_filter(bench):
    app = await bench(cases=words(3, capitals=3))
    await app.run_cases()
    click(app.test.cases.showing, "Failed")
    app.click_cell(0, 1)
    type_text("x")
    await app.settled()
    press("Tab")
    type_text("y\n")
    await until(lambda: [row[1] for row in app.rows] == ["w1", "w2"])
    assert app.saved_form["cases"] == [{"input": "x", "expected": "y"}, *words(3, capitals=3)[1:]]


async def test_a_table_that_lags_or_runs_changes_no_case(bench, server):
    server.script = [says(server.gate())]
    app = await bench()
    for _ in range(2):
        app.click_cell(0, 0)
        press("Delete")
    await app.settled()
    press("Ctrl+Shift+Return")
    await until(lambda: server.requests)
    app.click_cell(0, 1)
    type_text("lost")
    press("Delete")
    assert app.saved_form["cases"] == words(3)[1:] and "once the run has ended" in app.test.notice.text()


async def test_a_cell_that_grows_shows_all_its_lines(bench, qapp):
    app = await bench()
    app.click_cell(0, 1)
    type_text("one")
    press("Shift+Return")
    type_text("two")
    await app.settled()
    assert qapp.focusWidget().firstVisibleBlock().text() == "one"


async def test_f2_edits_a_cell_and_find_goes_to_the_filter(bench):
    app = await bench()
    app.click_cell(0, 1)
    press("F2")
    assert app.page.view == "test" and app.test.cases.table.is_editing
    press("Return", "Ctrl+F")
    type_text("w2")
    assert [row[1] for row in app.rows] == ["w2"]


async def test_a_column_added_to_an_empty_table_joins_those_on_show(bench):
    app = await bench(cases=[])
    await choose(app.test.cases.menu, "Add a column…")
    await dialog("Add column")
    type_text("tone\n")
    await app.back()
    await until(lambda: app.test.cases.model.names == ("input", "expected", "tone"))
