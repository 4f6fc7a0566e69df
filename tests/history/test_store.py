import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from tests.history.runs import begin, listed, multiply, record, sql, stored, version_of
from tests.support.projects import files_holding, project_of
from workbench.calls.replay import replayed
from workbench.core.chunks import Cost, Finish, TextDelta, Usage
from workbench.core.errors import InputError
from workbench.history.records import HistoryError, Owner, Search, Totals


def test_reading_makes_no_file(history):
    assert (listed(history), history.totals("a", None), history.revision()) == ([], Totals(), 0)
    assert not history.path.exists()


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("密码", "a"),
        ("忘", "a"),
        ("STRASSE", "b"),
        ("ｓｑｌ", "b"),
        ("sql straße", "b"),
        ("sql 密码", ""),
        ('"write sql"', "b"),
        ('"sql write"', ""),
        ("100%", "b"),
        ("_", ""),
        ("'; --", ""),
        ("ÉLÉGANT", "a"),
        ("TINY", "ba"),
        ("\ud83d \0", ""),
    ],
)
def test_search_finds_words_in_prompts_answers_notes_and_models(history, words, found):
    ids = {"a": record(history, "account", "我的密码忘了"), "b": record(history, "Straße 100%", "Write SQL")}
    history.set_note(ids["a"], "élégant")
    assert [run.id for run in listed(history, words)] == [ids[name] for name in found]


def test_a_search_can_be_broken_off(history):
    record(history)
    multiply(history, 20_000)
    (unwanted := threading.Event()).set()
    with pytest.raises(HistoryError):
        history.find(Search("nowhere"), unwanted=unwanted)


def test_a_project_is_known_by_its_id_or_its_path(history, tmp_path):
    edited = version_of(project_of(id="abc"))
    before = record(history, path=tmp_path / "p.json")
    moved = record(history, version=edited, path=tmp_path / "old.json")
    unsaved = record(history)
    assert [run.id for run in listed(history, owner=Owner("abc", tmp_path / "p.json"))] == [moved, before]
    assert [run.id for run in listed(history, owner=Owner(None, None, (unsaved,)))] == [unsaved]
    assert history.totals("abc", tmp_path / "p.json") == Totals(2, 22, 14, 0, 2)
    assert history.totals(None, None) == Totals()


def test_totals_outlast_the_runs_and_absurd_counts(history, tmp_path):
    record(history, path=tmp_path, chunks=[Usage(5, 2), Cost(0.5), Finish("stop")])
    record(history, path=tmp_path, chunks=[TextDelta("a"), Usage(10**30, 1), Finish("stop")])
    history.delete(history.find(Search()))
    assert (listed(history), history.totals(None, tmp_path)) == ([], Totals(2, 5, 3, 0.5, 1))


def test_a_version_is_stored_once_and_without_its_session(history):
    answer = {"id": "a", "model": "m/m", "finish": "stop", "text": "from the session"}
    for session in ({}, {"columns": [{"model": "m/m", "answers": [answer]}]}):
        record(history, version=version_of(project_of({"system": "Be brief."}, session=session)))
    assert sql(history, "SELECT count(DISTINCT version), count(*) FROM calls") == [(1, 2)]
    assert files_holding("from the session", history.path.parent) == []


def test_deleting_erases_the_text_but_not_what_others_share(history, home):
    kept = record(history, "fine", "shared prompt")
    gone = [record(history, "private answer " * 2000, "shared prompt"), record(history, "ok", "private prompt")]
    history.set_note(gone[0], "private note")
    history.delete([history.resolve(each).number for each in gone]).result()
    assert files_holding("private", home) == []
    assert stored(history, kept).calls[0].asked.body == {"messages": ["shared prompt"]}


def test_a_run_that_is_deleted_while_it_streams_stays_deleted(history, home):
    tape = begin(history)
    history.delete(history.find(Search()))
    tape.add(TextDelta("private"))
    tape.end()
    assert [write.result() for write in tape.writes] == [None, None]
    assert listed(history) == files_holding("private", home) == []


def test_the_cap_drops_the_oldest_but_no_starred_or_running_one(history):
    history.set_limit(2**20)
    history.set_starred(starred := record(history, "s" * 50_000), True)
    running = begin(history)
    others = [record(history, f"{index} " + "x" * 50_000) for index in range(30)]
    *newest, second, first = [run.id for run in listed(history)]
    assert (first, second) == (starred, running.id)
    assert 3 < len(newest) < 30 and newest[::-1] == others[-len(newest) :]
    assert history.size()[0] <= 2**20
    history.set_limit(1)
    assert [run.id for run in listed(history)] == [running.id, starred]


def test_a_run_is_named_by_the_start_of_its_id(history):
    first = record(history)
    multiply(history, 3)
    assert history.resolve(first[:8]).id == first
    for name, words in (("0000000", "Several"), ("", "no run"), ("zzzz", "no run")):
        with pytest.raises(InputError, match=words):
            history.resolve(name)


def test_a_damaged_run_does_not_block_the_others(history):
    broken = record(history)
    sql(history, "UPDATE chunks SET batch = '[['")
    record(history)
    with pytest.raises(HistoryError, match="damaged"):
        stored(history, broken)
    assert replayed(stored(history).calls[0]).text == "Hello."


def test_schema_1_is_read_and_written(history):
    with closing(sqlite3.connect(history.path)) as database:
        database.executescript((Path(__file__).parent / "samples/schema-1.sql").read_text(encoding="utf-8"))
    failed, good = listed(history)
    assert (good.starred, good.note, listed(history, "用户")) == (True, "The best", [good])
    call = stored(history, good.id).calls[0]
    answer = replayed(call)
    assert (answer.id, answer.text, answer.reasoning, answer.cost) == (good.id, "SELECT 1;", "Easy.", 0.25)
    assert (answer.usage.cached_tokens, answer.notes, answer.tool_calls[0].arguments) == (3, ("A note.",), {"a": 1})
    assert answer.tokens[0].alternatives == ((" 2;", -1.5),)
    assert call.asked.version.project.name == "SQL writer"
    assert replayed(stored(history, failed.id).calls[0]).error.target_size == 8
    record(history)
    assert len(listed(history)) == 3


def test_several_processes_make_and_write_one_history(history):
    program = """
import sys
from tests.history.runs import record
from workbench.core.folders import Folders
from workbench.history.store import History
history = History(Folders.for_user())
print(flush=True)
sys.stdin.read()
for index in range(40):
    record(history, str(index))
history.close()
"""
    options = {"cwd": Path(__file__).parents[2], "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", program], **options) for _ in range(3)]
    for writer in writers:
        writer.stdout.readline()
        writer.stdout.close()
    for writer in writers:
        writer.stdin.close()
    while any(writer.poll() is None for writer in writers):
        listed(history)
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert len(listed(history)) == history.grand_totals().calls == 120
