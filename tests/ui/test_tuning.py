import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit

from tests.support.evaluations import EQUALS, asked, words
from tests.support.server import Reply, fails, says
from tests.support.window import choose, click, dialog, fill, pick, press, type_text, until
from tests.tuning.labs import learner, shouts_if, tickets, told
from workbench.calls.prices import Price
from workbench.project import edits, overrides
from workbench.project.variants import apply_variant
from workbench.tuning import outcome
from workbench.ui.tuning.ranking import EFFECT, PIECE
from workbench.ui.widgets.styled_text import StyledText

PLANTED = {"system": "Be kind to all who write.", "instruction": "Shout.", "purpose": "{{ input }}"}
KEYS = {"ablate": "Ctrl+Shift+L", "improve": "Ctrl+Shift+O"}


async def shown(app, name):
    press(KEYS[name])
    return await settled(app.page.tuning[name])


async def settled(view):
    await until(lambda: not view.is_working)
    return view


async def run(view):
    await settled(view)
    click(view.setup.run)
    await settled(view)


@pytest.fixture
def ablating(opened, server):
    async def open_view(layers=PLANTED, **fields):
        server.script = [shouts_if("Shout.")]
        app = await opened(layers, **{"cases": words(8, capitals=8), "checks": EQUALS, **fields})
        return app, await shown(app, "ablate")

    return open_view


@pytest.fixture
def improving(opened, server):
    async def open_view(**fields):
        server.script = [learner]
        app = await opened({"system": "Name the team."}, **{"cases": tickets(21), "checks": EQUALS, **fields})
        return app, await shown(app, "improve")

    return open_view


def held(server, answer, *, after):
    """The answers after the first few wait for the gate."""
    gate = server.gate()
    server.script = [*[answer] * after, lambda body: Reply([gate, *answer(body).parts])]
    return gate


def ranking(view):
    table = view.findings.ranking
    return [(table.item(row, PIECE).text(), table.item(row, EFFECT).text()) for row in range(table.rowCount())]


def worth(app, layer):
    line = app.view(layer).worth
    return line.worth and line.worth.effect


def edit(app, **changes):
    app.page.document.edit("Edit", edits.update(app.page.document.project, **changes))


async def test_ablation_is_priced_first_ranks_the_blocks_and_slims(ablating, server, services):
    services.prices.set("test/tiny", Price(100, 100))
    app, view = await ablating()
    assert view.setup.price.text().startswith("24 calls, ≈ $") and not server.requests and not view.slim.isEnabled()
    press("Ctrl+Return")
    await settled(view)
    assert ranking(view) == [
        ("Instruction: Shout.", "without this, 8 cases break"),
        ("System: Be kind to all who write.", "no effect detected on 8 cases"),
    ]
    cases = view.findings.cases.grid
    assert [cases.rowCount(), *(cases.item(0, at).text() for at in range(3))] == [8, "1. w0 · W0", "✓ W0", "✗ w0"]
    assert len(server.requests) == 24 and not view.setup.run.isEnabled()
    controls = (each for kind in (QAbstractButton, QComboBox, QLineEdit) for each in view.findChildren(kind))
    assert all(each.accessibleName() or each.text() for each in controls if each.isVisible())

    click(view.slim)
    await settled(view)
    slim = view.findings.slim
    assert "Without 1 piece" in slim.headline.text() and "variants" not in app.saved_form
    assert slim.findChild(StyledText).text() == "Be kind to all who write."
    click(slim, "Add as a variant")
    assert not apply_variant(app.page.document.stored, "slim").blocks("system")[0].enabled
    press("Ctrl+Z")
    assert (app.page.view, slim.keep.text(), "variants" in app.saved_form) == ("ablate", "Add as a variant", False)


async def test_the_editor_shows_effects_until_an_edit_and_again_after_undo(ablating, path):
    app, view = await ablating({**PLANTED, "instruction": "Smile.\n\nShout."}, variants={"other": {}})
    click(view.paragraphs)
    await run(view)
    table = view.findings.ranking
    row = [title for title, _ in ranking(view)].index("Instruction, paragraph 2: Shout.")
    QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualItemRect(table.item(row, PIECE)).center())
    assert (app.page.view, app.editor("instruction").selected_text()) == ("author", "Shout.")
    fresh = "without this, 8 cases break"
    assert [worth(app, layer) for layer in PLANTED] == ["no effect detected on 8 cases", fresh, None]
    assert "paragraph 1, ≈2 tokens: no effect" in app.view("instruction").worth.toolTip()

    project = app.page.document.project
    for change in (
        lambda: type_text("x"),
        lambda: edit(app, params=project.params.model_validate({"temperature": 0})),
        lambda: edit(app, models=(project.models[0].model_copy(update={"model": "test/large"}),)),
        lambda: edit(app, cases=project.cases[1:]),
        lambda: edit(app, checks=()),
    ):
        change()
        assert worth(app, "instruction") == "stale"
        press("Ctrl+Z")
        assert worth(app, "instruction") == fresh
    edit(app, variables={"input": "only to try it out"})
    press("Ctrl+L")
    assert worth(app, "instruction") == fresh and app.author.layers.panes["instruction"].chips.locked.isVisible()
    app.page.document.choose_variant("other")
    assert worth(app, "instruction") is None


async def test_a_changed_file_of_cases_makes_the_figures_stale(ablating, tmp_path):
    file = tmp_path / "cases.jsonl"
    file.write_text("\n".join(map(json.dumps, words(8, capitals=8))))
    app, view = await ablating(cases="cases.jsonl")
    await run(view)
    file.write_text("\n".join(map(json.dumps, words(9, capitals=9))))
    await until(lambda: worth(app, "system") == "stale" and view.setup.price.text() == "Left: 3 calls, free")
    assert view.findings.notes.text().startswith("Stale")


async def test_a_cap_or_a_stop_ends_an_ablation_and_the_cache_resumes_it(ablating, server, start, path):
    app, view = await ablating()
    fill(view.calls, "ten")
    await run(view)
    assert "whole number" in view.notice.text() and not server.requests
    fill(view.calls, "16")
    await run(view)
    assert "cap was reached" in view.notice.text() and len(server.requests) == 16
    gate = held(server, shouts_if("Shout."), after=0)
    click(view.setup.run)
    await until(lambda: len(server.requests) > 16)
    press("Ctrl+Shift+E", "Esc")
    await settled(view)
    assert view.setup.account.text().startswith("Stopped") and worth(app, "instruction") is None
    gate.set()

    sent = len(server.requests)
    again = await shown(await start(path), "ablate")
    assert [effect for _, effect in ranking(again)] == ["no effect detected on 8 cases", "not run yet"]
    assert (again.setup.price.text(), again.setup.run.text(), len(server.requests)) == (
        "Left: 8 calls, free",
        "▶  Resume",
        sent,
    )


async def test_the_plan_covers_a_block_that_only_some_cases_send(ablating, server):
    layers = {"system": "{% if late %}Shout.{% endif %}", "purpose": "{{ input }}"}
    _, view = await ablating(layers, cases=[{**case, "late": at > 5} for at, case in enumerate(words(8))])
    assert view.setup.price.text() == "10 calls, free"
    await run(view)
    assert view.setup.account.text() == "Finished: 10 calls" and len(server.requests) == 10


async def test_code_runs_only_with_consent_and_a_locked_block_is_not_slimmed(ablating, server, tmp_path):
    (tmp_path / "check.py").write_text("def check(answer, values):\n    return answer.isupper()\n")
    layers = {**PLANTED, "system": [{"text": "Be kind.", "locked": True}]}
    app, view = await ablating(layers, checks=[{"type": "python", "value": "check.py:check"}])
    for choice, sent in (("Do not run it", 0), ("Allow", 24)):
        click(view.setup.run)
        click(await dialog("Allow this code"), choice)
        await app.back()
        await settled(view)
        assert len(server.requests) == sent
    click(view.slim)
    await settled(view)
    assert view.findings.slim.headline.text().startswith("Nothing can go") and not view.findings.slim.keep.isVisible()


async def test_what_is_missing_is_said_in_place_of_a_figure(ablating):
    app, view = await ablating(cases=words(3))
    for each in (view, await shown(app, "improve")):
        assert each.problem.text().startswith("There are 3 cases with a check.")
        assert not (each.setup.run.isEnabled() or each.setup.price.text())
    edit(app, checks=())
    assert (await shown(app, "ablate")).problem.text().startswith("There are no checks") and not ranking(view)


async def test_an_improvement_is_stopped_resumed_and_kept_despite_edits(improving, server):
    app, view = await improving()
    fill(view.budget, "60")
    await settled(view)
    assert view.setup.scope.text().startswith("7 training, 7 validation and 7 held-out cases")
    assert view.setup.price.text() == "Up to 60 calls, free" and not server.requests
    press(*["Tab"] * 7)
    assert view.setup.run.hasFocus()
    gate = held(server, learner, after=7)
    click(view.setup.run)
    await until(lambda: view.chart.steps and len(server.requests) > 7)
    press("Esc")
    await settled(view)
    assert view.setup.run.text() == "▶  Resume" and view.result.proposal is None

    click(view.setup.run)
    await until(lambda: view.setup.bar.isVisible())
    press("Ctrl+1")
    fill(app.editor("system"), "Name it.")
    press("Ctrl+Shift+B")
    type_text("Be brief.")
    gate.set()
    await settled(view)
    assert "0.0% → 100.0% on held-out cases" in app.page.ending_notice.text()
    found = apply_variant(app.page.document.stored, "optimized")
    assert [block.text for block in found.blocks("system") if block.enabled] == ["Name the team."]
    assert found.blocks("instruction")[0].examples and app.texts("system") == ["Name it.", "Be brief."]
    assert (
        sum("Name the team." in told(each.body) and len(each.body["messages"]) == 2 for each in server.requests) == 14
    )

    click(app.page.ending_notice, "Show")
    assert [step.best for step in view.chart.steps] == [0, 1] and view.result.verdict.text() == "better"
    lines = view.result.findChild(StyledText).text().splitlines()
    assert lines == [f"{each.input} → {each.output}" for each in found.blocks("instruction")[0].examples]
    assert "95% interval" in view.result.detail.text() and "has changed since" in view.result.notes.text()
    press("Ctrl+Z")
    assert "variants" not in app.saved_form
    click(view.result, "Add as a variant")
    click(view.result, "Open the variant “optimized”")
    assert (app.page.view, app.page.document.variant) == ("author", "optimized")


async def test_improving_says_when_it_fails_or_finds_nothing(improving, server):
    parts = [*["train"] * 3, *["dev"] * 6, *["test"] * 6]
    app, view = await improving(
        cases=[{**case, "part": part} for case, part in zip(tickets(15), parts, strict=True)]
        + tickets(18, part="train")[15:]
    )
    pick(view.split, "By the column “part”")
    fill(view.budget, "36")
    server.script = [fails(401, "No key.")]
    await run(view)
    assert [link.text() for link in view.notice.links] == ["Connections…", "Dismiss"]
    server.script = [says("BILLING")]
    await run(view)
    assert view.result.headline.text().startswith("Nothing better was found.") and "variants" not in app.saved_form
    assert view.result.detail.text() == "Measured on main · test/tiny."


async def test_closing_the_project_stops_its_run(improving, server):
    app, view = await improving()
    held(server, learner, after=0)
    click(view.setup.run)
    await until(lambda: server.requests)
    page = app.page
    press("Ctrl+W")
    await until(lambda: page not in app.window.workspace.pages and app.window.tasks.is_idle)
    assert not view.is_busy and not page.document.stored.variants


async def test_a_rewrite_streams_shows_its_fault_and_is_one_undo_step(opened, server):
    gate = server.gate()
    server.script = [says("```\nGreet ", gate, "them.\n```"), says("Greet {{ name }} warmly.")]
    app = await opened({"purpose": "Greet {{ name }}."}, variables={"name": "Ann"})
    await choose(app.author.layers.panes["purpose"].menu, "Rewrite with a model…")
    asking = await dialog("Rewrite with a model")
    await until(lambda: asking.plan.text().startswith("1 call, free"))
    type_text("Warmer.")
    press("Ctrl+Return")
    await until(lambda: asking.text.text() == "```\nGreet ")
    press("Return")
    gate.set()
    await until(asking.take.isEnabled)
    assert (asking.notice.text(), asking.take.text()) == ("The new text leaves out “name”.", "Accept anyway")
    click(asking, "Write again")
    await until(lambda: asking.take.isEnabled() and asking.take.text() == "Accept")
    press("Return")
    await app.back()
    await until(lambda: app.texts("purpose") == ["Greet {{ name }} warmly."])
    assert "Warmer." in asked(server.requests[0].body)
    press("Ctrl+Z")
    assert app.texts("purpose") == ["Greet {{ name }}."] and not app.page.document.is_edited


async def test_a_draft_needs_a_description_and_can_be_rejected(opened, server):
    app = await opened({"purpose": ""})
    press("Ctrl+R")
    asking = await dialog("Draft from a description")
    await until(lambda: asking.plan.text() == "Describe what the block should say.")
    assert not asking.write.isEnabled()
    type_text("A greeting")
    await until(asking.write.isEnabled)
    click(asking.write)
    await until(asking.take.isEnabled)
    assert asking.text.text() == "Hello."
    click(asking, "Reject")
    await app.back()
    assert app.texts("purpose") == [""] and len(server.requests) == 1


async def test_the_repeats_of_the_test_view_do_not_use_up_the_budget_of_a_search(improving):
    _, view = await improving(session={"repeats": 3})
    fill(view.budget, "60")
    await run(view)
    assert view.result.verdict.text() == "better" and not view.result.notes.text()


async def test_the_variant_follows_the_editor_unless_another_was_chosen_since(ablating):
    app, view = await ablating(variants={"other": {}, "third": {}})
    document = app.page.document

    async def after(change):
        press("Ctrl+Shift+E")
        change()
        return (await shown(app, "ablate")).setup.variant.currentText()

    assert await after(lambda: document.choose_variant("other")) == "other"
    renamed = overrides.rename_variant(document.stored, "other", "terse")
    assert await after(lambda: document.edit_variants("Rename", renamed, "terse")) == "terse"
    pick(view.setup.variant, "third")
    assert await after(lambda: type_text("x")) == "third"


@pytest.mark.parametrize(
    ("fields", "link"),
    [({"models": ["absent/tiny"]}, "Connections…"), ({"layers": {**PLANTED, "system": "{% if %}"}}, "Edit the prompt")],
)
async def test_an_obstacle_links_to_where_it_is_mended(ablating, fields, link):
    _, view = await ablating(**fields)
    assert view.problem.links[0].text() == link


async def test_a_small_sample_is_blamed_and_a_mended_cap_is_no_longer_marked(ablating):
    _, view = await ablating()
    fill(view.calls, "ten")
    await run(view)
    fill(view.calls, "10")
    assert not view.calls.property("invalid")
    fill(view.sample, "3")
    await settled(view)
    assert view.problem.text().startswith("The sample has 3 of the 8 cases.") and not view.problem.links


async def test_typing_after_a_run_does_not_write_out_every_example(improving, monkeypatch):
    app, view = await improving()
    await run(view)
    await run(await shown(app, "ablate"))
    press("Ctrl+1")
    monkeypatch.setattr(outcome, "encode", lambda _: pytest.fail("With a large pool, each key would wait for this."))
    type_text("x")
    assert worth(app, "system") == "stale"


async def test_escape_stops_a_rewrite_and_a_failure_brings_the_old_text_back(opened, server):
    server.script = [says("Half", server.gate()), fails(401, "No key.")]
    app = await opened({"purpose": "Greet."})
    press("Ctrl+R")
    asking = await dialog("Rewrite with a model")
    await until(asking.write.isEnabled)
    press("Ctrl+Return")
    await until(lambda: asking.text.text() == "Half")
    press("Esc")
    await until(lambda: asking.write.text() == "Write it")
    assert asking.isVisible() and asking.notice.text() == "Stopped."
    press("Ctrl+Return")
    await until(lambda: "No key." in asking.notice.text() and asking.write.text() == "Write it")
    assert asking.text.text() == "Greet."
    press("Esc")
    await app.back()


async def test_slim_can_end_although_one_case_always_errs(ablating, server):
    _, view = await ablating()
    server.script = [lambda body: fails(400, "Refused.") if asked(body) == "w1" else shouts_if("Shout.")(body)]
    await run(view)
    click(view.slim)
    await settled(view)
    assert "Without 1 piece" in view.findings.slim.headline.text()
