"""A real window process that reopens in another language."""

from tests.support.server import says
from workbench.project.files import load_project

FIRST_MENU = "app.window.menuBar().actions()[0].text()"
REOPENED = "await until(lambda: app.window.closed.is_set() and QApplication.activeWindow() not in (None, app.window))"


def test_a_change_of_language_keeps_the_project_and_lasts(window, path, server, monkeypatch):
    monkeypatch.delenv("WORKBENCH_LANGUAGE")
    monkeypatch.delenv("LANGUAGE", raising=False)
    monkeypatch.setenv("LC_ALL", "en_US.UTF-8")
    server.script = [says("Same")]
    program = window(path)
    program.do("type_text('Edited '); await app.run()")
    choose = "app.window.commands.actions['language_zh'].trigger(); click(await dialog('简体中文'), '重新打开')"

    program.do(f"{choose}; click(await dialog('Save'), 'Cancel'); await activate(app.window)")
    assert program.value(f"[{FIRST_MENU}, app.texts('purpose')]") == ["&File", ["Edited Hi"]]

    program.do(f"{choose}; click(await dialog('Save'), 'Save'); {REOPENED}")
    program.do("await app.preview(); await app.run()")
    assert program.value(f"[{FIRST_MENU}, app.texts('purpose')]") == ["文件(&F)", ["Edited Hi"]]
    assert load_project(path).project.blocks("purpose")[0].text == "Edited Hi"
    assert server.requests[0].body == server.requests[1].body
    program.kill()
    assert window(path).value(FIRST_MENU) == "文件(&F)"
