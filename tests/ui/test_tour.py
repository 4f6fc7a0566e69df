"""Every screen on a small display: nothing clipped, faint, untranslated, or out of the keyboard's reach."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QPushButton

from tests.support import flaws
from tests.support.effort import times
from tests.support.sight import painted_texts
from tests.support.window import activate
from workbench.ui.widgets.layouts import column

ROOT = Path(__file__).parents[2]
USUAL = ["--language en --theme light", "--language zh --theme dark --text 125"]
MORE = [
    "--language zh --theme light --scale 2",
    "--language en --theme dark --text 125",
    "--language en --theme light --text 200",
]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, Qt's offscreen platform lacks the system's fonts")
@pytest.mark.timeout(900)
@pytest.mark.parametrize("options", times(USUAL, thorough=USUAL + MORE))
def test_no_screen_has_a_flaw(options):
    command = [sys.executable, "-m", "tests.support.inspection", *options.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    found = json.loads(done.stdout)
    assert found["flaws"] == []
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("workbench/ui/**/*.py"))
    dialogs = {name for text in sources for name in re.findall(r"class (\w+)\(Q?\w*Dialog\)", text)}
    assert dialogs and dialogs - set(found["kinds"]) == set(), "add them to tests/support/tour.py"


async def test_each_kind_of_flaw_is_noticed(qapp):
    dialog, squeezed, pale, trap = QDialog(), QPushButton("Squeezed"), QLabel("Pale"), QPlainTextEdit()
    squeezed.setFixedWidth(20)
    pale.setStyleSheet("color: #999; background: white")
    dialog.setLayout(column(squeezed, pale, trap, QPushButton("后面")))
    dialog.show()
    await activate(dialog)
    texts = painted_texts(dialog)
    found = [
        *flaws.clipped(dialog, texts),
        *flaws.faint(dialog, texts),
        *flaws.english(dialog, texts, {"SQUEEZED", "pale"}, in_documents=True),
        *flaws.out_of_reach(dialog),
    ]
    dialog.hide()
    for expected in ("“Squeezed” has (20", "2.8 to 1", "Pale in", "has no name", "Tab is trapped"):
        assert [each for each in found if expected in each], found
