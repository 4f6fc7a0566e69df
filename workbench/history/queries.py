"""The statements that read the database."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from sqlite3 import Connection
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.history.records import HistoryError, Owner, Search, SortKey, StoredCall, StoredRun, Summary, Totals
from workbench.history.stored_forms import folded, path_text, read_asked, read_batch, storable

DEFAULT_LIMIT = 2**30

_WORD = re.compile(r'"([^"]+)"|(\S+)')
_MOST_WORDS = 32
_SHORTEST_ID = 4
# A scan, not a full-text index: that would miss Chinese words of one or two characters, and keep deleted text.
# The inner list is made once, so a text that many runs share is read once.
_HAS_WORD = """(instr(folded_note, :{word}) OR id = :{word} OR EXISTS (
    SELECT 1 FROM calls WHERE run = runs.number AND (
        instr(lower(model || ' ' || ifnull(variant, '')), :{word})
        OR (SELECT instr(text, :{word}) FROM texts WHERE number = folded_answer)
        OR folded_prompt IN (
            SELECT number FROM texts WHERE number IN (SELECT folded_prompt FROM calls) AND instr(text, :{word})))))"""
_SORTED_BY: dict[SortKey, str] = {
    "time": "number",
    "project": "project_name COLLATE NOCASE",
    "model": "(SELECT model || ' ' || ifnull(variant, '') FROM calls WHERE run = runs.number ORDER BY number DESC)",
    "answer": "(SELECT lower(nullif(excerpt, '')) FROM calls WHERE run = runs.number ORDER BY number DESC)",
    "tokens": "(SELECT sum(input_tokens + output_tokens) FROM calls WHERE run = runs.number)",
    "cost": "(SELECT sum(dollars) FROM calls WHERE run = runs.number)",
}


def find(database: Connection, search: Search, most: int | None) -> list[int]:
    conditions = ["starred" if search.starred_only else "1"]
    values: dict[str, Any] = {"most": -1 if most is None else most}
    if owner := search.owner:
        conditions.append("(project_id = :id OR project_path = :path OR id IN (SELECT value FROM json_each(:runs)))")
        values |= {"id": owner.id, "path": path_text(owner.path), "runs": json.dumps(owner.runs)}
    for index, (phrase, word) in enumerate(_WORD.findall(folded(search.words))[:_MOST_WORDS]):
        conditions.append(_HAS_WORD.format(word=f"word{index}"))
        values[f"word{index}"] = phrase or word
    order = f"{_SORTED_BY[search.sort_by]} {'DESC' if search.descending else 'ASC'} NULLS LAST, number DESC"
    matching = f"SELECT number FROM runs WHERE {' AND '.join(conditions)} ORDER BY {order} LIMIT :most"
    # As one value, since each row would have to win the interpreter's lock back from the window.
    (numbers,) = database.execute(f"SELECT json_group_array(number) FROM ({matching})", values).fetchone()
    return list(json.loads(numbers))


def summaries(database: Connection, numbers: Sequence[int]) -> list[Summary]:
    """A run shows its last call, and the usage of all."""
    rows = database.execute(
        """SELECT r.number, r.id, r.started, r.project_name, r.project_path, r.starred, r.note, last.model,
            last.variant, substr(json_extract(t.text, '$.fingerprint'), 1, 6), last.finish, last.excerpt,
            sum(c.input_tokens), sum(c.output_tokens), sum(c.dollars)
        FROM runs r JOIN calls c ON c.run = r.number
        JOIN calls last ON last.number = (SELECT max(number) FROM calls WHERE run = r.number)
        JOIN texts t ON t.number = last.setup
        WHERE r.number IN (SELECT value FROM json_each(?)) GROUP BY r.number ORDER BY r.number DESC""",
        (json.dumps(list(numbers)),),
    )
    return [replace(run, starred=bool(run.starred)) for run in starmap(Summary, rows)]


def resolve(database: Connection, name: str) -> Summary:
    """`name` is a run's id, the start of one, or "last"."""
    if name == "last":
        numbers = find(database, Search(), 1)
    else:
        start = storable(name).lower()
        end = start + "~" if len(start) >= _SHORTEST_ID else start
        rows = database.execute("SELECT number FROM runs WHERE id BETWEEN ? AND ? LIMIT 2", (start, end))
        numbers = [number for (number,) in rows]
    if len(numbers) > 1:
        raise InputError(tr("Several runs start with “{name}”. Give more of the id.", name=name))
    if not (found := summaries(database, numbers)):
        raise InputError(tr("There is no run “{name}” in the history.", name=name))
    return found[0]


def load(database: Connection, number: int) -> StoredRun | None:
    if not (found := summaries(database, [number])):
        return None
    texts = ", ".join(f"(SELECT text FROM texts WHERE number = {name})" for name in ("version", "setup", "request"))
    calls = []
    try:
        for call, *asked in database.execute(f"SELECT number, {texts} FROM calls WHERE run = ? ORDER BY 1", (number,)):
            batches = database.execute("SELECT batch FROM chunks WHERE call = ? ORDER BY number", (call,))
            chunks = tuple(chunk for (batch,) in batches for chunk in read_batch(batch))
            calls.append(StoredCall(read_asked(*asked), chunks))
    except (ValueError, LookupError, TypeError) as error:
        message = tr("The run {id} is damaged, or was written by a newer version.", id=found[0].id)
        raise HistoryError(message) from error
    return StoredRun(found[0], tuple(calls))


def totals(database: Connection, owner: Owner | None) -> Totals:
    sums = "SELECT sum(calls), sum(input_tokens), sum(output_tokens), sum(dollars), sum(unpriced_calls) FROM spending"
    if owner:
        rows = database.execute(f"{sums} WHERE project_id = ? OR project_path = ?", (owner.id, path_text(owner.path)))
    else:
        rows = database.execute(sums)
    return Totals(*(value or 0 for value in rows.fetchone()))


def revision(database: Connection) -> int:
    return int(database.execute("SELECT revision FROM state").fetchone()[0])


def size(database: Connection) -> tuple[int, int]:
    """The bytes in use, and their limit."""
    used, most = database.execute(
        """SELECT (page_count - freelist_count) * page_size, most_bytes
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size, state"""
    ).fetchone()
    return used, most or DEFAULT_LIMIT
