"""Puts runs into a history without a server."""

import sqlite3
from contextlib import closing

from tests.support.projects import project_of
from workbench.core.chunks import Finish, Recorded, Sent, TextDelta, Usage
from workbench.history.records import Asked, Search, Version
from workbench.project.edits import model_entry
from workbench.project.variants import apply_variant


def version_of(project, variant=None, **given):
    entry = model_entry("test/tiny").model_copy(update={"variant": variant})
    return Version(apply_variant(project, variant), entry, given)


def begin(history, prompt="Hi", *, path=None, version=None):
    version = version or version_of(project_of({"purpose": prompt}))
    asked = Asked(version, "http://127.0.0.1/v1/chat/completions", {"messages": [prompt]}, "f1", ())
    tape = history.begin(asked, prompt, path, lambda _: None)
    tape.add(Recorded(tape.id))
    return tape


def record(history, answer="Hello.", prompt="Hi", *, chunks=None, **options):
    tape = begin(history, prompt, **options)
    for chunk in chunks or (Sent(), TextDelta(answer), Usage(11, 7), Finish("stop")):
        tape.add(chunk)
    tape.end()
    tape.writes[-1].result()
    return tape.id


def listed(history, words="", **filters):
    return history.summaries(history.find(Search(words, **filters)))


def stored(history, name="last"):
    return history.load(history.resolve(name).number)


def sql(history, statement):
    with closing(sqlite3.connect(history.path)) as database, database:
        return database.execute(statement).fetchall()


def multiply(history, count):
    """Copies the first run until there are `count`."""
    sql(
        history,
        f"""WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
        INSERT INTO runs (id, started, project_id, project_path, project_name)
        SELECT printf('%012x', i), started, project_id, project_path, project_name FROM n, runs WHERE number = 1""",
    )
    shared = "model, version, setup, request, folded_prompt, folded_answer, finish"
    sql(
        history,
        f"""INSERT INTO calls (run, excerpt, {shared}) SELECT r.number, 'Answer ' || r.number, {shared}
        FROM runs r, calls c WHERE c.number = 1 AND r.number > 1""",
    )
