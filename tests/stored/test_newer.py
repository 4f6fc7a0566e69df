"""What a newer version stored is refused in plain words, and left as it is. tests/promises has projects and history."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.evaluations import evaluated, statuses, surveyed
from workbench.calls.prices import Price
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.project.drafts import abandoned_drafts
from workbench.providers.catalogue import abilities

REFUSAL = r"It has format 99, but this version reads format \d+\. Update Prompt Workbench"


def made_newer(path, old='"format": 1', new='"format": 99'):
    path.write_bytes(text := path.read_bytes().replace(old.encode(), new.encode(), 1))
    return text


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("connections.json", lambda services: services.connections.save(Connection("new", "vllm"))),
        ("prices.json", lambda services: services.prices.set("lab/large", Price(1, 1))),
        ("catalogue.json", lambda _: abilities(None, "tiny")),
    ],
)
async def test_a_settings_file(services, home, name, use):
    text = made_newer(home / name)
    with pytest.raises(InputError, match=rf"{name} cannot be used\. {REFUSAL}"):
        use(services)
    assert (home / name).read_bytes() == text


@pytest.mark.parametrize("entry", ["settings:work", "secrets:work"])
async def test_an_entry_of_the_keyring(services, keyring, entry):
    store = services.connections
    keyring[entry] = json.dumps(json.loads(keyring[entry]) | {"format": 99, "client_certificate": "…"})
    before = dict(keyring)
    for use in (lambda: store.access(store.get("work")), lambda: store.save(Connection("work", "vllm"))):
        with pytest.raises(InputError, match=rf"“work” cannot be used\. {REFUSAL}"):
            use()
    assert (keyring, store.get("long").has_key) == (before, True)


@pytest.mark.parametrize("start", ["{", '"project": {'])
def test_a_draft_or_the_project_in_it(home, start):
    path, warnings = home / "drafts/1/draft.json", []
    text = made_newer(path, f'{start}"format": 1', f'{start}"format": 99')
    assert list(abandoned_drafts(home / "drafts", warnings.append)) == []
    assert (["Update Prompt Workbench" in each for each in warnings], path.read_bytes()) == ([True], text)


async def test_the_cache_is_neither_read_nor_written_and_the_run_goes_on(services, home, connect):
    with closing(sqlite3.connect(services.cache.path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = services.cache.path.read_bytes()
    unanswered = await surveyed(services, **json.loads((home / "shop.json").read_bytes()))
    assert statuses(unanswered) == [None] * 3
    connect()
    evaluation = await evaluated(services)
    assert statuses(evaluation) == ["failed"] * 3
    assert ["from a newer version" in note for note in evaluation.results.notes] == [True]
    services.cache.close()
    assert services.cache.path.read_bytes() == before


async def test_the_scores_of_an_earlier_run(services, home):
    evaluation, earlier = (
        await surveyed(services, **json.loads((home / "shop.json").read_bytes())),
        services.bench.earlier,
    )
    earlier.keep(evaluation)
    [entry] = earlier.entries(evaluation.matrix.job.owner)
    text = made_newer(entry.path, '"baseline": 1', '"baseline": 99')
    earlier.keep(evaluation)
    with pytest.raises(InputError, match=REFUSAL):
        entry.read()
    assert entry.path.read_bytes() == text
