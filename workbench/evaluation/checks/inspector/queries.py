"""Runs an answer and a reference query on a database that exists only in memory, and compares their rows."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import count
from typing import Any

from workbench.core.i18n import tr, trn
from workbench.core.phrases import with_semicolons
from workbench.evaluation.checks.findings import Finding, UnfitError, clipped, shown
from workbench.evaluation.checks.inspector.memory import too_much_memory
from workbench.evaluation.checks.marks import CheckError

_Row = tuple[Any, ...]

_MOST_ROWS = 100_000
# Steps rather than seconds, so that a busy machine fails no answer.
_MOST_STEPS = 50_000_000
_STEPS_A_LOOK = 10_000
_LONGEST_VALUE = 16_000_000
_HARMLESS_PRAGMAS = ("foreign_keys", "defer_foreign_keys", "case_sensitive_like", "table_info", "data_version")
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[\w$]+|[()]""", re.DOTALL)
_FAULTS = (sqlite3.Error, ValueError, MemoryError)


def same_rows(text: str, reference: str, setup: str) -> Finding:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        _set_up(database, setup)
        try:
            columns, expected = _query(database, reference)
        except _FAULTS as error:
            raise CheckError(tr("the reference query failed: {cause}", cause=_cause(error))) from None
        if len(expected) > _MOST_ROWS:
            raise CheckError(tr("the reference query returns more than {n:,} rows", n=_MOST_ROWS))
        try:
            given_columns, given = _query(database, text)
        except _FAULTS as error:
            raise UnfitError(tr("the query failed: {cause}", cause=_cause(error))) from None
    if given_columns != columns:
        wanted = trn("{n:,} column", "{n:,} columns", columns)
        return Finding(False, tr("expected {expected}, got {given}", expected=wanted, given=given_columns))
    if difference := _difference(expected, given):
        return Finding(False, difference)
    if given != expected and _is_ordered(reference):
        return Finding(False, tr("the right rows in the wrong order"))
    return Finding(True, tr("must not return the same rows as the reference"))


def _set_up(database: sqlite3.Connection, setup: str) -> None:
    database.execute("PRAGMA temp_store = MEMORY")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    database.text_factory = lambda data: data.decode(errors="backslashreplace")
    database.set_authorizer(_authorize)
    _limit_steps(database)
    try:
        database.executescript(setup)
    except _FAULTS as error:
        raise CheckError(tr("the set-up failed: {cause}", cause=_cause(error))) from None
    database.set_authorizer(None)
    database.execute("PRAGMA query_only = ON")
    database.set_authorizer(_authorize)


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    # VACUUM INTO attaches its file too.
    if action == sqlite3.SQLITE_ATTACH or (action == sqlite3.SQLITE_FUNCTION and second in _UNSAFE_FUNCTIONS):
        return sqlite3.SQLITE_DENY
    if action == sqlite3.SQLITE_PRAGMA and (first or "").lower() not in _HARMLESS_PRAGMAS:
        return sqlite3.SQLITE_IGNORE  # dumps are full of them
    return sqlite3.SQLITE_OK


def _limit_steps(database: sqlite3.Connection) -> None:
    steps = count(step=_STEPS_A_LOOK)
    database.set_progress_handler(lambda: next(steps) > _MOST_STEPS, _STEPS_A_LOOK)


def _query(database: sqlite3.Connection, query: str) -> tuple[int, list[_Row]]:
    """The number of columns, and the rows."""
    _limit_steps(database)
    cursor = database.execute(query)
    if cursor.description is None:
        raise ValueError(tr("it is not a SELECT"))
    return len(cursor.description), [tuple(map(_rounded, row)) for row in cursor.fetchmany(_MOST_ROWS + 1)]


def _rounded(value: Any) -> Any:
    """The last digits of a sum depend on the order of its terms."""
    return float(f"{value:.12g}") if isinstance(value, float) and not value.is_integer() else value


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return too_much_memory()
    match getattr(error, "sqlite_errorcode", None):
        case sqlite3.SQLITE_INTERRUPT:
            return tr("it was stopped after {n:,} steps", n=_MOST_STEPS)
        case sqlite3.SQLITE_AUTH:
            return tr("it may not use files")
        case sqlite3.SQLITE_READONLY:
            return tr("it is not a SELECT")
    return clipped(str(error), 200)


def _difference(expected: list[_Row], given: list[_Row]) -> str | None:
    wanted, found = Counter(expected), Counter(given)
    if wanted == found:
        return None
    faults = []
    if len(given) != len(expected):
        got = tr("more than {n:,}", n=_MOST_ROWS) if len(given) > _MOST_ROWS else f"{len(given):,}"
        rows = trn("{n:,} row", "{n:,} rows", len(expected))
        faults.append(tr("expected {expected}, got {given}", expected=rows, given=got))
    if missing := next(iter(wanted - found), None):
        faults.append(tr("missing {row}", row=_shown_row(missing)))
    if extra := next(iter(found - wanted), None):
        faults.append(tr("unexpected {row}", row=_shown_row(extra)))
    return with_semicolons(*faults)


def _shown_row(row: _Row) -> str:
    values = (
        "NULL" if each is None else f"x'{each.hex()}'" if isinstance(each, bytes) else shown(each) for each in row
    )
    return f"({clipped(', '.join(values))})"


def _is_ordered(query: str) -> bool:
    """ORDER is a reserved word, so outside quotes and comments it can only start the clause."""
    depth = 0
    for token in _TOKEN.findall(query):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth == 0 and token.upper() == "ORDER":
            return True
    return False
