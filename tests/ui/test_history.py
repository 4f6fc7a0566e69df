import asyncio
from contextlib import asynccontextmanager, closing

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QPlainTextEdit, QTableView

from tests.history.runs import listed, multiply, record, sql, version_of
from tests.support.projects import project_of
from tests.support.window import activate, click, dialog, fill, press, until, words_in
from workbench.core.chunks import Finish
from workbench.core.errors import ProviderError
from workbench.history.store import History
from workbench.project.encode import encode
from workbench.ui.context import Context
from workbench.ui.history.model import ANSWER, STAR
from workbench.ui.history.view import HistoryView
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import theme
from workbench.ui.widgets.styled_text import StyledText


@pytest.fixture
def history(services):
    return services.history


@pytest.fixture
def document(path, qapp):
    return Document(project_of({"purpose": "Be brief."}, models=["other/model"]), path.parent)


@pytest.fixture
def shown(services, document, path):
    @asynccontextmanager
    async def show():
        theme().choose("light")
        document.path = path
        view = HistoryView(Context(services), document)
        view.resize(1260, 640)
        view.show()
        await activate(view)
        view.refresh()
        try:
            yield view
        finally:
            await view.shut_down()
            view.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    return show


async def rows(view, *answers):
    runs = view.listing.runs
    await until(lambda: [runs.index(row, ANSWER).data() for row in range(runs.rowCount())] == list(answers))


def click_cell(view, row, column=ANSWER, keys=Qt.NoModifier):
    table = view.listing.table
    QTest.mouseClick(table.viewport(), Qt.LeftButton, keys, table.visualRect(table.model().index(row, column)).center())


async def showing(view, answer):
    await until(lambda: view.details.run and view.details.playback.text.text() == answer)


def differences(view):
    cards = view.details.differences.cards
    return {card.accessibleName(): text.text() for card in cards if (text := card.findChild(StyledText))}


async def test_it_says_what_to_do_first_and_then_follows_other_writers(shown, services, path):
    async with shown() as view:
        await until(lambda: "Write a prompt in Author" in words_in(view))
        with closing(History(services.folders)) as other:
            record(other, "<b>First</b>", path=path)
            await showing(view, "<b>First</b>")
            record(other, "Second", path=path)
        await rows(view, "Second", "<b>First</b>")
        assert view.listing.table.chosen() == [1]
        assert "&lt;b&gt;" in view.listing.runs.index(1, ANSWER).data(Qt.ToolTipRole)
        assert "2 calls · 22 → 14 tokens" in words_in(view)
        for kind in (QAbstractButton, QLineEdit, QPlainTextEdit, QTableView):
            controls = [each for each in view.findChildren(kind) if each.isVisible()]
            assert all(each.accessibleName() or (kind is QAbstractButton and each.text()) for each in controls)


async def test_runs_are_filtered_by_project_words_and_star(shown, history, path):
    record(history, "账户", "我的密码忘了", path=path)
    record(history, "refund", path=path)
    record(history, "elsewhere")
    async with shown() as view:
        await rows(view, "refund", "账户")
        click(view, "All projects")
        await rows(view, "elsewhere", "refund", "账户")
        fill(view.listing.words, "密码")
        await rows(view, "账户")
        await showing(view, "账户")
        fill(view.listing.words, "nothing like it")
        await until(lambda: "No run matches" in words_in(view))
        fill(view.listing.words, "")
        await rows(view, "elsewhere", "refund", "账户")
        click_cell(view, 1, STAR)
        await until(lambda: view.details.star.text() == "★ Starred")
        click(view.listing.starred)
        await rows(view, "refund")


async def test_a_note_stays_with_its_run_and_is_saved_on_closing(shown, history, path):
    for answer in ("old", "new"):
        record(history, answer, path=path)
    async with shown() as view:
        await showing(view, "new")
        fill(view.details.note, "Good")
        click_cell(view, 1)
        await showing(view, "old")
        assert view.details.note.toPlainText() == ""
        fill(view.details.note, "差")
    assert [run.note for run in listed(history)] == ["Good", "差"]


async def test_deleting_asks_first(shown, history, path):
    ids = [record(history, answer, path=path) for answer in "abc"]
    history.set_starred(ids[2], True)
    async with shown() as view:
        await showing(view, "c")
        for choice, left in (("Cancel", "cba"), ("Delete", "ba")):
            await activate(view)
            view.listing.table.setFocus()
            press("Delete")
            question = await dialog("Delete 1 run?")
            assert "1 starred run" in words_in(question)
            click(question, choice)
            await until(lambda: QApplication.activeModalWidget() is None)
            await rows(view, *left)
        await showing(view, "b")


async def test_the_request_a_failure_and_a_replay_are_shown(shown, history, path):
    record(history, path=path)
    sql(history, """UPDATE chunks SET batch = '[[0,"TextDelta",{"text":"Hel"}],[9,"TextDelta",{"text":"lo."}]]'""")
    record(history, path=path, chunks=[Finish("error", ProviderError("auth", "Bad key"))])
    async with shown() as view:
        await until(lambda: view.details.playback.notes.text() == "Bad key")
        click_cell(view, 1)
        await showing(view, "Hello.")
        click(view, "Request")
        await until(lambda: '"messages"' in view.details.request.text())
        seen = []
        view.details.playback.text.textChanged.connect(
            lambda: seen.append(view.details.playback.text.toPlainText()),
        )
        click(view, "Replay")
        await until(lambda: not view.details.playback.is_playing)
        assert list(dict.fromkeys(seen)) == ["", "Hel", "Hello."]


async def test_versions_are_compared_and_one_is_restored_in_one_undoable_step(shown, history, document, path):
    record(history, "a", path=path, version=version_of(project_of({"purpose": "Be kind."})))
    record(history, "b", path=path, version=version_of(project_of({"purpose": "Be kind.", "prefix": "Dear"})))
    before, restored = document.project, asyncio.Event()
    async with shown() as view:
        view.restored.connect(restored.set)
        await showing(view, "b")
        click_cell(view, 1, keys=Qt.ControlModifier)
        await until(lambda: differences(view) == {"Prefix": "Dear"})
        click_cell(view, 1)
        await showing(view, "a")
        click(view, "Changes")
        await until(lambda: differences(view) == {"Purpose": "Be kindbrief."})
        click(view, "Restore")
        await until(lambda: "There is no difference." in words_in(view))
        saved = encode(document.project)
        assert restored.is_set() and (saved["layers"], saved["models"]) == ({"purpose": "Be kind."}, ["other/model"])
        document.undo_stack.undo()
        assert document.project is before


async def test_a_long_list_reads_only_what_is_shown(shown, history, path):
    record(history, path=path)
    multiply(history, 100_000)
    async with shown() as view:
        await until(lambda: "100,000 runs" in words_in(view))
        view.listing.table.setFocus()
        press("End")
        await showing(view, "Hello.")
        await until(lambda: view.listing.runs.index(99_998, ANSWER).data() == "Answer 2")
        press("Ctrl+A")
        await until(lambda: "100,000 runs selected" in words_in(view))
        assert len(view.listing.runs._runs) <= 400


async def test_a_damaged_history_is_explained(shown, history):
    history.path.write_text("rubbish " * 100)
    async with shown() as view:
        await until(lambda: "is damaged" in words_in(view))


async def test_coming_back_shows_the_newest_run(shown, history, path):
    record(history, "old", path=path)
    async with shown() as view:
        await showing(view, "old")
        view.hide()
        record(history, "new", path=path)
        view.show()
        await showing(view, "new")


@pytest.mark.parametrize(("ran", "open_now"), [("main", "terse"), ("terse", "main")])
async def test_restoring_goes_to_the_variant_that_ran(shown, history, document, path, ran, open_now):
    def project(age):
        return project_of({"purpose": f"{age} main"}, variants={"terse": {"layers": {"purpose": f"{age} terse"}}})

    record(history, path=path, version=version_of(project("old"), ran))
    document.edit_variants("Edit", project("new"), open_now)
    async with shown() as view:
        await showing(view, "Hello.")
        click(view, "Restore")
        await until(lambda: "restored" in view.notice.text())
    assert (document.variant, document.project.blocks("purpose")[0].text) == (ran, f"old {ran}")
    document.choose_variant(open_now)
    assert document.project.blocks("purpose")[0].text == f"new {open_now}"
