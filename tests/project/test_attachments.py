import pytest

from tests.support.projects import project_of
from workbench.core.errors import FileError
from workbench.project.attachments import adopt_file, copy_files
from workbench.project.named_files import named_files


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


def test_files_count_even_if_their_block_locale_or_variant_is_not_in_use(tmp_path):
    (tmp_path / "off.txt").write_text("{% include 'nested.txt' %}{% include 'off.txt' %}")
    blocks = [{"text": "{% include 'off.txt' %}", "enabled": False, "translations": {"zh": '{%- include "zh.txt" %}'}}]
    variants = {"seeing": {"layers": {"purpose": [{"image": "a.png"}]}}}
    project = project_of({"system": blocks}, variants=variants, cases="cases.csv", sources={"v": {"file": "v.txt"}})
    assert named_files(project, tmp_path) == {"off.txt", "nested.txt", "zh.txt", "a.png", "cases.csv", "v.txt"}


def test_the_files_of_checks_count_even_if_a_script_is_broken(tmp_path):
    (tmp_path / "py").mkdir()
    for name, text in {"main": "import json, broken, good", "broken": "def", "good": "import deep", "deep": ""}.items():
        (tmp_path / "py" / f"{name}.py").write_text(text)
    (tmp_path / "py" / "unused.py").touch()
    checks = [
        {"type": "python", "value": "py/main.py:check"},
        {"type": "json-schema", "file": "schema.json"},
        {"type": "sql", "value": "SELECT 1", "file": "{{ db }}.sql"},
        {"type": "rubric", "value": "{% include 'rubric.txt' %}"},
    ]
    cases = [{"db": "shop"}, {"__Checks": '{"type": "python", "value": "gone.py:check"}'}]
    assert named_files(project_of(checks=checks, cases=cases), tmp_path) == {
        *("py/main.py", "py/broken.py", "py/good.py", "py/deep.py", "gone.py"),
        *("schema.json", "shop.sql", "rubric.txt"),
    }
