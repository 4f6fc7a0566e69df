"""Disks that are full or read-only. Each is a small real file system, which only the test's own processes see."""

import errno
import json
import subprocess
from pathlib import Path

import pytest

from tests.durability.processes import is_drafted, wait_for
from tests.support.evaluations import EQUALS, echo, words
from tests.support.outside import program
from tests.support.projects import write_project
from workbench.project.files import load_project


class Disk:
    """Programs that are started `inside` find it at `folder`. The test itself sees it at `seen`."""

    def __init__(self, folder, keeper):
        self.folder, self.seen = folder, Path(f"/proc/{keeper}/root{folder}")
        self.inside = [program("nsenter", "util-linux"), f"--target={keeper}", "-U", "-m", "--preserve-credentials"]

    def fill(self):
        with (self.seen / "filler").open("ab", buffering=0) as filler, pytest.raises(OSError) as refusal:
            while True:
                filler.write(bytes(4096))
        assert refusal.value.errno == errno.ENOSPC

    def make_room(self):
        (self.seen / "filler").unlink()

    def make_read_only(self):
        subprocess.run([*self.inside, "mount", "-o", "remount,bind,ro", self.folder], check=True)


@pytest.fixture
def disk(tmp_path, launch):
    (folder := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo ready && exec cat'
    command = [program("unshare", "util-linux"), "-rm", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as keeper:
        if (answer := keeper.stdout.readline()) != b"ready\n":
            pytest.skip(f"a file system of the test's own cannot be made: {answer.decode().strip()}")
        yield Disk(folder, keeper.pid)


@pytest.fixture
def home_on_disk(disk, home, path, monkeypatch):
    (disk.seen / "connections.json").write_bytes((home / "connections.json").read_bytes())
    monkeypatch.setenv("WORKBENCH_HOME", str(disk.folder))
    return disk


def refused_save(app):
    [text] = app.do("press('Ctrl+S'); refusal = await dialog('not saved'); tell(words_in(refusal))")
    return text


def test_a_project_on_a_full_and_then_read_only_disk(window, disk, path, home):
    old = path.read_bytes()
    (disk.seen / "p.json").write_bytes(old)
    app = window(disk.folder / "p.json", inside=disk.inside)
    disk.fill()
    app.do("type_text('My ')")
    assert "p.json was not saved: No space left on device." in refused_save(app)
    assert {each.name for each in disk.seen.iterdir()} == {"p.json", "filler"}
    app.do("click(refusal, 'OK'); await app.back()")
    wait_for(lambda: is_drafted(home, "My Hi"))

    disk.make_room()
    disk.make_read_only()
    app.do("press('Ctrl+Q'); click(await dialog('Save'), 'Save'); refusal = await dialog('not saved')")
    assert "p.json was not saved: its folder is read-only." in app.value("words_in(refusal)")
    elsewhere = path.with_name("elsewhere.json")
    app.begin(f"click(refusal, 'Save as…'); await pick_file('Save as', {str(elsewhere)!r})")
    assert app.finish()[0] == 0 and (disk.seen / "p.json").read_bytes() == old
    assert load_project(elsewhere).project.blocks("purpose")[0].text == "My Hi"


def test_the_window_with_a_full_home(window, home_on_disk, path):
    disk = home_on_disk
    disk.fill()
    app = window(inside=disk.inside)
    assert "CREATE TABLE products" in app.value("await app.preview()")  # the example, which reads a file
    app.do(f"await app.window.files.open([__import__('pathlib').Path({str(path)!r})]); await app.preview()")
    app.do("type_text('My '); await until(app.page.notice.isVisible)")
    assert "would not survive a crash" in (notice := app.value("app.page.notice.text()")) and "No space" in notice
    assert app.value("await app.run()") == "Hello."
    assert "not kept in the history" in (note := app.value("app.column.answer.notes[-1]")) and "disk is full" in note

    disk.make_room()
    wait_for(lambda: is_drafted(disk.seen, "Hello."))
    assert app.do("await app.run(); tell(app.column.answer.notes)") == [[]]
    disk.fill()
    app.do("type_text('own '); press('Ctrl+S'); await until(lambda: not app.page.document.is_modified)")
    app.begin("press('Ctrl+Q')")
    assert app.finish()[0] == 0 and "Unexpected" not in app.errors
    assert "My own Hi" in path.read_text() and path.read_text().count("Hello.") == 2


def test_the_window_with_a_read_only_home(window, home_on_disk, path):
    home_on_disk.make_read_only()
    app = window(path, inside=home_on_disk.inside)
    app.do("type_text('My '); await until(app.page.notice.isVisible)")
    assert "Read-only" in app.value("app.page.notice.text()")
    assert app.value("await app.run()") == "Hello."
    app.begin("press('Ctrl+Q'); click(await dialog('Save'), 'Save')")
    assert app.finish()[0] == 0 and "Unexpected" not in app.errors
    assert "My Hi" in path.read_text() and "Hello." in path.read_text()


@pytest.mark.parametrize(("spoil", "cause"), [(Disk.fill, "disk is full"), (Disk.make_read_only, "read-only")])
def test_commands_go_on_and_earlier_results_can_be_read(launch, home_on_disk, path, server, spoil, cause):
    def command(*arguments):
        started = launch(*arguments, "--json", inside=home_on_disk.inside)
        status, output = started.finish()
        assert status == 0, output + started.errors
        return json.loads(output)

    server.script = [echo]
    fields = {"models": ["test/tiny"], "cases": words(5), "checks": EQUALS, "variables": {"input": "Early"}}
    write_project(path, {"purpose": "{{ input }}"}, **fields)
    command("run", path)
    command("eval", path, "--sample", 3)
    spoil(home_on_disk)
    server.requests.clear()
    [answer] = command("run", path, "--var", "input=Late")
    assert answer["text"] == "Late" and cause in answer["notes"][-1]
    assert [run["excerpt"] for run in command("history", "list")] == ["Early"]
    notes = " ".join(command("eval", path, "--min-pass-rate", 1)["notes"])
    assert "will not be there next time" in notes and cause in notes.lower()
    assert len(server.requests) == 1 + 2  # what the cache has is not paid for again


def test_a_limit_on_the_size_of_files_leaves_the_project_whole(launch, path):
    """This one needs no namespace."""
    write_project(path, {"purpose": "Say\u200b it. " + "Long. " * 2000})
    old = path.read_bytes()
    fixing = launch("lint", path, "--fix", first="import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (5000, 5000))")
    assert (fixing.finish()[0], fixing.errors) == (2, f"Error: {path} was not saved: File too large.\n")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [old]
