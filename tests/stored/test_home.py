"""What the first release stored opens whole. A change that fails one of these tests needs a migration."""

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest

from tests.history.runs import listed, record, sql
from tests.support.evaluations import statuses, surveyed
from workbench.calls.compose import compose
from workbench.calls.prices import Price
from workbench.calls.replay import replayed
from workbench.connections.connection import Connection
from workbench.core.chunks import Chunk, Progress
from workbench.core.folders import Folders
from workbench.core.i18n import LANGUAGES, in_language
from workbench.core.language import saved_choice
from workbench.evaluation.baseline import baseline_of
from workbench.history.records import Totals
from workbench.history.schema import STEPS
from workbench.history.stored_forms import asked_texts, batch_text, read_asked, read_batch
from workbench.project.consent import Code
from workbench.project.drafts import abandoned_drafts
from workbench.project.encode import encode
from workbench.project.files import load_project
from workbench.providers.catalogue import Abilities, abilities

SHOP = Path("/projects/shop.json")


async def test_connections_keep_every_setting_and_secret(services, monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", "from-the-environment")
    store = services.connections
    assert store.saved_names() == ["baidu", "lab", "long", "work"]
    assert store.get("lab") == Connection("lab", "vllm", base_url="http://127.0.0.1:43469", concurrency=2)
    assert store.get("baidu") == Connection(
        "baidu", "ernie", "ernie-token", key_variable="MY_KEY", secret_variable="MY_SECRET"
    )
    assert store.get("work") == Connection(
        "work",
        "custom",
        protocol="ernie-token",
        base_url="https://llm.example/chat",
        url_as_typed=True,
        proxy="socks5://me@proxy.example:1080",
        has_key=True,
        has_proxy_password=True,
        has_secret=True,
        header_names=("X-Team", "X-Gateway"),
        header_variables=(("X-Gateway", "GATEWAY_TOKEN"),),
        ca_file="/certificates/work.pem",
        concurrency=8,
        requests_per_minute=500,
    )
    work = store.access(store.get("work"))
    assert (work.key, work.secret, work.route.proxy.password) == ("sample-key", "sample-secret", "sample-password")
    assert work.headers == {"X-Team": "search", "X-Gateway": "from-the-environment"}
    assert store.access(store.get("long")).key == "sample-" + "long" * 30  # in parts, as on Windows


async def test_the_history_is_listed_searched_replayed_and_added_to(services):
    history = services.history
    runs = listed(history)[::-1]
    assert [run.finish for run in runs] == ["length", "error", "error", "cancelled"]
    assert (runs[0].starred, runs[0].note, runs[0].project_name) == (True, "The best 最好", "Shop 商店")
    assert listed(history, "BEST 左边 库存") == runs[:1]
    assert history.totals("5d1c0a", None) == Totals(10, 106, 51, pytest.approx(0.000155), 1)
    assert history.size()[1] == 64 * 2**20

    calls = [history.load(run.number).calls[0] for run in runs]
    whole, too_large, refused, stopped = map(replayed, calls)
    assert (whole.id, whole.text, whole.reasoning, whole.cost) == (runs[0].id, "Shelf 3，左边", "Look it up.", 0.000038)
    assert (whole.tool_calls[0].arguments, whole.tokens[0].alternatives) == ({"colour": "blue"}, ((" 4", -1.5),))
    assert (too_large.error.target_size, refused.error.refused, stopped.text) == (8, "temperature", " 4")
    assert (calls[3].asked.version.entry.variant, calls[3].asked.version.given) == ("terse", {"input": "绿笔"})
    record(history)
    assert listed(history)[1:] == runs[::-1]


async def test_nothing_of_a_stored_call_is_skipped_in_reading(services):
    """Chunks go by the names of their classes and fields, and unknown ones are passed over."""
    batches = [batch for (batch,) in sql(services.history, "SELECT batch FROM chunks")]
    assert [batch_text(read_batch(batch)) for batch in batches] == batches
    texts = dict(sql(services.history, "SELECT number, text FROM texts"))
    for numbers in sql(services.history, "SELECT version, setup, request FROM calls"):
        stored = tuple(map(texts.get, numbers))
        assert asked_texts(read_asked(*stored)) == stored

    held = {(kind, name) for batch in batches for _, kind, values in json.loads(batch) for name in values}
    known = {(kind.__name__, each.name) for kind in get_args(Chunk) if kind is not Progress for each in fields(kind)}
    assert known - held == set(), "add a sample that has them"


async def test_an_upgraded_history_has_the_tables_of_a_new_one(services):
    """So a released step of the schema cannot be changed."""
    record(services.history)
    definitions = "SELECT sql FROM sqlite_master ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as new:
        new.executescript(";".join(STEPS))
        assert sql(services.history, definitions) == new.execute(definitions).fetchall()


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_project_still_makes_the_request_that_it_made(services, home, language):
    project = load_project(home / "shop.json").project
    with in_language(language):
        call = services.prepare(compose(project, project.models[0], home, services.templates))
    asked = services.history.load(1).calls[0].asked
    assert (call.request.url, call.request.body) == (asked.url, asked.body)
    assert call.composition.fingerprint() == asked.fingerprint  # or its saved answers would count as outdated


@pytest.mark.parametrize("language", LANGUAGES)
async def test_cached_answers_are_found_and_their_scores_match_the_pinned_run(services, home, language):
    saved = json.loads((home / "shop.json").read_bytes())
    with in_language(language):
        evaluation = await surveyed(services, **saved)
    assert statuses(evaluation, 0) == statuses(evaluation, 1) == ["passed", "failed", "passed"]
    pinned, today = services.bench.earlier.pinned("20260101120000-298be569"), baseline_of(evaluation.results)
    assert (pinned.checks_digest, pinned.columns) == (today.checks_digest, today.columns)


def test_a_draft_comes_back(home):
    [(slot, draft)] = abandoned_drafts(home / "drafts", pytest.fail)
    slot.release()
    assert encode(draft.project) == json.loads((home / "shop.json").read_bytes())
    assert (draft.path, draft.base_version, draft.purpose, draft.is_modified) == (SHOP, "0" * 64, "Count the 笔", False)


async def test_prices_and_catalogue_rules_apply(services, home):
    assert services.prices.own() == {"lab/tiny": Price(0.5, 2), "work/模型": Price(0, 0)}
    [rule] = json.loads((home / "catalogue.json").read_bytes())["rules"]
    able = abilities(Connection("ollama", "ollama"), "sample-1").model_dump(mode="json")
    assert {name: value for name, value in rule.items() if able.get(name) != value}.keys() == {
        "presets",
        "protocols",
        "models",
    }
    assert Abilities.model_fields.keys() - rule.keys() == set(), "add a sample that has them"


def test_preferences_and_the_language_are_kept(home):
    from workbench.ui.preferences import Preferences

    kept = Preferences(home)
    assert (kept.theme, kept.text_size, kept.text("test/cap")) == ("dark", 125, "2.50")
    assert (kept.paths("open"), kept.paths("recent")) == ([SHOP], [SHOP, SHOP.with_name("商店, new.json")])
    assert (kept.state("geometry").data(), saved_choice(Folders.for_user())) == (b"\x01\xd9\xd0\xcb", "zh")


@pytest.mark.skipif(sys.platform == "win32", reason="the digest takes in the folder's path, which is a POSIX one")
async def test_allowed_code_is_still_allowed(services):
    texts = {"checks.py": "def polite(text, case):\n    return True\n"}
    assert services.consents.allows(Code.of(SHOP.parent, "python checks.py:polite", "", texts))
