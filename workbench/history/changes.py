"""The statements that change the database. They run on the writer's thread, inside its transaction."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection

from workbench.core.answer import Answer
from workbench.core.jsontext import format_json
from workbench.history.queries import size
from workbench.history.records import Asked, TimedChunk
from workbench.history.schema import TEXT_COLUMNS
from workbench.history.stored_forms import asked_texts, batch_text, folded, path_text, storable

_EXCERPT = 200
_MOST_TOKENS = 2**40  # a server may claim any count, and a sum must fit SQLite's integers
_LONGEST_CALL_SECONDS = 86_400  # a call that is still unfinished after this has lost its process
_LAST_CALL = "(SELECT max(c.number) FROM calls c JOIN runs r ON r.number = c.run WHERE r.id = ?)"


def begin_run(database: Connection, run_id: str, started: float, asked: Asked, prompt: str, path: Path | None) -> None:
    project, entry = asked.version.project, asked.version.entry
    name = storable(project.name or (path.stem if path else ""))
    run = database.execute(
        "INSERT INTO runs (id, started, project_id, project_path, project_name) VALUES (?, ?, ?, ?, ?)",
        (run_id, started, project.id, path_text(path), name),
    ).lastrowid
    texts = [_text_number(database, text) for text in (*asked_texts(asked), folded(f"{name}\n{prompt}"))]
    database.execute(
        "INSERT INTO calls (run, model, variant, version, setup, request, folded_prompt) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (run, entry.model, entry.variant, *texts),
    )


def add_chunks(database: Connection, run_id: str, chunks: Sequence[TimedChunk]) -> None:
    database.execute(
        f"INSERT INTO chunks (call, batch) SELECT number, ? FROM calls WHERE number = {_LAST_CALL}",
        (batch_text(chunks), run_id),
    )


def end_call(database: Connection, run_id: str, answer: Answer) -> None:
    (call,) = database.execute(f"SELECT {_LAST_CALL}", (run_id,)).fetchone()
    if call is None:
        return  # it was deleted while it ran
    tools = [f"{tool.name}({format_json(tool.arguments, None)})" for tool in answer.tool_calls]
    said = [answer.text, *tools, answer.error.message if answer.error else "", answer.reasoning]
    excerpt = " ".join(next(filter(None, said), "")[: _EXCERPT * 4].split())[:_EXCERPT]
    words = _text_number(database, folded("\n".join(said)))
    database.execute(
        "UPDATE calls SET finish = ?, excerpt = ?, folded_answer = ?, input_tokens = ?, output_tokens = ?, dollars = ?"
        " WHERE number = ?",
        (answer.finish, storable(excerpt), words, *_counts(answer), answer.cost, call),
    )


def add_spending(database: Connection, project_id: str | None, path: Path | None, answers: Iterable[Answer]) -> None:
    """It is kept apart from the runs, because deleting a run brings no money back."""
    project = project_id or "", path_text(path) or ""
    database.executemany(
        """INSERT INTO spending VALUES (?, ?, 1, ?, ?, ?, ?) ON CONFLICT (project_id, project_path) DO UPDATE SET
        calls = calls + 1, dollars = dollars + excluded.dollars,
        input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens,
        unpriced_calls = unpriced_calls + excluded.unpriced_calls""",
        [(*project, *_spent(answer)) for answer in answers],
    )


def _spent(answer: Answer) -> tuple[int, int, float, bool]:
    """Tokens in and out, dollars, and whether its price is unknown."""
    sent, written = (count or 0 for count in _counts(answer))
    was_answered = bool(sent or written or answer.text or answer.reasoning or answer.tool_calls)
    return sent, written, answer.cost or 0, was_answered and answer.cost is None


def set_starred(database: Connection, run_id: str, starred: bool) -> None:
    database.execute("UPDATE runs SET starred = ? WHERE id = ?", (starred, storable(run_id)))


def set_note(database: Connection, run_id: str, note: str) -> None:
    database.execute("UPDATE runs SET note = ?, folded_note = ? WHERE id = ?", (storable(note), folded(note), run_id))


def set_limit(database: Connection, most_bytes: int) -> None:
    database.execute("UPDATE state SET most_bytes = ?", (most_bytes,))
    keep_to_limit(database, "")


def delete(database: Connection, numbers: Iterable[int]) -> None:
    """The runs, and the texts that no other run shares."""
    runs, among = json.dumps(list(numbers)), "IN (SELECT value FROM json_each(?))"
    rows = database.execute(f"SELECT {', '.join(TEXT_COLUMNS)} FROM calls WHERE run {among}", (runs,))
    texts = json.dumps(list({number for row in rows for number in row}))
    database.execute(f"DELETE FROM runs WHERE number {among}", (runs,))
    unused = " AND ".join(f"NOT EXISTS (SELECT 1 FROM calls WHERE {name} = texts.number)" for name in TEXT_COLUMNS)
    database.execute(f"DELETE FROM texts WHERE number {among} AND {unused}", (texts,))


def keep_to_limit(database: Connection, spared_id: str) -> None:
    """Drops the oldest runs that are neither starred nor still going."""
    dropped = 0
    while (sizes := size(database))[0] > sizes[1]:
        oldest = database.execute(
            """SELECT number FROM runs WHERE number > ? AND NOT starred AND id != ? AND
            (started < ? OR NOT EXISTS (SELECT 1 FROM calls WHERE run = runs.number AND finish IS NULL))
            ORDER BY number LIMIT 1""",
            (dropped, spared_id, time.time() - _LONGEST_CALL_SECONDS),
        ).fetchone()
        if oldest is None:
            return
        (dropped,) = oldest
        delete(database, oldest)


def _counts(answer: Answer) -> list[int | None]:
    usage = answer.usage
    return [n if n is not None and 0 <= n < _MOST_TOKENS else None for n in (usage.input_tokens, usage.output_tokens)]


def _text_number(database: Connection, text: str) -> int:
    digest = hashlib.sha256(text.encode()).hexdigest()[:32]
    found = database.execute("SELECT number FROM texts WHERE digest = ?", (digest,)).fetchone()
    if found:
        return int(found[0])
    return database.execute("INSERT INTO texts (digest, text) VALUES (?, ?)", (digest, text)).lastrowid or 0
