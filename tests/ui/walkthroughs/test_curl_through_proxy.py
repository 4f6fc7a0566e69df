"""A command from a provider's docs becomes a prompt with variables, which is run through a proxy with a password."""

import json

import trustme
from PySide6.QtWidgets import QApplication

from tests.support.projects import files_holding
from tests.support.server import says
from tests.support.tls import tls_front
from tests.support.window import click, dialog, fill, pick, press, type_text, until, words_in

KEY = "gsk_0000pasted0000planted0000key"
QUESTION = "Explain the importance of fast language models"
BODY = {
    "model": "large",
    "messages": [{"role": "system", "content": "Answer in French."}, {"role": "user", "content": QUESTION}],
    "temperature": 0.5,
}


async def make_variable(app, layer, text, name=None):
    editor = app.editor(layer)
    editor.setFocus()
    start = editor.text().index(text)
    editor.setTextCursor(editor.cursor_for(start, start + len(text)))
    press("Ctrl+Shift+X")
    await dialog("Make a variable")
    type_text(f"{name or ''}\n")
    await app.back()


async def save_connection(app, connections):
    click(connections.save)
    await until(lambda: connections.last_saved)
    click(connections, "Close")
    await app.back()


async def test_a_pasted_command_gets_variables_and_runs_through_a_proxy(start, server, tinyproxy, home):
    server.script = [says("Bien sûr.")]
    app = await start()
    QApplication.clipboard().setText(
        f'curl -X POST "{server.url}/openai/v1/chat/completions" \\\n  -H "Authorization: Bearer {KEY}" \\\n'
        f"  -H \"Content-Type: application/json\" \\\n  -d '{json.dumps(BODY, indent=2)}'"
    )
    press("Ctrl+V")  # into the editor, as anyone would
    click(await dialog("Import this curl command?"), "Import")
    await until(lambda: len(app.window.workspace.pages) == 2)
    await app.back()

    await make_variable(app, "system", "French", "language")
    await make_variable(app, "purpose", QUESTION)
    assert app.texts("system") + app.texts("purpose") == ["Answer in {{ language }}.", "{{ input }}"]
    assert app.saved_form["variables"] == {"language": "French", "input": QUESTION}

    await until(lambda: f"{server.url}/openai/v1" in words_in(app.column))
    assert server.requests == [] and app.window.context.services.connections.saved_names() == []
    click(app.column, "Set up the connection…")
    connections = await dialog("Connections")
    form = connections.form
    await until(form.key.hasFocus)
    type_text(KEY)
    fill(form.name, "fast")
    click(form.more)
    pick(form.proxy, "This one:")
    fill(form.proxy_address, f"127.0.0.1:{tinyproxy.port}")
    fill(form.proxy_user, tinyproxy.user)
    fill(form.proxy_password, "mistyped")
    await save_connection(app, connections)
    await until(lambda: app.column.entry.model == "fast/large")

    await app.run()
    assert "The proxy failed" in words_in(app.column) and server.requests == []
    click(app.column, "Edit connection…")
    connections = await dialog("Connections")
    await until(lambda: connections.form.proxy_user.text() == tinyproxy.user)
    fill(connections.form.proxy_password, tinyproxy.password)
    await save_connection(app, connections)

    fill(app.author.variables.rows["language"].field, "Dutch")
    assert await app.run() == "Bien sûr."
    [sent] = server.requests
    assert sent.path == "/openai/v1/chat/completions" and "tinyproxy" in sent.headers["via"]
    assert sent.headers["authorization"] == f"Bearer {KEY}" and sent.body["temperature"] == 0.5
    assert [message["content"] for message in sent.body["messages"]] == ["Answer in Dutch.", QUESTION]
    assert files_holding(KEY, home) == files_holding(tinyproxy.password, home) == []
    click(app.author.preview, "Request")
    assert f"through http://127.0.0.1:{tinyproxy.port}" in words_in(app.author.preview)


async def test_a_commands_own_proxy_and_ca_file_fill_the_form_and_reach_an_https_server(
    start, server, tinyproxy, tmp_path
):
    authority, app = trustme.CA(), await start()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with tls_front(server.server_port, authority.issue_cert("127.0.0.1")) as port:
        QApplication.clipboard().setText(
            f"curl https://127.0.0.1:{port}/v1/chat/completions --cacert '{tmp_path / 'ca.pem'}'"
            f" -x 127.0.0.1:{tinyproxy.port} -U {tinyproxy.user}:{tinyproxy.password} -d '{json.dumps(BODY)}'"
        )
        press("Ctrl+V")
        click(await dialog("Import this curl command?"), "Import")
        await until(lambda: len(app.window.workspace.pages) == 2)
        await app.back()
        assert app.window.windowTitle().startswith("Explain the importance of…") and "name" not in app.saved_form

        await until(lambda: "That needs a connection" in words_in(app.column))
        click(app.column, "Set up the connection…")
        connections = await dialog("Connections")
        await until(connections.form.key.hasFocus)
        click(connections, "Test and list models")
        await until(lambda: "Check the proxy's user and password" in connections.outcome.text())
        fill(connections.form.proxy_password, tinyproxy.password)
        await save_connection(app, connections)
        await until(lambda: "to see this model's answer" in words_in(app.column))
        assert await app.run() == "Hello."


async def test_a_column_asks_for_the_missing_key_before_anything_is_sent(opened, connect, server):
    connect(name="keyed", key_variable="UNSET_API_KEY")
    app = await opened(models=["keyed/tiny"])
    await until(lambda: "UNSET_API_KEY is not set" in words_in(app.column))
    click(app.column, "Set up the connection…")
    connections = await dialog("Connections")
    await until(connections.form.key.hasFocus)
    type_text(KEY)
    await save_connection(app, connections)
    await until(lambda: "to see this model's answer" in words_in(app.column))
    assert server.requests == []
