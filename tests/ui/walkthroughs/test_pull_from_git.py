from tests.support.git import clone, commit, git
from tests.support.projects import project_of
from tests.support.window import click, dialog, press, type_text, until, words_in
from workbench.project.files import load_project, project_text


async def test_a_pull_beside_unsaved_edits_loses_neither_side(start, connect, tmp_path):
    def publish(system, **fields):
        project = project_of(
            {"system": system, "purpose": "{{ input }}"}, models=["test/tiny"], cases="c.csv", **fields
        )
        (theirs / "p.json").write_bytes(project_text(project).encode())

    async def merge(*choices):
        asked = await dialog("Merge p.json")
        words = words_in(asked)
        assert asked.merge.isEnabled() != bool(choices)
        for sides, choice in zip(asked.sides.values(), choices, strict=True):
            click(sides, choice)
        click(asked.merge)
        await app.back()
        await until(lambda: not page.storage.conflict)
        return words

    async def save():
        await until(lambda: not page.document.is_modified)
        return load_project(mine / "p.json").project

    connect()
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "c.csv").write_text("input\none\n")
    publish(["Route tickets.", "Be brief."])
    mine = clone(theirs)
    app = await start(mine / "p.json")
    page = app.page
    press("Ctrl+Shift+T")
    await app.settled()
    press("Ctrl+1", "Ctrl+End")
    type_text("\nNever guess.")

    # They change another line of the block, a parameter, and the file of cases.
    publish(["Route support tickets.", "Be brief."], params={"seed": 1})
    (theirs / "c.csv").write_text("input\none\ntwo\n")
    commit(theirs)
    git(mine, "pull")
    await until(page.conflict_notice.isVisible)
    click(page, "Merge…")
    assert "2 changes come in" in await merge()
    merged = ["Route support tickets.\nBe brief.\nNever guess."]
    assert (app.texts("system"), page.document.stored.params.seed) == (merged, 1)
    press("Ctrl+Z")
    await until(page.conflict_notice.isVisible)
    assert app.texts("system") == ["Route tickets.\nBe brief.\nNever guess."]
    press("Ctrl+Shift+Z", "Ctrl+S")
    assert [(await save()).blocks("system")[0].text] == merged
    commit(mine)
    press("Ctrl+Shift+T")
    await until(lambda: len(app.test.live.cases.cases) == 2)

    # Their next commit clashes with mine, so git leaves markers.
    press("Ctrl+4", "Ctrl+End")
    type_text("?")
    publish(["Route support tickets.", "Be brief.", "Be kind."], params={"seed": 2})
    commit(theirs)
    git(mine, "pull", "--no-rebase", check=False)
    await until(lambda: "conflict markers" in page.conflict_notice.text())
    press("Ctrl+S")
    click(await dialog("Another version"), "Merge…")
    words = await merge("Both")
    assert "You both changed 1 thing" in words and "git add" in words
    saved = await save()
    assert [block.text for _, block in saved.all_blocks()] == [
        "Route support tickets.\nBe brief.\nBe kind.\nNever guess.",
        "{{ input }}?",
    ]
    assert saved.params.seed == 2
    commit(mine)

    # A branch without the file, and back.
    type_text("!")
    git(mine, "switch", "--orphan", "empty")
    await until(lambda: "this branch lacks it" in page.conflict_notice.text())
    git(mine, "switch", "main")
    await until(page.conflict_notice.isHidden)
    assert (app.texts("purpose"), page.document.is_edited) == (["{{ input }}?!"], True)
