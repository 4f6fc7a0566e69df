"""A check that runs away costs its own mark, and the evaluation goes on."""

import asyncio
from pathlib import Path

import pytest

from tests.limits.inputs import nested, project, row, write
from tests.support.capped import capped, needs_caps
from tests.support.server import says

pytestmark = needs_caps

ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT {} FROM r"
DOUBLING = {
    "$ref": "#/$defs/0",
    "$defs": {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(50)} | {"50": {}},
}
# On a busy machine the limit on time may come before another.
TOO_SLOW = "stopped after 5 seconds"


@pytest.mark.parametrize(
    ("check", "answer", "cause"),
    [
        row("pattern", {"type": "regex", "value": "(a|aa)+$"}, "a" * 80 + "!", "stopped after 1 second"),
        row("schema", {"type": "json-schema", "value": DOUBLING}, "1", TOO_SLOW, slow=True),
        row("path", {"type": "json-path", "path": "$" + "..*" * 20}, nested(90), TOO_SLOW, slow=True),
        row("query", {"type": "sql", "value": "SELECT 1"}, ENDLESS.format("max(n)"), "50,000,000 steps", slow=True),
        row(
            "query's memory",
            {"type": "sql", "value": "SELECT 1"},
            ENDLESS.format("zeroblob(15000000)"),
            "1 GB of memory",
            slow=True,
        ),
    ],
)
async def test_a_check_that_runs_away_is_stopped(server, connect, check, answer, cause):
    connect()
    server.script = [says(answer)]
    path = write("p.json", project(models=["test/tiny"], cases=[{"input": "a"}], checks=[check]))
    capped("eval", path, "--report", "report.jsonl", megabytes=2048)  # above the inspector's own limit
    report = await asyncio.to_thread(Path("report.jsonl").read_text, encoding="utf-8")
    assert cause in report or TOO_SLOW in report, report
