"""The real program is killed at seeded moments in the midst of its work: 200 of them when thorough.

Some moments are a random time after a sign of progress. The others are a random step inside the writing of a file,
which is too short to be hit by chance.
"""

import json
import os
import random
import re
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing

import pytest

from tests.durability.processes import wait_for
from tests.history.runs import listed, record, version_of
from tests.support.effort import times
from tests.support.evaluations import EQUALS, asked, statuses, surveyed, words
from tests.support.projects import project_of, write_project
from tests.support.server import says
from workbench.project.drafts import DraftSlot
from workbench.project.files import load_project

pytestmark = pytest.mark.timeout(times(300, thorough=3600))

BALLAST = {"notes": "A line that makes the file longer than any buffer.\n" * 2000}
STEPS_OF_A_WRITE = 22  # the last ones come after the renaming

WORK = """
async def work(number, rng):
    document, storage = app.page.document, app.page.storage
    while True:
        number += 1
        fill(app.editor("purpose"), f"edit {number}")
        if rng.random() < 0.4:
            await app.preview()
            tell(["answered", number, await app.run()])
        if rng.random() < 0.6:
            assert await asyncio.wrap_future(storage.write_draft())
            tell(["drafted", number, [each.text for each in document.answers(app.column.entry.key)][-1:]])
        if rng.random() < 0.5:
            press("Ctrl+S")
            await until(lambda: not document.is_modified)
            tell(["saved", number, None])
"""


@pytest.fixture
def tally(request):
    """Shown with -s: where the kills fell."""
    yield (counts := Counter())
    print(f"\n{request.node.name}: {dict(counts)}")


def steps(rng):
    """The first step comes first, as a file that is written in place is empty there."""
    yield 0
    while True:
        yield from rng.sample(range(STEPS_OF_A_WRITE), STEPS_OF_A_WRITE)


def number_in(project):
    return int(project.blocks("purpose")[0].text.removeprefix("edit "))


def litter(folder):
    """A write removes what earlier ones left, but for a minute not an empty file, whose writer may be starting."""
    return [each for each in folder.glob(".*.tmp") if each.stat().st_size]


def assert_sound(database):
    with closing(sqlite3.connect(database)) as opened:
        assert opened.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def finished_runs(services):
    assert_sound(services.history.path)
    return {run.excerpt for run in listed(services.history) if run.finish == "stop"}


def test_the_window_killed_while_it_saves_drafts_and_runs(window, path, home, server, services, tally):
    rng, drafts = random.Random(1), home / "drafts"
    layers = {"system": "{{ notes | length }}", "purpose": "edit 0"}
    write_project(path, layers, models=["test/tiny"], variables=BALLAST)
    server.script = [lambda body: says("Re: ", asked(body))]
    record(services.history)
    step_in, newest, answers = {path.parent: steps(rng), drafts: steps(rng)}, 0, set()

    def reopened():
        program = window(path)
        assert program.value("len(app.window.workspace.pages)") == 1
        assert program.value("app.texts('purpose')") == [f"edit {restored}"]
        if program.value("app.page.conflict_notice.isVisible()"):  # killed after a save, before its draft was removed
            program.do('click(app.page, "Use the disk\'s")')
        return program

    restored = 0
    for kill in range(times(3, thorough=75)):
        program, folder = reopened(), (path.parent, drafts, None)[kill % 3]
        program.do(WORK)
        program.begin(f"import random; await work({(kill + 1) * 1000}, random.Random({kill}))")
        told = [program.hear() for _ in range(rng.randint(1, 5))]
        if folder:
            program.begin(f"freeze_in_write({str(folder)!r}, {next(step_in[folder])})")
            assert program.has_frozen(), program.errors
        else:
            time.sleep(rng.uniform(0, 0.2))
        assert program.kill() > 0
        told += [event for event in map(json.loads, program.process.stdout) if event != "done"]
        assert all(isinstance(event, list) for event in told), told
        tally["in a save" if folder == path.parent else "in a draft" if folder else "timed"] += 1
        tally.update(kind for kind, *_ in told)

        on_disk = load_project(path).project
        kept = [draft.project for each in drafts.glob("*/") if (draft := DraftSlot(each).read())]
        assert len(kept) <= 1 and all(each.variables == BALLAST for each in (on_disk, *kept))
        restored = number_in([on_disk, *kept][-1])
        assert number_in(on_disk) >= max((number for kind, number, _ in told if kind == "saved"), default=0)
        newest = max(newest, *(number for kind, number, _ in told if kind != "answered"), 0)
        assert max(restored, number_in(on_disk)) >= newest
        in_files = {a.text for each in (on_disk, *kept) for column in each.session.columns for a in column.answers}
        assert in_files >= set(next((texts for kind, _, texts in told[::-1] if kind == "drafted"), []))
        answers |= {text for kind, _, text in told if kind == "answered"}
        assert answers <= finished_runs(services)
        assert len(litter(path.parent)) <= 1 and len(list(drafts.iterdir())) <= 1

    program = reopened()
    program.do("type_text('!'); press('Ctrl+S'); await until(lambda: not app.page.document.is_modified)")
    program.begin("press('Ctrl+Q')")
    assert (program.finish()[0], litter(path.parent), list(drafts.iterdir())) == (0, [], [])
    assert answers


def test_run_killed_while_answers_come_in(launch, path, server, services, tally):
    rng, models = random.Random(2), [f"test/m{number}" for number in range(6)]
    write_project(path, {"purpose": "{{ kill | trim }}"}, models=models)
    record(services.history)
    for kill in range(times(1, thorough=40)):
        gates = [server.gate() for _ in models]  # the last one stays shut, so the command cannot end first
        server.requests.clear()
        server.script = [lambda body, gates=gates: says(asked(body), gates[int(body["model"][1])], " ", body["model"])]
        program = launch("run", path, "--var", f"kill={kill}")
        wait_for(lambda: server.requests)
        shown = rng.randint(1, 3) if kill % 4 < 3 else 0
        for gate in gates[:shown]:
            gate.set()
        wait_for(lambda program=program, shown=shown: program.errors.count("test/m") >= shown)
        for gate in gates[shown:-1]:
            gate.set()
            time.sleep(rng.uniform(0, 0.01))
        assert program.kill() > 0
        finished = {f"{kill} {model}" for model in re.findall(r"^test/(m\d) ·", program.errors, re.MULTILINE)}
        assert len(finished) >= shown and finished <= finished_runs(services)
        tally.update(kills=1, finished=len(finished))
        gates[-1].set()


async def test_eval_killed_while_cells_fill(launch, path, server, services, tally):
    rng, count, most_unfinished = random.Random(3), 200, 4 + 64  # being asked, and being scored
    for kill in range(times(1, thorough=45)):
        layers, moment = {"system": f"{{{{ {kill} + 1 }}}}", "purpose": "{{ input }}"}, threading.Event()
        write_project(path, layers, models=["test/tiny"], cases=words(count), checks=EQUALS)
        fatal, last = rng.randrange(count // 2 if kill % 3 < 2 else 0, count - 1), server.gate()

        def reply(body, fatal=fatal, last=last, moment=moment):
            if asked(body) == f"w{fatal}":
                moment.set()
            return says(asked(body), *([last] if asked(body) == f"w{count - 1}" else []))

        server.script = [reply]
        program = launch("eval", path)
        wait_for(moment.is_set)
        assert program.kill() > 0
        last.set()
        shown = max(map(int, re.findall(r"^(\d+) of 200", program.errors, re.MULTILINE)), default=0)
        cells = Counter(statuses(await surveyed(services, layers, cases=words(count))))
        assert cells.keys() <= {"passed", None} and services.cache.trouble == ""
        assert cells["passed"] >= max(shown, fatal - most_unfinished)
        tally.update(kills=1, cached=cells["passed"], shown=shown)
        assert_sound(services.cache.path)
        services.cache.close()  # so that the next one finds the file as after a kill

    resumed = launch("eval", path, "--min-pass-rate", 1)
    assert resumed.finish()[0] == 0 and f"{cells['passed']} from the cache" in resumed.errors


@pytest.mark.parametrize("command", times(["lint"], thorough=["lint", "restore", "import", "baseline"]))
def test_a_command_killed_while_it_writes(launch, path, server, services, command, tmp_path, tally):
    fields = {"id": "p", "models": ["test/tiny"], "variables": BALLAST, "cases": words(2), "checks": EQUALS}
    write_project(path, {"system": "{{ notes | length }}", "purpose": "Say\u200b {{ input }}"}, **fields)
    record(services.history, version=version_of(project_of({"purpose": "Restored"}, **fields)))
    (source := tmp_path / "source.txt").write_text(BALLAST["notes"])
    target = path.with_name("baseline.json") if command == "baseline" else path
    arguments = {
        "lint": ["lint", path, "--fix"],
        "restore": ["history", "restore", "last", path],
        "import": ["import", source, "--out", path, "--force"],
        "baseline": ["eval", path, "--save-baseline", target],
    }[command]
    old, outcomes = path.read_bytes(), []
    for _, step in zip(range(times(1, thorough=10)), steps(random.Random(command)), strict=False):
        target.write_bytes(old)
        program = launch(*arguments, first=f"freeze_in_write({str(path.parent)!r}, {step})")
        assert program.has_frozen(), program.errors
        program.kill()
        outcomes.append(target.read_bytes())
        tally["old" if outcomes[-1] == old else "new"] += 1
        assert len(litter(path.parent)) <= 1
    assert outcomes[0] == old
    if new := [each for each in outcomes if each != old]:
        for leftover in path.parent.glob(".*.tmp"):
            os.utime(leftover, (0, 0))
        target.write_bytes(old)
        launch(*arguments).finish()
        assert {without_ids(each) for each in new} == {without_ids(target.read_bytes())}
        assert list(path.parent.glob(".*")) == []


def without_ids(data):
    return re.sub(rb'"id": "\w+"', b"", data)
