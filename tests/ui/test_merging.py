import asyncio
import json

import pytest

from tests.support.git import clone, commit, git
from tests.support.projects import project_of, write_project
from tests.support.window import click, dialog, fill, type_text, until, words_in
from workbench.core.errors import FileError
from workbench.project.files import load_project
from workbench.project.unmerged import other_side


def change_on_disk(path, system, **fields):
    write_project(path, {"system": system, "purpose": "Hi"}, models=["test/tiny"], **fields)


async def test_a_restored_draft_merges_and_a_second_change_asks_again(opened, start, path):
    app = await opened({"system": "Old", "purpose": "Hi"})
    type_text("My ")
    await app.window.shut_down(keep_drafts=True)
    change_on_disk(path, "New")
    again = await start(path)
    click(again.page, "Merge…")
    first = await dialog("Merge")
    change_on_disk(path, "Newer", name="Named")
    click(first.merge)
    await until(lambda: again.page.storage.conflict.loaded.project.name)
    second = await dialog("Merge")
    assert "2 changes come in" in words_in(second)
    click(second.merge)
    await until(lambda: again.texts("system") == ["Newer"])
    assert again.texts("purpose") == ["My Hi"]


async def test_a_change_under_an_open_dialog_is_merged_with_its_edit(bench, path, monkeypatch):
    monkeypatch.setattr("workbench.ui.projects.storage._POLL_MS", 10)
    theirs, mine = {"type": "contains", "value": "theirs"}, {"type": "equals", "value": "mine"}
    app = await bench()
    click(app.test.cases.checks)
    checks = await dialog("Checks")
    path.write_text(json.dumps(app.saved_form | {"checks": [*app.saved_form["checks"], theirs]}))
    await asyncio.sleep(0.2)
    fill(checks.form.fields["value"], "mine")
    click(checks, "OK")
    await until(lambda: app.page.storage.conflict)
    click(app.page, "Merge…")
    click((await dialog("Merge")).merge)
    await until(lambda: not app.page.storage.conflict)
    assert app.saved_form["checks"] == [mine, theirs]


async def test_markers_outside_a_repository_are_explained(opened, path):
    app = await opened()
    path.write_text("{\n<<<<<<< HEAD\n")
    app.page.storage.check_file()
    click(app.page, "Merge…")
    told = await dialog("Nothing was merged")
    assert "git did not give the versions" in words_in(told)
    click(told, "OK")


def clashing_pull(folder, how):
    theirs = write_project(folder / "theirs" / "p.json", name="base").parent
    mine = clone(theirs)
    for each in (theirs, mine):
        write_project(each / "p.json", name=each.name)
        commit(each)
    git(mine, "pull", how, check=False)
    return mine


async def test_opening_a_file_with_markers_offers_the_merge(opened, tmp_path):
    app, file = await opened(), clashing_pull(tmp_path, "--no-rebase") / "p.json"
    app.window.tasks.start(app.window.files.open([file]))
    click(await dialog("git could not merge"), "Merge…")
    merging = await dialog("Merge p.json")
    click(merging, "The disk's")
    click(merging.merge)
    await until(lambda: app.page.document.title == "theirs")
    assert await app.window.files.save(app.page)
    assert load_project(file).project.name == "theirs"


def test_a_rebase_has_the_sides_the_other_way_round(tmp_path):
    mine = clashing_pull(tmp_path, "--rebase")
    assert [each.name for each in other_side(mine / "p.json", project_of(name="mine"))] == ["base", "theirs"]
    with pytest.raises(FileError, match="Neither side"):
        other_side(mine / "p.json", project_of(name="other"))
