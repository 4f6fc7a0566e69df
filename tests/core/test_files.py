import errno
import os
import stat
import sys
import threading
from contextlib import nullcontext
from pathlib import Path, PureWindowsPath

import pytest

from workbench.core.encodings import decode
from workbench.core.errors import FileError
from workbench.core.files import MAX_FILE_BYTES, is_on_another_drive, path_inside, read_bytes, write_atomically

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")


@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_a_failure_while_saving_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, owner, step):
    path = tmp_path / "p.json"
    path.write_bytes(b"old")

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(owner, step, full_disk)
    with pytest.raises(FileError, match="No space left"):
        write_atomically(path, b"new")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("p.json", b"old")]


@posix_only
def test_a_write_removes_what_killed_writers_left_and_nothing_else(tmp_path):
    path = tmp_path / "p.json"
    left = {".p.json.0000aaaa.tmp": b"half", ".p.json.0000bbbb.tmp": b""}
    others = {".p.json.0000cccc.tmp": b"", ".p.json.notes.tmp": b"mine", ".q.json.0000aaaa.tmp": b"half"}
    for name, data in (left | others).items():
        (tmp_path / name).write_bytes(data)
    os.utime(tmp_path / ".p.json.0000bbbb.tmp", (0, 0))

    def overtaken():
        yield b"slow" * 50_000
        write_atomically(path, b"quick")

    write_atomically(path, overtaken())
    assert path.read_bytes() == b"slow" * 50_000
    assert {each.name for each in tmp_path.iterdir()} == {"p.json", *others}


@posix_only
def test_a_file_is_closed_before_it_is_renamed(tmp_path, monkeypatch):
    """Folders that a Windows host shares with a virtual machine or a container refuse to rename an open one."""
    opened, real_open, real_replace = [], Path.open, Path.replace

    def replace(source, target):
        if not all(file.closed for file in opened):
            raise OSError(errno.ETXTBSY, "Text file busy")
        real_replace(source, target)

    monkeypatch.setattr(Path, "open", lambda *given, **named: opened.append(real_open(*given, **named)) or opened[-1])
    monkeypatch.setattr(Path, "replace", replace)
    write_atomically(tmp_path / "p.json", b"new")
    assert (tmp_path / "p.json").read_bytes() == b"new"


@posix_only
@pytest.mark.parametrize("has_locks", [True, False])
def test_a_file_that_waits_for_its_renaming_is_no_leftover(tmp_path, monkeypatch, has_locks):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("workbench.core.files._TURN_SECONDS", 0)
    if not has_locks:
        monkeypatch.setattr("fcntl.flock", no_locks)
    path, left = tmp_path / "p.json", tmp_path / ".p.json.0000aaaa.tmp"
    left.write_bytes(b"half")
    os.utime(left, (0, 0))
    write_atomically(path, b"slow", last_check=lambda: write_atomically(path, b"quick"))
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("p.json", b"slow")]


@posix_only
def test_no_write_comes_between_a_last_check_and_its_replacing(tmp_path):
    path, seen = tmp_path / "p.json", []
    path.write_bytes(b"old")
    rival = threading.Thread(
        target=lambda: write_atomically(path, b"second", last_check=lambda: seen.append(path.read_bytes()))
    )
    write_atomically(path, b"first", last_check=lambda: rival.start() or rival.join(0.3))
    rival.join()
    assert seen == [b"first"]


@posix_only
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(FileError, match="not an ordinary file"):
        write_atomically(pipe, b"new")
    assert pipe.is_fifo()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_file_that_is_longer_than_it_says_is_held_to_the_limit():
    own_status = Path("/proc/self/status")
    assert own_status.stat().st_size == 0 and len(read_bytes(own_status)) > 100
    with pytest.raises(FileError, match="larger than the limit"):
        read_bytes(own_status, most=100)


@posix_only
def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, b"new", 0o640)


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "p.json"
    path.write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(FileError, match="read-only"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"


@posix_only
@pytest.mark.parametrize(
    "name", ["../secret", "{root}/secret", "link", "../project-2/file", "sub/../../secret", "..\\secret"]
)
def test_a_project_reads_nothing_outside_its_folder(tmp_path, name):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path / "secret")
    with pytest.raises(FileError, match="outside the project's folder"):
        path_inside(folder, name.format(root=tmp_path))


@posix_only
def test_pipes_and_huge_files_are_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(FileError, match="not a file"):
        read_bytes(tmp_path / "pipe")
    with pytest.raises(FileError, match="limit of 32 MB"):
        read_bytes(tmp_path / "huge")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_files_are_read_without_a_warning(encoding):
    assert decode("表 é 🙂\r\n".encode(encoding), "f") == ("表 é 🙂\r\n", None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('{"system": "你负责编写查询。"}', "gbk"),
        ('{"system": "Réponds en français, s’il te plaît. Café à 3 €."}', "cp1252"),
        ('{"system": "Größe und Maße für Äpfel"}', "cp1252"),
        ('{"system": "これは日本語の文章です。質問に答えてください。"}', "cp932"),
        ('{"system": "Answer briefly, 你好"}', "utf-16-le"),
    ],
)
def test_other_encodings_are_guessed_and_named(text, encoding):
    decoded = decode(text.encode(encoding), "f.json")
    assert decoded.text == text
    assert "f.json is not UTF-8" in decoded.warning


def test_a_binary_file_is_not_taken_for_text():
    with pytest.raises(FileError, match="not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0", "f.png")


@pytest.mark.parametrize(("busy_times", "content"), [(2, b"new"), (3, b"old")])
def test_on_windows_a_save_waits_for_a_program_that_reads_the_file(tmp_path, monkeypatch, busy_times, content):
    path, replace, checks = tmp_path / "p.json", Path.replace, []
    path.write_bytes(b"old")

    def busy(*paths):
        if len(checks) <= busy_times:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(*paths)

    monkeypatch.setattr("workbench.core.files._REPLACING_TRIES", 3)
    monkeypatch.setattr(Path, "replace", busy)
    with pytest.raises(FileError, match="Access is denied") if content == b"old" else nullcontext():
        write_atomically(path, b"new", last_check=lambda: checks.append(1))
    assert (len(checks), [each.read_bytes() for each in tmp_path.iterdir()]) == (3, [content])


def test_on_windows_a_server_or_another_drive_is_known_by_its_name_alone():
    own, others = ["a.txt", "../a.txt", "c:/a.txt"], ["//files/share/a", r"\\files\share\a", "D:a", r"\\?\UNC\f\s"]
    assert [name for name in own + others if is_on_another_drive(PureWindowsPath("C:/work"), name)] == others
    assert not is_on_another_drive(PureWindowsPath("//files/share/work"), "a.txt")
