import codecs
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.agent.desk_files import known_path, open_files, write_files
from workbench.agent.stored_text import stored_like, with_plain_ends
from workbench.core.errors import FileError
from workbench.project.desk import Desk, Origin


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def put(path, data=b"old\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding", "line"),
    [
        (b"", "utf-8", "café\u2028😀"),
        (codecs.BOM_UTF8, "utf-8", "plain"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "café"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "café"),
        (codecs.BOM_UTF32_LE, "utf-32-le", "café"),
        (b"", "utf-16-be", "plain words"),
        (b"", "cp1252", "it’s a café"),
        (b"", "gb18030", "这是一个中文文件"),
        (b"", "cp932", "これは日本語のファイルです。"),
    ],
)
def test_a_file_keeps_its_form(root, mark, encoding, line, end):
    path = put(root / "a.txt", mark + f"{line}{end}old{end}".encode(encoding))
    desk, paths, warnings = open_files([path], root)
    assert desk.original == {"a.txt": f"{line}\nold\n"}
    assert bool(warnings) == (not mark and encoding != "utf-8")
    for word in ("first", "second"):
        desk = write_files(desk, {"a.txt": f"{line}\n{word}\n{line}"}, paths, root)
        assert path.read_bytes() == mark + f"{line}{end}{word}{end}{line}".encode(encoding)


def test_unchanged_lines_keep_their_bytes():
    assert stored_like(b"a\nb\r\nc\r\nd\re", "new\na\nc\nd\ne\n", "") == b"new\r\na\nc\r\nd\re\r\n"
    line = "これは日本語のファイルです。".encode("cp932") + b"\xfb\xfc\n"  # Python would write \xee\xe0
    assert stored_like(line + b"old\n", line.decode("cp932") + "new\n", "") == line + b"new\n"
    many = b"".join(b"%d%s" % (number, b"\n" if number % 3 else b"\r\n") for number in range(21_000))
    assert stored_like(many, "new\n" + with_plain_ends(many.decode()), "") == b"new\n" + many


@given(st.text("ab\r\n"), st.text("ab\n"))
def test_mixed_line_ends_never_change_the_text(old, new):
    assert with_plain_ends(stored_like(old.encode(), new, "").decode()) == new
    assert stored_like(old.encode(), with_plain_ends(old), "") == old.encode()


@pytest.mark.parametrize("data", [gzip.compress(b"text", mtime=0), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\1\2\3a"])
def test_binary_files_are_refused(root, data):
    with pytest.raises(FileError):
        open_files([put(root / "a", data)], root)


def test_names_and_places(root):
    folder = root / "project"
    inside, outside = put(folder / "src/a.py"), put(root / "project2/b.py")
    desk, paths, _ = open_files([inside, outside, folder / "src/../src/a.py"], folder)
    assert paths == {"project/src/a.py": inside, "project2/b.py": outside}
    assert [origin.path for origin in desk.origins.values()] == ["src/a.py", None]
    names = [*paths, "c.py"]
    assert [known_path(desk, name, folder, paths) for name in names] == [inside, outside, root / "c.py"]
    assert [known_path(desk, name, folder, {}) for name in names] == [inside, None, None]


def test_a_new_file_goes_beside_the_opened_ones(root):
    desk = open_files([put(root / "src/a.py")], root).desk
    path = known_path(desk, "new/b.py", root, {})
    written = write_files(desk, {"new/b.py": "é\n"}, {"new/b.py": path, "a.py": root / "src/a.py"}, root)
    assert (root / "src/new/b.py").read_bytes() == "é\n".encode()
    assert written.origins["new/b.py"].path == "src/new/b.py"
    assert (root / "src/a.py").read_bytes() == b"old\n"
    assert known_path(Desk(original={"text": ""}), "b.py", root, {}) is None


@pytest.mark.parametrize("name", ["../a", "/a", ".git/a", "out/a", "git/a"])
def test_a_project_cannot_point_elsewhere(root, name):
    folder = put(root / "project/.git/a").parents[1]
    (folder / "out").symlink_to(root)
    (folder / "git").symlink_to(folder / ".git")
    assert known_path(Desk(original={"a": ""}, origins={"a": Origin(path=name, digest="")}), "a", folder, {}) is None
    assert known_path(open_files([put(folder / "b")], folder).desk, name, folder, {}) is None


@pytest.mark.parametrize(
    "cause", ["has changed", "not opened", "has no “中”", "read-only", "its folder", "two files", "not a file"]
)
def test_one_obstacle_stops_all_writing(root, cause):
    first, second = put(root / "a"), put(root / "b", "a café\n".encode("cp1252"))
    desk, paths, _ = open_files([first, second], root)
    if cause == "has changed":
        put(second, b"newer\n")
    if cause == "read-only":
        second.chmod(0o444)
    paths["c"] = {"not opened": put(root / "c"), "its folder": root / "c/d", "two files": first}.get(cause, root / "d")
    if cause == "not a file":
        paths["c"].mkdir()
    before = second.read_bytes()
    with pytest.raises(FileError, match=cause):
        write_files(desk, {"a": "new", "b": "中" if "中" in cause else "new", "c": "new"}, paths, root)
    assert (first.read_bytes(), second.read_bytes()) == (b"old\n", before)


def test_a_file_that_has_the_text_already_is_left_alone_and_known_from_then_on(root):
    desk, paths, _ = open_files([path := put(root / "a")], root)
    inode = put(path, b"new\r\n").stat().st_ino
    desk = write_files(desk, {"a": "new\n"}, paths, root)
    assert path.stat().st_ino == inode
    write_files(desk, {"a": "newer\n"}, paths, root)
    assert path.read_bytes() == b"newer\r\n"
