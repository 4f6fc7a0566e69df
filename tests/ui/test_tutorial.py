"""Follows docs/tutorial.md from start to end, with a scripted model in place of the embedded one."""

import asyncio
import sys

import pytest

from tests.docs import tutorial
from tests.docs.pages import blocks
from tests.docs.sandbox import MODEL, Sandbox
from tests.support.evaluations import asked
from tests.support.server import says
from tests.support.window import words_in
from workbench.project import edits
from workbench.project.schema import DEFAULT_MODEL, ModelEntry


@pytest.mark.skipif(sys.platform == "win32", reason="its commands are for a POSIX shell")
async def test_the_tutorial_can_be_followed(start, tmp_path, server):
    def reply(body):
        ticket, is_asked, _ = asked(body).removeprefix("Ticket: ").partition("\n\nIs this ticket about")
        label = sandbox.labels.get(ticket, "login").title()
        return says(label if is_asked or label == "Login" else "Sorry to hear that.")

    sandbox = Sandbox(tmp_path, server)
    server.script = [reply]
    app = await start()
    await tutorial.write(app)
    document = app.page.document
    document.edit("Model", edits.update(document.project, models=(ModelEntry(model=MODEL),)))
    await app.preview()
    await tutorial.run_and_save(app, sandbox.folder)
    await tutorial.load_and_run_cases(app)
    await tutorial.reword(app)
    await tutorial.run_cases(app)
    assert "“question” beats “main” by 75.0 points." in words_in(app.test.summary)
    assert len(server.requests) == 1 + 48 + 48
    await tutorial.export(app, sandbox.folder)

    runners = {"sh": sandbox.run, "python": sandbox.run_python}
    code = [each for each in blocks(tutorial.PAGE) if each.language != "text"]
    printed = [
        await asyncio.to_thread(runners[each.language], each.text.replace(DEFAULT_MODEL, MODEL)) for each in code
    ]
    assert [text.split()[-1] for text in printed[1:]] == ["Login", "Login"]
    assert {request.body["temperature"] for request in server.requests} == {0}
