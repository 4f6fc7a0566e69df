"""The Connections dialog."""

import pytest
import trustme
from PySide6.QtWidgets import QComboBox, QLineEdit

from tests.support.projects import KEY, files_holding
from tests.support.tls import tls_front
from tests.support.window import activate, click, dialog, fill, pick_file, press, until
from workbench.ui.connections.dialog import ConnectionsDialog
from workbench.ui.connections.model_picker import ModelPicker


async def connections_at(app, name=None):
    shown = ConnectionsDialog(app.window.context, app.window, name)
    shown.open()
    await dialog("Connections")
    await until(shown.form.isEnabled)
    return shown


async def save(shown):
    click(shown, "Save")
    await until(lambda: "Saved" in shown.outcome.text())


def pick(chooser, value):
    chooser.setCurrentIndex(chooser.findData(value))
    chooser.activated.emit(chooser.currentIndex())


async def test_headers_are_tried_saved_kept_and_removed(opened, server, services, home, monkeypatch):
    monkeypatch.setenv("WORK_TEAM", "blue")
    shown = await connections_at(await opened(), "test")
    form = shown.form
    assert not form.headers.isVisible()
    click(form.more)
    for name, value in (("X-Token", KEY), ("X-Team", "$WORK_TEAM")):
        click(form, "Add a header")
        fill(form.headers.lines[-1].name, name)
        press("Tab")
        assert form.headers.lines[-1].value.hasFocus()
        fill(form.headers.lines[-1].value, value)
    assert [KEY in row.value.displayText() for row in form.headers.lines] == [False, False]
    assert all(field.accessibleName() for kind in (QLineEdit, QComboBox) for field in form.findChildren(kind))
    click(shown, "Test and list models")
    await until(lambda: shown.models.count() == 2)
    assert (server.requests[-1].headers["x-token"], server.requests[-1].headers["x-team"]) == (KEY, "blue")
    await save(shown)
    assert "until you quit" in shown.outcome.text()
    assert [row.value.text() for row in form.headers.lines] == ["", "${WORK_TEAM}"]
    click(form.headers.lines[1].remove)
    shown.outcome.say("")
    await save(shown)
    store = services.connections
    assert (store.access(store.get("test")).headers, files_holding(KEY, home)) == ({"X-Token": KEY}, [])
    click(shown, "Close")


async def test_a_ca_file_is_chosen_and_checked(opened, services, tmp_path):
    shown = await connections_at(await opened(), "test")
    click(shown.form.more)
    fill(shown.form.ca_file, str(tmp_path / "missing.pem"))
    click(shown, "Save")
    await until(lambda: "cannot be read" in shown.outcome.text())
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    click(shown, "Choose…")
    await pick_file("CA file", tmp_path / "ca.pem")
    await until(lambda: shown.form.ca_file.text().endswith("ca.pem"))
    await activate(shown)
    await save(shown)
    assert services.connections.get("test").ca_file == str(tmp_path / "ca.pem")
    click(shown, "Close")


async def test_a_refused_certificate_brings_the_ca_file_into_view(opened, server):
    shown = await connections_at(await opened(), "test")
    async with tls_front(server.server_port, trustme.CA().issue_cert("127.0.0.1")) as port:
        fill(shown.form.address, f"https://127.0.0.1:{port}")
        click(shown, "Test and list models")
        await until(lambda: "CA file" in shown.outcome.text())
    field = shown.form.ca_file
    await until(lambda: field.visibleRegion().boundingRect() == field.rect())
    await save(shown)
    click(shown, "Close")


@pytest.mark.parametrize(
    ("current", "typed", "chosen"),
    [
        ("local/smollm2-360m", "gpt-4o", None),
        ("local/smollm2-360m", "openai/gpt-4o", "openai/gpt-4o"),
        ("local/smollm2-360m", "135", "local/smollm2-135m"),
        ("test/tiny", "openai/gpt-4o", "test/openai/gpt-4o"),
    ],
)
async def test_a_typed_name_is_never_taken_for_an_embedded_model(opened, current, typed, chosen):
    app = await opened()
    picker = ModelPicker(app.window.context, app.window, current)
    picker.open()
    await dialog("Choose a model")
    await until(picker.chosen)
    fill(picker.models.field, typed)
    assert picker.chosen() == chosen
    click(picker, "Cancel")


async def test_the_protocol_sets_the_url_and_asks_for_a_secret_key(opened, server, services):
    shown = await connections_at(await opened(), "test")
    form = shown.form
    pick(form.protocol, "anthropic")
    assert (form.final_url.text(), form.secret.isVisible()) == (f"Requests go to {server.url}/v1/messages", False)
    pick(form.protocol, "ernie-token")
    fill(form.key, KEY)
    fill(form.secret, "second-half")
    await save(shown)
    store = services.connections
    assert store.access(store.get("test")).secrets == [KEY, "second-half"]
    click(shown, "Close")


async def test_a_preset_without_an_address_asks_for_it(opened, monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    shown = await connections_at(await opened(), "azure")
    await until(shown.form.address.hasFocus)
    assert "needs the address" in shown.form.final_url.text()
    assert "AZURE_OPENAI_API_KEY" in shown.form.key_variable.placeholderText()
    click(shown, "Test and list models")
    await until(lambda: "needs the address" in shown.outcome.text())
    click(shown, "Close")


async def test_limits_are_checked_saved_and_shown_again(opened, services):
    shown = await connections_at(await opened(), "test")
    form = shown.form
    click(form.more)
    for typed, complaint in (("many", "whole number, or empty"), ("1001", "from 1 to 1000")):
        fill(form.concurrency, typed)
        click(shown, "Save")
        await until(lambda complaint=complaint: complaint in shown.outcome.text())
    fill(form.concurrency, "12")
    fill(form.rate, " 90")
    await save(shown)
    saved = services.connections.get("test")
    assert (saved.most_at_once, saved.requests_per_minute) == (12, 90)
    assert (form.rate.isVisible(), form.rate.text()) == (True, "90")
    click(shown, "Close")
