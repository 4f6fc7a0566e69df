import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from workbench.core.encodings import decode
from workbench.core.errors import FileError
from workbench.core.files import MAX_FILE_BYTES, path_inside, read_bytes, write_atomically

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
