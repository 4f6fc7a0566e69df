import pytest

from workbench.core.errors import FileError
from workbench.project.attachments import adopt_file, copy_files


@pytest.fixture
def folders(tmp_path):
    for name, text in (("project", "ours"), ("elsewhere", "theirs")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(text)
    return tmp_path / "project", tmp_path / "elsewhere"


def test_a_file_from_elsewhere_is_copied_in_beside_its_namesake_once(folders):
    project, elsewhere = folders
    assert [adopt_file(project, elsewhere / "a.txt") for _ in range(2)] == ["a-2.txt", "a-2.txt"]
    assert {path.name: path.read_text() for path in project.iterdir()} == {"a.txt": "ours", "a-2.txt": "theirs"}
    assert adopt_file(project, project / "a.txt") == "a.txt"


def test_moving_a_project_overwrites_no_other_file(folders):
    project, elsewhere = folders
    (project / "b.txt").write_text("more")
    with pytest.raises(FileError, match="different file of that name"):
        copy_files(["b.txt", "a.txt"], project, elsewhere)
    assert {path.name: path.read_text() for path in elsewhere.iterdir()} == {"a.txt": "theirs"}
