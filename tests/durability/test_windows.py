"""Real window processes that share a project, or that end in mid-stream."""

import signal

import pytest

from tests.durability.processes import children_of, has_ended, is_drafted, wait_for
from tests.history.runs import listed, stored
from tests.support.projects import write_project
from tests.support.server import says
from workbench.calls.replay import replayed
from workbench.project.files import load_project

PURPOSES = "[page.document.stored.blocks('purpose')[0].text for page in app.window.workspace.pages]"
SAVE = "press('Ctrl+S'); await until(lambda: not app.page.document.is_modified)"
RUN_HALF = "press('Ctrl+Return'); await until(lambda: app.column.body.text.text() == 'Half')"


def test_two_windows_on_one_project_lose_no_edit(window, path, home, server, services):
    one, other = window(path), window(path)
    server.script = [says("First"), says("Second")]
    assert [each.value("await app.run()") for each in (one, other)] == ["First", "Second"]
    one.do(f"type_text('One '); {SAVE}")
    other.do(f"await until(lambda: app.texts('purpose') == ['One Hi']); {SAVE}")
    assert [each.text for each in load_project(path).project.session.columns[0].answers] == ["First", "Second"]
    one.do("await until(lambda: len(app.page.document.answers(app.column.entry.key)) == 2)")

    other.do("fill(app.editor('purpose'), 'Other')")
    one.do(f"fill(app.editor('purpose'), 'Saved'); {SAVE}; type_text(' and more')")
    other.do("press('Ctrl+S'); click(await dialog('Another version'), 'Cancel')")
    assert load_project(path).project.blocks("purpose")[0].text == "Saved"

    wait_for(lambda: all(is_drafted(home, f'"{text}"') for text in ("Other", "Saved and more")))
    one.kill()
    other.kill()
    again = window(path)
    conflicts = again.value("[bool(page.storage.conflict) for page in app.window.workspace.pages]")
    assert dict(zip(again.value(PURPOSES), conflicts, strict=True)) == {"Saved and more": False, "Other": True}
    assert len(listed(services.history)) == 2


@pytest.mark.parametrize("ending", ["saving", "signal"])
def test_quitting_in_mid_stream_keeps_the_partial_answer(window, path, server, services, ending):
    server.script = [says("Half", server.gate())]  # it stays shut, so a process that waited for the rest would hang
    program = window(write_project(path, {"purpose": "{{ 'Hi' | trim }}"}, models=["test/tiny"]))
    program.do(RUN_HALF)
    workers = wait_for(lambda: children_of(program.pid))
    if ending == "saving":
        program.begin("press('Ctrl+Q'); click(await dialog('Save'), 'Save')")
    else:
        program.process.send_signal(signal.SIGTERM)
    assert (program.finish()[0], "Traceback" in program.errors, all(map(has_ended, workers))) == (0, False, True)
    answer = replayed(stored(services.history).calls[0])
    assert (answer.text, answer.finish, listed(services.history)[0].finish) == ("Half", "cancelled", "cancelled")
    if ending == "saving":
        [answer] = load_project(path).project.session.columns[0].answers
        assert (answer.text, answer.finish) == ("Half", "cancelled")
    else:
        text, labels = window(path).value("[app.column.body.text.text(), words_in(app.column)]")
        assert text == "Half" and "stopped" in labels.lower()


def test_a_kill_in_a_stalled_round_loses_neither_its_text_nor_what_was_typed(window, path, home, server, services):
    server.script = [says("Half", server.gate())]
    program = window(path)
    program.do("press('Ctrl+Shift+K'); type_text('Under way'); press('Ctrl+Return')")
    wait_for(lambda: server.requests)
    program.do("type_text('Not sent')")
    wait_for(lambda: is_drafted(home, "Not sent"), 30)
    wait_for(lambda: replayed(stored(services.history).calls[0]).text == "Half", 30)
    program.kill()

    again = window(path)
    state = "[app.page.view, app.page.desk.composer.field.text(), app.page.document.is_modified]"
    assert again.value(state) == ["desk", "Under way\nNot sent", False]
    again.do("press('Ctrl+A', 'Backspace')")
    wait_for(lambda: not list(home.glob("drafts/*/draft.json")), 30)
