"""Exceptions that nothing expected, planted in the real window process."""

import json
import platform
import signal

import PySide6
import pytest

from tests.durability.processes import is_drafted
from tests.support.projects import KEY

PASSWORD = "p@ss/w0rd"

PLANT = """
import os, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

def fail(kind):
    raise type(kind, (Exception,), {})(f"refused {os.environ['TEST_API_KEY']} via {os.environ['ALL_PROXY']}")

async def fail_later(kind):
    fail(kind)

class Broken(QWidget):
    def paintEvent(self, event):
        fail("InPainting")

def reports():
    return [each for each in QApplication.topLevelWidgets() if "fault" in each.windowTitle() and each.isVisible()]
"""
PLACES = {
    "InSlot": "QTimer.singleShot(0, lambda: fail('InSlot'))",
    "InTask": "app.window.tasks.start(fail_later('InTask'))",
    "InThread": "threading.Thread(target=fail, args=['InThread']).start()",
    "InCallback": "asyncio.get_running_loop().call_soon(fail, 'InCallback')",
    "InStrayTask": "asyncio.ensure_future(fail_later('InStrayTask'))",
    "InPainting": "Broken(app.window).show()",
}


@pytest.fixture(autouse=True)
def _secrets(home, monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", KEY)
    monkeypatch.setenv("ALL_PROXY", f"http://me:{PASSWORD}@127.0.0.1:9")


def is_masked(text):
    return "refused ••••••••" in text and KEY not in text and PASSWORD not in text


def test_a_fault_anywhere_saves_the_draft_and_then_shows_a_masked_report(window, path, home):
    # Without the usual timer, only the fault can have written the draft.
    program = window(path, first="from workbench.ui.projects import storage; storage._DRAFT_DELAY_MS = 10**8")
    program.do(PLANT)
    for kind, planting in PLACES.items():
        program.do(f"type_text('{kind} '); {planting}; report = await dialog('fault')")
        assert is_drafted(home, f"{kind} ")
        assert "safe in a draft" in program.value("words_in(report)")
        program.do("press('Return', 'Space'); click(report, 'Copy the report')")
        copied = program.value("QApplication.clipboard().text()")
        assert is_masked(copied) and f"{kind}: refused" in copied and ", in fail" in copied
        assert all(each in copied for each in ("Prompt Workbench", platform.python_version(), PySide6.__version__))
        program.do("click(report, 'Continue'); await app.back(); QApplication.clipboard().clear()")
    assert is_masked(program.errors) and program.errors.count("Unexpected error") == len(PLACES)

    program.do("""
        count = []
        timer = QTimer(interval=1)
        timer.timeout.connect(lambda: (count.append(1), fail("Again" if len(count) % 2 else "Other")))
        timer.start()
    """)
    # Each kind is a new class there, so these are 200 different faults.
    [(shown, text)] = program.do("""
        await until(lambda: len(count) > 200 and reports())
        timer.stop()
        await asyncio.sleep(0.05)
        tell([len(reports()), reports()[0].report.toPlainText()])
        click(await dialog("fault"), "Continue")
        await app.back()
    """)
    assert (shown, text.count("Traceback")) == (1, 5)

    program.do("""
        count.clear()
        repeating = QTimer(interval=1)
        repeating.timeout.connect(lambda: (count.append(1), 1 / 0))
        repeating.start()
        click(await dialog("fault"), "Continue")
        count.clear()
        await until(lambda: len(count) > 200)
    """)
    assert (program.value("len(reports())"), program.errors.count("ZeroDivisionError")) == (0, 1)
    program.process.send_signal(signal.SIGTERM)
    assert program.finish()[0] == 0


def test_a_fault_while_starting_is_reported_and_ends_the_program(launch):
    first = """
        from workbench.ui.window import MainWindow
        MainWindow._build = lambda _: int("refused " + os.environ["TEST_API_KEY"])
    """
    program = launch("open", first=first)
    [text] = program.do("report = await dialog('fault'); tell(words_in(report) + report.report.toPlainText())")
    assert is_masked(text) and "has to end" in text and "ValueError" in text
    program.begin("click(report, 'Quit')")
    assert program.finish()[0] == 70 and is_masked(program.errors)


def test_a_draft_or_project_that_causes_a_fault_is_kept_and_the_window_opens(launch, path, home):
    draft = home / "drafts" / "1" / "draft.json"
    draft.parent.mkdir(parents=True)
    project = {"format": 1, "layers": {"purpose": "Precious"}}
    draft.write_text(json.dumps({"path": None, "base_version": None, "project": project}))
    first = """
        from workbench.ui.projects import workspace
        workspace._storage_from = lambda *_: 1 / 0
        workspace.load_project = lambda path, real=workspace.load_project: [][0] if path.stem == "p" else real(path)
    """
    program = launch("open", path, first=first)
    [text] = program.do("report = await dialog('fault'); tell(report.report.toPlainText())")
    assert "ZeroDivisionError" in text and "IndexError" in text
    program.do("click(report, 'Continue'); await app.back()")

    # A draft that cannot be made is admitted, and a fault that breaks the closing off leaves no hidden process.
    [text] = program.do("""
        app.window.workspace.new().document.to_save = lambda: {}["draft"]
        async def fail():
            raise TimeoutError
        app.window.workspace.pages[0].shut_down = fail
        press("Ctrl+Q")
        report = await dialog("fault")
        tell(words_in(report))
    """)
    assert "could not be written" in text
    program.begin("click(report, 'Quit')")
    program.finish()
    assert "Precious" in draft.read_text()
