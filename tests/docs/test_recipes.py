"""The recipes of the architecture page, applied to a copy of the source and then used."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, blocks
from tests.support.command import workbench_json
from tests.support.projects import write_project
from tests.support.server import says


def apply(diff, root):
    """A hunk's context must occur once in its file. A hunk without any is a new file."""
    for name, hunk in re.findall(r"^\+\+\+ (.+)\n((?:(?!\+\+\+ ).*\n)+)", diff, re.MULTILINE):
        lines, path = hunk.splitlines(keepends=True), root / name
        old, new = "".join(line[1:] for line in lines if line[0] == " "), "".join(line[1:] for line in lines)
        source = path.read_text(encoding="utf-8") if path.exists() else ""
        assert source.count(old) == 1, f"{name} has changed: mend docs/architecture.md"
        compile(changed := source.replace(old, new), name, "exec")
        path.write_text(changed, encoding="utf-8")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for name in ("workbench", "resources"):
        shutil.copytree(ROOT / name, root / name)
    for block in blocks("docs/architecture.md", "diff"):
        apply(block.text, root)
    return root


@pytest.fixture
def changed(source, tmp_path):
    return lambda *arguments: workbench_json(*arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(source)})


def test_a_provider(changed, tmp_path):
    write_project(tmp_path / "p.json", {"purpose": "Hi"})
    _, rendered = changed("render", "p.json", "--model", "acme/large")
    assert rendered["request"]["url"] == "https://api.acme.example/v1/chat/completions"
    assert rendered["request"]["body"]["model"] == "large"


def test_a_check(changed, tmp_path, server, connect):
    connect()
    server.script = [says("It is BLUE\n")]
    cases = [{"input": "Sky?", "colour": "blue"}, {"input": "Grass?", "colour": "green"}]
    check = {"value": "{{ colour }}", "ignore_case": True}
    checks = [{"type": "ends-with", **check}, {"type": "not-ends-with", **check}]
    write_project(tmp_path / "p.json", models=["test/tiny"], cases=cases, checks=checks)
    _, report = changed("eval", "p.json")
    reasons = [[each["reason"] for each in cell["checks"] if each["status"] == "failed"] for cell in report["cells"]]
    assert reasons == [["must not end with “blue”"], ["does not end with “green”"]]


def test_a_format(changed, tmp_path):
    write_project(tmp_path / "p.json", {"system": "Be\nbrief.", "purpose": "Hi"})
    _, exported = changed("export", "p.json", "--to", "chat", "--out", "p.chat")
    assert "A chat file holds only the texts of the messages." in exported["dropped"]
    assert (tmp_path / "p.chat").read_text() == "@system\nBe\nbrief.\n@user\nHi\n"
    assert changed("import", "p.chat", "--out", "back.json")[1]["format"] == "chat"
    assert json.loads((tmp_path / "back.json").read_bytes())["layers"] == {"system": ["Be", "brief."], "purpose": "Hi"}


def test_the_window_offers_the_check_and_the_format(source, tmp_path):
    script = """
from PySide6.QtWidgets import QApplication
from workbench.ui.checks.form import CheckForm
from workbench.ui.exchange.format_list import FormatList

application, form = QApplication([]), CheckForm()
form.show_draft({"type": "ends-with"})
print(form.fields["type"].currentText(), FormatList("chat").chosen)
"""
    variables = os.environ | {"PYTHONPATH": str(source)}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=variables) == b"Ends with chat\n"
