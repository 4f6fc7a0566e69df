import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.support.evaluations import EQUALS, LOUD, asked, echo, words
from tests.support.server import fails, says
from tests.support.window import choose, click, dialog, fill, pick_file, press, until, words_in
from workbench.calls.prices import Price
from workbench.evaluation.summary import summarise
from workbench.project import edits
from workbench.project.checks import Check
from workbench.ui.test import live
from workbench.ui.widgets.styled_text import StyledText


async def test_a_run_ends_in_a_verdict_and_the_cases_that_changed(bench, server):
    app = await bench(cases=words(10, capitals=9), variants=LOUD)
    assert app.window.header.run_cases.text() == "▶  Run 20 calls   free"
    await app.run_cases()
    assert "“loud” beats “main” by 80.0 points." in words_in(app.test.summary)
    assert app.test.progress.text.text() == "Finished: 20 calls, 0 from the cache, 0 errors, free"
    click(app.test.cases.showing, "Broke")
    assert app.rows == [["10", "w9", "w9", "✓ w9", "✗ W9"]]
    app.click_cell(0, 4)
    details = app.test.details
    await until(lambda: details.text.toPlainText() == "w9W9")
    assert (details.chip.text(), details.marks.marks[0].reason) == ("broke", "expected “w9”, got “W9”")
    click(details.request)
    shown = await dialog("Request")
    assert '"content": "Shout."' in shown.findChildren(StyledText)[0].text()
    shown.accept()
    await app.back()
    await app.run_cases()
    assert "nothing has changed" in app.test.notice.text() and len(server.requests) == 20


async def test_cases_are_filtered_and_sorted_and_keep_their_selection(bench):
    app = await bench(cases=words(12, capitals=1))
    await app.run_cases()
    app.click_cell(11, 0)
    fill(app.test.cases.words, "w1")
    assert [row[1] for row in app.rows] == ["w1", "w10", "w11"] and app.test.cases.table.chosen() == [11]
    app.test.cases.words.clear()
    header = app.test.cases.table.horizontalHeader()
    for first in ("✗ w0", "✓ w9"):
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=app.cell_centre(0, 3))
        assert app.rows[0][3] == first


async def test_an_edit_is_compared_with_the_version_before_or_a_pinned_one(bench, start, path):
    app = await bench({"system": "Calm."}, cases=words(8, capitals=7))
    await app.run_cases()
    await choose(app.test.summary.against, "Pin this run")
    await until(lambda: app.page.document.session.pinned)
    for system in ("Quiet.", "Shout."):
        press("Ctrl+1")
        fill(app.editor("system"), system)
        await app.run_cases()
    assert "It fixes 7 cases and breaks 1" in words_in(app.test.summary)
    assert (app.rows[0][-1], app.rows[7][-1]) == ("✓ (fixed) W0", "✗ (broke) W7")
    assert (
        app.test.live.summary.saved.title
        == app.test.live.evaluation.bench.earlier.pinned(app.page.document.session.pinned).title
    )
    await choose(app.test.summary.against, "The run before the last edit")
    press("Ctrl+1")
    fill(app.editor("system"), "Shout!")
    await app.run_cases()
    assert "It fixes 1 case and breaks 7" in words_in(app.test.summary)


async def test_unchecked_offers_a_check_that_costs_no_call(bench, server):
    app = await bench(checks=[])
    await app.run_cases()
    assert "Nothing was checked." in words_in(app.test.summary) and app.rows[0][3] == "– w0"
    click(app.test.advice, "Check that answers equal it")
    await app.settled()
    assert (app.rows[0][3], app.saved_form["checks"], len(server.requests)) == ("✓ w0", EQUALS, 3)
    press("Ctrl+Z")
    await app.settled()
    assert (app.page.view, app.rows[0][3]) == ("test", "– w0")


async def test_a_ruling_counts_is_saved_and_scores_the_judge(bench, server, start, path):
    server.script = [lambda body: says("VERDICT: PASS") if "<rubric" in asked(body) else echo(body)]
    app = await bench(checks=[{"type": "rubric", "value": "Kind?"}])
    await app.run_cases()
    for row, ruling in ((0, app.test.details.fails), (1, app.test.details.passes)):
        app.click_cell(row, 3)
        click(ruling)
    await until(lambda: "agreed with 1 of your 2 rulings" in words_in(app.test.summary))
    press("Ctrl+S")
    await until(lambda: not app.page.document.is_modified)
    again = await start(path)
    press("Ctrl+Shift+T")
    await again.settled()
    assert again.rows[0][3] == "✗ (ruled) w0" and "66.7%" in words_in(again.test.summary)


async def test_a_ruling_counts_though_a_summary_was_under_way(bench, server, monkeypatch):
    app = await bench()
    await app.run_cases()
    app.click_cell(0, 3)
    reached, gate = server.gate(), server.gate()
    monkeypatch.setattr(
        live, "summarise", lambda *given, **options: (summarise(*given, **options), reached.set(), gate.wait())[0]
    )
    app.test.live.refresh(again=True)
    await until(reached.is_set)
    click(app.test.details.fails)
    gate.set()
    await app.settled()
    assert "66.7%" in words_in(app.test.summary)


async def test_a_run_shows_progress_but_no_verdict_and_can_be_stopped(bench, server):
    never = server.gate()
    server.script = [lambda body: says(never) if asked(body) == "w1" else echo(body)]
    app = await bench(variants=LOUD)
    click(app.window.header.run_cases)
    await until(lambda: app.test.progress.text.text().startswith("4 of 6"))
    assert "The verdict comes when the run ends." in words_in(app.test.summary) and app.rows[2][4] == "✗ W2"
    press("Escape")
    await app.settled()
    assert app.test.progress.text.text().startswith("Stopped") and "Run 2 calls" in app.window.header.run_cases.text()


async def test_a_bad_key_stops_its_column_and_only_errors_are_run_again(bench, server):
    server.script = [lambda body: fails(401, "Bad key.") if body["model"] == "large" else echo(body)]
    app = await bench(models=["test/tiny", "test/large"], cases=words(200))
    await app.run_cases()
    assert "large was stopped" in app.test.notice.text() and len(server.requests) < 240
    server.script, server.requests = [echo], []
    await app.run_cases()
    assert {request.body["model"] for request in server.requests} == {"large"} and app.rows[199][4] == "✓ w199"


async def test_some_cases_can_be_run(bench, server):
    app = await bench(cases=[{**case, "__tags": ["last"] * (n == 5)} for n, case in enumerate(words(6, capitals=1))])
    app.click_cell(0, 0)
    press("Ctrl+Return")
    await app.settled()
    await choose(app.window.header.run_some, "Run the cases tagged", "last")
    await app.settled()
    assert [row[3] for row in app.rows] == ["✗ w0", "", "", "", "", "✓ w5"]
    await choose(app.window.header.run_some, "Repeats: 1", "3")
    await app.settled()
    await choose(app.window.header.run_some, "Run the failing cases")
    await app.settled()
    assert [asked(request.body) for request in server.requests] == ["w0", "w5", "w0", "w0"]
    assert app.rows[0][3] == "✗ 0/3 w0"


async def test_a_cost_that_was_not_on_show_is_confirmed_and_the_cap_holds(bench, server, services):
    services.prices.set("test/tiny", Price(0, 100_000))
    app = await bench(params={"max_tokens": 7})
    await choose(app.window.header.run_some, "Cap on spending: none…")
    fill((await dialog("Cap on spending")).findChild(QLineEdit), "1.5\n")
    await app.back()
    press("Ctrl+Shift+E", "Ctrl+Shift+Return")
    question = await dialog("Make 3 calls, ≈ $2.10?")
    assert server.requests == []
    click(question, "Run")
    await app.back()
    await app.settled()
    assert len(server.requests) == 2 and "cap of $1.5" in app.test.notice.text()
    assert app.test.progress.text.text().startswith("Stopped")


@pytest.mark.parametrize(("choice", "calls"), [("Do not run it", 0), ("Allow", 3)])
async def test_code_is_shown_before_it_runs(bench, server, tmp_path, choice, calls):
    (tmp_path / "c.py").write_text("def ok(answer, values):\n    open('ran', 'w').close()\n    return True\n")
    app = await bench(checks=[{"type": "python", "value": "c.py:ok"}])
    click(app.window.header.run_cases)
    click(await dialog("Allow this code"), choice)
    await app.back()
    await app.settled()
    assert (len(server.requests), (tmp_path / "ran").exists()) == (calls, bool(calls))


async def test_a_case_opens_in_author_with_its_variant_answer_and_marks(bench, server):
    cases = [{"input": "w0", "expected": "w0", "__expected": "contains: 0"}]
    app = await bench(cases=cases, variants=LOUD, models=["test/tiny", {"model": "test/tiny", "variant": "loud"}])
    await app.run_cases()
    app.click_cell(0, 4)
    click(app.test.details.open)
    await until(lambda: app.page.view == "author")
    assert "Shout." in await app.preview() and "w0" in await app.preview()
    column = app.columns[1]
    await until(lambda: [mark.status for mark in column.checks.marks.marks] == ["failed", "passed"])
    assert (column.body.text.text(), len(server.requests)) == ("W0", 2)
    fill(app.author.variables.rows["expected"].field, "W0")
    await until(lambda: [mark.status for mark in column.checks.marks.marks] == ["passed"])


async def test_a_variant_that_no_column_sends_gets_one_when_its_case_is_opened(bench):
    app = await bench(variants=LOUD)
    await app.run_cases()
    app.click_cell(0, 4)
    click(app.test.details.open)
    await until(lambda: len(app.columns) == 2 and app.columns[1].body.text.text() == "W0")
    assert app.columns[1].entry.variant == "loud"
    press("Ctrl+Z")
    assert len(app.columns) == 1 and not app.page.document.is_edited


async def test_a_small_window_shows_four_columns_figures_and_a_failed_must_pass_case(bench):
    app = await bench(cases=[{**words(1)[0], "__must_pass": True}], variants=LOUD, models=["test/tiny", "test/large"])
    app.window.resize(1280, 720)
    await app.run_cases()
    assert "must-pass case failed in loud · tiny, loud · large." in words_in(app.test.summary)
    table = app.test.summary.table
    await until(lambda: table.viewport().rect().contains(table.visualItemRect(table.item(3, 0))), 5)
    assert app.window.size().toTuple() == (1280, 720)


async def test_a_repeat_that_erred_is_not_counted_as_failed(bench, server):
    server.script = [fails(400, "Blocked.", code="content_filter"), echo]
    app = await bench(cases=words(1), session={"repeats": 3})
    await app.run_cases()
    assert app.rows[0][3].startswith("! 2/2 ")


async def test_an_opened_case_keeps_the_judges_verdict(bench, server):
    server.script = [lambda body: says("VERDICT: FAIL") if "<rubric" in asked(body) else echo(body)]
    app = await bench(checks=[{"type": "rubric", "value": "Kind?"}], variables={"input": "another"})
    await app.run_cases()
    app.click_cell(0, 3)
    click(app.test.details.open)
    await until(lambda: [mark.status for mark in app.column.checks.marks.marks] == ["failed"], 5)


async def test_a_value_that_only_author_lacks_is_no_problem_here(bench):
    app = await bench()
    assert not app.window.status.problems.isVisible()
    press("Ctrl+Shift+E")
    await until(app.window.status.problems.isVisible)


async def test_author_asks_a_judge_only_on_request(opened, server):
    server.script = [says("Hello."), says("Rude.\nVERDICT: FAIL")]
    app = await opened(checks=[{"type": "rubric", "value": "Kind?"}])
    await app.run()
    await until(app.column.checks.finish.isVisible)
    assert len(server.requests) == 1
    click(app.column.checks.finish)
    await until(lambda: "✗ rubric\nRude." in words_in(app.column.checks))


async def test_a_failed_case_becomes_an_example_with_its_expected_answer(bench):
    app = await bench(cases=words(1, capitals=1))
    await app.run_cases()
    app.click_cell(0, 3)
    click(app.test.details.example)
    await until(lambda: "instruction" in app.saved_form["layers"])
    assert app.saved_form["layers"]["instruction"][0]["examples"] == [{"input": "w0", "output": "W0"}]


async def test_a_cell_of_the_confusion_matrix_shows_its_cases(bench, server):
    server.script = [says("a")]
    app = await bench(cases=[{"input": f"w{n}", "expected": label} for n, label in enumerate("abab")])
    await app.run_cases()
    click(app.test.charts.kinds, "Labels")
    matrix = app.test.charts.labels
    await until(matrix.isVisible)
    QTest.mouseClick(matrix.viewport(), Qt.LeftButton, pos=matrix.visualItemRect(matrix.item(1, 1)).center())
    assert [row[1] for row in app.rows] == ["w1", "w3"]
    click(app.test.cases.narrowed)
    assert len(app.rows) == 4


async def test_a_batch_is_written_scored_and_reported(bench, server, tmp_path):
    app, batch = await bench(), tmp_path / "batch.jsonl"
    await choose(app.window.header.run_some, "Write a batch file…")
    await pick_file("Write a batch", batch)
    await app.back()
    await until(lambda: "holds 3 calls" in app.test.notice.text())
    body = {"choices": [{"index": 0, "message": {"content": "w1"}, "finish_reason": "stop"}]}
    names = [json.loads(line)["custom_id"] for line in batch.read_text().splitlines()]
    batch.write_text("\n".join(json.dumps({"custom_id": name, "response": {"body": body}}) for name in names))
    await choose(app.window.header.run_some, "Score a batch's output…")
    await pick_file("Score a batch", batch)
    await app.back()
    await app.settled()
    assert ([row[3] for row in app.rows], server.requests) == (["✗ w1", "✓ w1", "✗ w1"], [])
    await choose(app.window.header.report, "HTML page…")
    await pick_file("Save a report", tmp_path / "r.html")
    await app.back()
    await until(lambda: "is saved" in app.test.notice.text())
    assert "passes 33.3% of 3 cases" in (tmp_path / "r.html").read_text("utf-8")


async def test_closing_in_mid_run_keeps_what_has_finished(bench, server, start, path):
    never = server.gate()
    server.script = [lambda body: says(never) if asked(body) == "w1" else echo(body)]
    app = await bench()
    press("Ctrl+Shift+Return")
    await until(lambda: app.rows[0][3] and app.rows[2][3])
    await app.window.shut_down(keep_drafts=False)
    again = await start(path)
    press("Ctrl+Shift+T")
    await again.settled()
    assert [row[3] for row in again.rows] == ["✓ w0", "", "✓ w2"]


async def test_a_chosen_column_can_go_away(bench):
    app = await bench(variants=LOUD, models=["test/tiny", "test/large"])
    await app.run_cases()
    table = app.test.summary.table
    for row, menu, name in ((3, app.window.header.models, "test/large"), (0, app.window.header.variants, "main")):
        QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualItemRect(table.item(row, 0)).center())
        assert app.test.cases.narrowed.isVisible()
        await choose(menu, name)
        await app.settled()
        assert not app.test.cases.narrowed.isVisible() and table.chosen is None
    assert table.rowCount() == 1


async def test_running_only_failures_gives_no_verdict_until_the_rest_is_run(bench):
    app = await bench({"system": "Calm."}, cases=words(30, capitals=8), variants=LOUD)
    app.click_cell(29, 0)
    press("Ctrl+Return")
    await app.settled()
    await choose(app.window.header.variants, "loud")
    await app.run_cases()
    await choose(app.window.header.variants, "loud")
    await app.settled()
    await choose(app.window.header.run_some, "Run the failing cases")
    await app.settled()
    assert "cannot be compared" in words_in(app.test.summary) and app.rows[0][4] == "✓ W0"
    await app.run_cases()
    assert "“loud” trails “main”" in words_in(app.test.summary)


async def test_an_answer_that_waits_for_a_new_judge_is_not_blank(bench, server):
    app = await bench()
    await app.run_cases()
    document = app.page.document
    document.edit("", edits.update(document.project, checks=(Check(type="rubric", value="Kind?"),)))
    await app.settled()
    assert app.rows[0][3] == "answered; run to check it"
    server.script = [says("VERDICT: PASS")]
    await app.run_cases()
    assert app.test.progress.text.text().startswith("Finished: 3 calls, 3 from the cache")
