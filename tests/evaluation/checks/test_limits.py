import sys

import pytest

from workbench.core.errors import InputError
from workbench.evaluation.checks import patterns, runtime


@pytest.mark.parametrize(
    "check", [{"type": "regex", "value": "(a|aa)+$"}, {"type": "is-json", "extract": {"regex": "(a|aa)+$"}}]
)
async def test_a_runaway_pattern_is_an_error(mark, monkeypatch, check):
    monkeypatch.setattr(patterns, "_IN_THE_INSPECTOR_SECONDS", 0.05)
    made = await mark(check, "a" * 80 + "!")
    assert (made.status, made.reason) == ("error", "the pattern was stopped after 0.05 seconds")


async def test_a_slow_pattern_gives_what_a_quick_one_would(mark, monkeypatch):
    monkeypatch.setattr(patterns, "_ON_THE_LOOP_SECONDS", 1e-9)
    text = "a" * 18 + "! é 42"
    found = await mark({"type": "not-regex", "value": r"(a|aa)+$|É \d+", "ignore_case": True}, text)
    assert (found.status, found.reason) == ("failed", "must not match, but “é 42” does")
    assert (await mark({"type": "regex", "value": r"(a|aa)+$|É \d+"}, text)).status == "failed"
    part = {"type": "equals", "value": "42", "extract": {"regex": r"(a|aa)+$|(\d+)"}}
    assert (await mark(part, text)).status == "passed"


async def test_the_inspector_is_stopped_and_replaced(mark, bind, monkeypatch):
    check = {"type": "json-schema", "value": {"pattern": "(a+)+$"}}
    bind(check)
    with monkeypatch.context() as patch:
        patch.setattr(runtime, "TIME_LIMIT_SECONDS", 0.2)
        made = await mark(check, f'"{"a" * 80}!"')
    assert (made.status, made.reason) == ("error", "the check was stopped after 0.2 seconds")
    assert (await mark(check, '"a"')).status == "passed"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_the_inspectors_memory_is_limited(mark, monkeypatch):
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", 120)  # a busy machine is slow to fill it
    rows = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 100) SELECT zeroblob(15000000) FROM r"
    made = await mark({"type": "sql", "value": "SELECT 1"}, rows)
    assert (made.status, made.reason) == ("failed", "the query failed: it needs more than the limit of 1 GB of memory")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_patterns_memory_is_limited(mark, monkeypatch):
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", 120)
    monkeypatch.setattr(patterns, "_IN_THE_INSPECTOR_SECONDS", 60)
    made = await mark({"type": "regex", "value": "((?R))"}, "a")
    assert (made.status, made.reason) == ("error", "it needs more than the limit of 1 GB of memory")


async def test_a_schema_reads_neither_an_address_nor_a_file(bind, mark, server, tmp_path):
    (tmp_path / "other.json").write_text("{}")
    for address in (f"{server.url}/other.json", (tmp_path / "other.json").as_uri()):
        with pytest.raises(InputError, match="nothing else is read"):
            bind({"type": "json-schema", "value": {"$ref": address}})
        made = await mark({"type": "json-schema", "value": {"$schema": address, "$dynamicRef": address}}, "1")
        assert made.status == "error"
    assert server.requests == []


async def test_parsing_reads_and_runs_nothing(mark, server, tmp_path):
    (tmp_path / "broken.xml").write_text("<")
    entity = f'<!ENTITY e SYSTEM "{(tmp_path / "broken.xml").as_uri()}">'
    answers = {
        "is-xml": f'<!DOCTYPE a SYSTEM "{server.url}/a.dtd" [{entity}]><a>&e;</a>',
        "is-turtle": f"@base <{server.url}/> . <> <imports> <other.ttl> .",
        "is-python": f"open({str(tmp_path / 'ran')!r}, 'w')",
    }
    assert [(await mark({"type": kind}, text)).status for kind, text in answers.items()] == ["passed"] * 3
    assert (await mark({"type": "is-turtle"}, f"{server.url}/a.ttl")).status == "failed"
    assert server.requests == []
    assert not (tmp_path / "ran").exists()
