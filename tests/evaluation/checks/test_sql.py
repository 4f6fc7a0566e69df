import pytest

SETUP = [
    "PRAGMA foreign_keys=OFF; PRAGMA journal_mode=WAL; BEGIN;",
    "CREATE TABLE t (n, s); INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, NULL); COMMIT;",
]
ALL, BACKWARDS = "SELECT n FROM t", "SELECT n FROM t ORDER BY n DESC"
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT {} FROM r"


def sql(reference=ALL, setup=SETUP):
    return {"type": "sql", "value": reference, "setup": setup}


@pytest.mark.parametrize(
    ("reference", "answer", "reason"),
    [
        (ALL, BACKWARDS + "; -- done", ""),
        (ALL, "SELECT value * 1.0 AS other FROM json_each('[3, 2, 1]')", ""),
        (f"SELECT n FROM ({ALL} ORDER BY n)", BACKWARDS, ""),
        (ALL + " WHERE s IS NOT 'order by' /* ORDER BY */ -- order by", BACKWARDS, ""),
        ("SELECT rank() OVER (ORDER BY n) FROM t", BACKWARDS, ""),
        ("SELECT 0.3", "SELECT 0.1 + 0.2", ""),
        (BACKWARDS, BACKWARDS, ""),
        (ALL + " WHERE s IS NOT '(' order\nby n", BACKWARDS, "the right rows in the wrong order"),
        ("SELECT s FROM t", "SELECT DISTINCT s FROM t", "expected 3 rows, got 2; missing (“a”)"),
        ("SELECT NULL, x'00'", "SELECT '', 1", "missing (NULL, x'00'); unexpected (“”, 1)"),
        (ALL + " WHERE 0", "SELECT * FROM t WHERE 0", "expected 1 column, got 2"),
        (ALL, "SELECT m FROM t", "the query failed: no such column: m"),
        (ALL + " WHERE 0", "", "the query failed: it is not a SELECT"),
        (ALL, "DELETE FROM t RETURNING n", "the query failed: it is not a SELECT"),
        (ALL, f"{ALL}; {ALL}", "the query failed: You can only execute one statement at a time."),
        (ALL, ENDLESS.format("n"), "expected 3 rows, got more than 100,000; unexpected (4)"),
        (ALL, ENDLESS.format("max(n)"), "the query failed: it was stopped after 50,000,000 steps"),
        (ALL, "SELECT zeroblob(900000000)", "the query failed: string or blob too big"),
    ],
)
async def test_the_answer_must_return_the_references_rows(mark, reference, answer, reason):
    made = await mark(sql(reference), answer)
    assert (made.status, made.reason) == ("failed" if reason else "passed", reason)


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (sql("SELECT n FROM gone"), "the reference query failed: no such table: gone"),
        (sql(ENDLESS.format("n")), "the reference query returns more than 100,000 rows"),
        (sql(setup="CREATE t"), 'the set-up failed: near "t": syntax error'),
    ],
)
async def test_a_broken_check_is_not_the_answers_failure(mark, check, reason):
    made = await mark(check, "nonsense")
    assert (made.status, made.reason) == ("error", reason)


@pytest.mark.parametrize("statement", ["ATTACH '{}' AS other", "VACUUM INTO '{}'"])
async def test_no_file_is_opened(mark, tmp_path, statement):
    statement = statement.format(tmp_path / "other.db")
    marks = [await mark(sql(), statement), await mark(sql(statement), ALL), await mark(sql(setup=statement), ALL)]
    assert [each.status for each in marks] == ["failed", "error", "error"]
    assert marks[2].reason == "the set-up failed: it may not use files"
    assert not list(tmp_path.iterdir())


async def test_each_case_may_name_its_own_set_up_file(mark, tmp_path):
    (tmp_path / "shop.sql").write_text("CREATE VIRTUAL TABLE t USING fts5(n); INSERT INTO t VALUES ('x y')")
    made = await mark({"type": "sql", "value": ALL, "file": "{{ db }}.sql"}, ALL + " WHERE t MATCH 'y'", db="shop")
    assert (made.status, made.reason) == ("passed", "")
