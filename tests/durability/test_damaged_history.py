"""A history with damage in any of its pages fails no call, says what is wrong, and is never thrown away."""

import random
from contextlib import closing

from tests.history.runs import listed, record
from tests.support.effort import times
from tests.support.projects import answer_to
from workbench.calls.replay import replayed
from workbench.core.folders import Folders
from workbench.history.records import HistoryError, Search
from workbench.history.store import History

PAGE = 4096


def sound_file():
    with closing(History(Folders.for_user())) as history:
        for number in range(12):
            record(history, f"Answer {number}. " * 40 * number, f"Prompt {number}")
    return history.path.read_bytes()


def damages(data, rng):
    pages = range(0, len(data), PAGE)
    yield rng.randbytes(100) + data[100:]
    for at in rng.sample(pages[1:], times(4, thorough=len(pages) - 1)):
        yield data[:at]
        yield data[: at + rng.randrange(PAGE)]
    for at in pages:
        yield data[:at] + rng.choice([rng.randbytes, bytes])(PAGE) + data[at + PAGE :]
        for _ in range(times(1, thorough=20)):  # within the rows, which SQLite does not check
            start = at + PAGE - rng.choice([16, rng.randrange(16, 200), rng.randrange(16, PAGE)])
            yield data[:start] + rng.randbytes(16) + data[start + 16 :]


def complaints(history):
    uses = [
        lambda: listed(history),
        lambda: history.find(Search("nowhere")),
        *(lambda n=n: (run := history.load(n)) and replayed(run.calls[0]) for n in range(1, 13)),
        history.grand_totals,
        history.revision,
        history.size,
        lambda: record(history),
        lambda: history.delete([3]).result(),
    ]
    for use in uses:
        try:
            use()
        except HistoryError as error:
            yield error.message


def test_damage_anywhere_is_named(home):
    path, noticed = home / "history.sqlite", 0
    for data in damages(sound_file(), random.Random(0)):
        path.write_bytes(data)
        with closing(History(Folders.for_user())) as history:
            said = set(complaints(history))
        assert [each for each in said if "damaged" not in each] == []
        assert path.exists()
        noticed += bool(said)
    assert noticed > 30


async def test_after_damage_in_the_middle_two_programs_go_on_in_one_new_file(services, connect, home):
    connect("vllm")
    path, data = services.history.path, sound_file()
    assert (await answer_to(services)).notes == ()  # which leaves the file open for writing
    with path.open("r+b") as file:
        file.seek(len(data) // 2)
        file.write(bytes(len(data) // 2))
    with closing(History(Folders.for_user())) as other:
        assert any("Move it away" in each for each in complaints(other))
    (aside := home / "aside").mkdir()
    for each in list(home.glob("history.sqlite*")):
        each.rename(aside / each.name)
    before = {each: each.read_bytes() for each in aside.iterdir()}

    with closing(History(Folders.for_user())) as other:
        first = record(other)
        second = await answer_to(services)
        assert [run.id for run in listed(other)] == [second.id, first]
    assert {each: each.read_bytes() for each in aside.iterdir()} == before
