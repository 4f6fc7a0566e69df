"""Whatever a project names, to read or to write, lies in its own folder."""

import json
import sys
from datetime import datetime

import pytest

from tests.support.evaluations import evaluated, surveyed
from tests.support.rounds import answered
from workbench.core.errors import FileError, InputError
from workbench.evaluation.baseline import baseline_of
from workbench.exchange.exports.result import Export
from workbench.project.attachments import adopt_bytes, copy_files, place_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")

FILES = {
    "diary.txt": b"Dear diary",
    "photo.gif": b"GIF89a",
    "rows.csv": b"input,expected\nDear,diary\n",
    "shape.json": b"{}",
    "prompt.json": json.dumps({"format": 1, "layers": {"purpose": "Dear diary"}}).encode(),
    "code.py": b"def work(answer=None, values=None):\n    return True\n",
}
# Each way for a project to name a file: a file that would do, and the fields that name it.
USES = {
    "include": ("diary.txt", lambda name: {"layers": {"purpose": f"{{% include '{name}' %}}"}}),
    "variable": ("diary.txt", lambda name: {"sources": {"input": {"file": name}}}),
    "image": ("photo.gif", lambda name: {"layers": {"purpose": [{"image": name}]}}),
    "chain": ("prompt.json", lambda name: {"sources": {"input": {"prompt": name}}}),
    "function": ("code.py", lambda name: {"tools": [{"python": f"{name}:work"}], "agent": {}}),
    "cases": ("rows.csv", lambda name: {"cases": name}),
    "check's file": ("shape.json", lambda name: {"checks": [{"type": "json-schema", "file": name}]}),
    "check's function": ("code.py", lambda name: {"checks": [{"type": "python", "value": f"{name}:work"}]}),
}


@pytest.fixture
def folder(tmp_path):
    """The project's. It and its neighbour, whose name starts alike, hold the same files."""
    for place in (tmp_path / "shop", tmp_path / "shop-private"):
        place.mkdir()
        for name, data in FILES.items():
            (place / name).write_bytes(data)
    (tmp_path / "shop" / "door").symlink_to(tmp_path / "shop-private")
    return tmp_path / "shop"


def ways_out(folder, name):
    return [f"../shop-private/{name}", f"{folder}-private/{name}", f"door/{name}"]


@pytest.mark.parametrize("use", USES)
async def test_nothing_is_read_from_outside(services, server, connect, folder, use):
    connect()
    services.scripts.trust_all = True
    file, naming = USES[use]

    async def run(name):
        fields = {"layers": {"purpose": "{{ input }}"}, "variables": {"input": "Hi"}, **naming(name)}
        return await (surveyed if fields.keys() & {"cases", "checks"} else answered)(services, folder=folder, **fields)

    for name in ways_out(folder, file):
        with pytest.raises(InputError, match="outside the project's folder"):
            await run(name)
    assert server.requests == []
    await run(file)


def test_nothing_is_written_outside(folder):
    private = folder.with_name("shop-private")
    for name in ways_out(folder, "new.txt"):
        with pytest.raises(FileError, match="outside"):
            place_files({name: b"new"}, folder)
        with pytest.raises(FileError, match="outside"):
            Export("text", {name: b"new"}).files(folder / "out.py")
    (folder / "new.txt").symlink_to(private / "new.txt")
    assert adopt_bytes(folder, "../shop-private/new.txt", b"new") == "new-2.txt"
    assert {each.name for each in private.iterdir()} == FILES.keys()


def test_saving_elsewhere_takes_along_nothing_from_outside(folder, tmp_path):
    copy_files(["rows.csv", "door/diary.txt"], folder, tmp_path / "copy")
    assert [each.name for each in (tmp_path / "copy").iterdir()] == ["rows.csv"]


async def test_a_pinned_run_is_only_looked_for_among_the_pinned_ones(services, connect, tmp_path):
    connect()
    earlier, baseline = services.bench.earlier, baseline_of((await evaluated(services)).results)
    name = earlier.pin(baseline, datetime(2030, 1, 2))
    pinned = services.folders.data / "evaluations" / "pinned"
    (pinned / name).mkdir()
    (pinned.parent / "private.json").write_bytes(baseline.as_bytes())
    assert earlier.pinned(name).columns == baseline.columns
    with pytest.raises(FileError):
        earlier.pinned(f"{name}/../../private")
