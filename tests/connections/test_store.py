import json
import threading
from dataclasses import replace

import keyring.core
import pytest
from keyring.backends import fail

from tests.support.projects import KEY, answer_to, files_holding, prepared
from workbench.connections import vault
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.errors import InputError, ProviderError
from workbench.core.folders import Folders

WORK = Connection("work", "custom", base_url="https://llm.example/v1", proxy="http://me@proxy.example:3128")


def new_store():
    """As after a restart."""
    return ConnectionStore(Folders.for_user())


def entry(name):
    return keyring.core.load_env().get_password(Folders.for_user().keyring_service, name)


def test_everything_but_the_name_is_in_the_keyring(gnome_keyring, home):
    assert new_store().save(WORK, key=KEY, proxy_password="proxy-pass") is None
    assert json.loads((home / "connections.json").read_text()) == {"format": 1, "connections": {"work": None}}
    store = new_store()
    access = store.access(store.get("work"))
    assert (access.connection.base_url, access.key, access.route.proxy.password) == (WORK.base_url, KEY, "proxy-pass")
    assert KEY not in entry("settings:work") + repr(access)
    assert files_holding(KEY, home, gnome_keyring.folder) == []
    store.remove("work")
    assert (entry("settings:work"), entry("secrets:work"), store.saved_names()) == (None, None, [])


async def test_a_preview_reads_no_key(gnome_keyring, services, connect, monkeypatch):
    connect(key=KEY)
    read, entries = services.connections.vault.read, []
    monkeypatch.setattr(services.connections.vault, "read", lambda name: entries.append(name) or read(name))
    prepared(services)
    assert entries == ["settings:test"]


def test_an_edit_keeps_the_key_but_another_address_does_not_get_it(gnome_keyring):
    store = new_store()
    store.save(WORK, key=KEY)
    store.save(replace(WORK, base_url="https://llm.example/v2"))
    moved = replace(store.get("work"), base_url="https://llm.example:8443/v2")
    assert (store.access(store.get("work")).key, store.access(moved).key) == (KEY, "")
    store.save(moved)
    assert (store.get("work").has_key, entry("secrets:work")) == (False, None)


async def test_a_vendors_usual_key_goes_to_no_other_address(services, server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert services.connections.access(services.connections.get("openai")).key == KEY
    connect("openai", name="openai")
    await answer_to(services, model="openai/tiny")
    assert "authorization" not in server.requests[0].headers


def test_a_locked_keyring_is_named_and_the_rest_still_works(gnome_keyring, home):
    new_store().save(WORK, key=KEY)
    connection = new_store().get("work")
    gnome_keyring.lock()
    store = new_store()
    with pytest.raises(InputError, match=r"“work” is kept in the keyring\. The system keyring is locked"):
        store.get("work")
    with pytest.raises(ProviderError, match="locked"):
        store.access(connection)
    with pytest.raises(InputError, match="locked"):
        store.save(WORK, key="another-key")
    assert store.save(replace(WORK, name="second"), key=KEY) == "The system keyring is locked."
    assert store.access(store.get("second")).key == KEY
    assert files_holding(KEY, home) == []


@pytest.mark.parametrize("backend", ["keyring.backends.fail.Keyring", "keyring.backends.null.Keyring"])
def test_without_a_keyring_settings_go_to_a_file_and_secrets_stay_in_memory(home, monkeypatch, backend):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", backend)
    store = new_store()
    assert store.save(WORK, key=KEY, proxy_password="proxy-pass") == "This system has no keyring."
    assert store.access(store.get("work")).key == KEY
    assert new_store().get("work") == WORK
    assert files_holding(KEY, home) + files_holding("proxy-pass", home) == []


def test_a_keyring_that_never_answers_is_given_up_on(monkeypatch):
    release, calls = threading.Event(), []

    class Blocking(fail.Keyring):
        def get_password(self, *arguments):
            calls.append(arguments)
            release.wait()

    monkeypatch.setattr(keyring.core, "load_env", Blocking)
    monkeypatch.setattr(vault, "_PATIENCE_SECONDS", 0.5)
    store = new_store()
    try:
        assert "waiting to be unlocked" in store.vault.problem()
        assert "waiting to be unlocked" in store.save(WORK, key=KEY)
        assert len(calls) == 1
    finally:
        release.set()


def test_a_newer_list_is_reported_and_not_overwritten(home):
    (home / "connections.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Update Prompt Workbench"):
        new_store().save(WORK)
    assert (home / "connections.json").read_text() == '{"format": 2}'
    assert new_store().get("local").is_embedded


@pytest.mark.parametrize("settings", ['{"preset": null}', '{"base_url": "http://127.0.0.1:9"}'])
def test_settings_without_a_preset_say_so(home, settings):
    (home / "connections.json").write_text(f'{{"format": 1, "connections": {{"work": {settings}}}}}')
    with pytest.raises(InputError, match="“preset” must be"):
        new_store().get("work")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"baseurl": "http://127.0.0.1:9"}, "“baseurl” is not a setting. Did you mean “base_url”?"),
        ({"url_as_typed": "false"}, "“url_as_typed” has a value of the wrong type."),
    ],
)
def test_a_slip_in_hand_written_settings_is_not_passed_over(home, setting, cause):
    entries = {"work": {"preset": "openai", **setting}}
    (home / "connections.json").write_text(json.dumps({"format": 1, "connections": entries}))
    with pytest.raises(InputError) as refusal:
        new_store().get("work")
    assert refusal.value.message.endswith(cause)


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": "1"}', "not the number 1"), ('{"format": 1, "connections": []}', "an object")]
)
def test_a_list_of_the_wrong_shape_says_how(home, text, cause):
    (home / "connections.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        new_store().names()


def test_a_ca_file_that_is_too_large_is_not_read(tmp_path):
    with (tmp_path / "ca.pem").open("wb") as file:
        file.truncate(2**25 + 1)
    with pytest.raises(InputError, match=r"The CA file .* limit of 32 MB"):
        new_store().save(replace(WORK, ca_file=str(tmp_path / "ca.pem")))


def test_a_record_too_long_for_one_entry_is_split(gnome_keyring, monkeypatch):
    monkeypatch.setattr(vault, "_LONGEST_ENTRY", 1200)
    store = new_store()
    store.save(WORK, key=KEY * 100)
    _, mark, count = entry("secrets:work").split(":")
    assert (count, store.access(store.get("work")).key) == ("2", KEY * 100)
    store.save(WORK, key=KEY)
    assert (entry(f"secrets:work:{mark}:0"), store.access(store.get("work")).key) == (None, KEY)


def test_header_values_are_secrets_of_one_origin(gnome_keyring, home):
    new_store().save(WORK, headers=f"X-Token: Bearer {KEY}\nX-Team: blue")
    store = new_store()
    store.save(store.get("work"), headers="x-team: red")
    saved = store.get("work")
    access = store.access(saved)
    assert saved.header_names == ("X-Token", "x-team")
    assert access.headers == {"X-Token": f"Bearer {KEY}", "x-team": "red"}
    assert KEY in access.secrets and KEY not in entry("settings:work") + repr(access)
    assert files_holding(KEY, home) == []
    with pytest.raises(ProviderError, match="No value of the header X-Token"):
        store.access(replace(saved, base_url="https://other.example/v1"))
    store.save(saved.without_headers(["x-token", "X-Team"]))
    assert entry("secrets:work") is None


def test_without_a_keyring_only_headers_from_variables_outlast_the_program(home, monkeypatch):
    store = new_store()
    store.save(WORK, headers=f"X-Team: $WORK_TEAM\nX-Token: {KEY}")
    with pytest.raises(ProviderError, match="WORK_TEAM is not set"):
        store.access(store.get("work"))
    monkeypatch.setenv("WORK_TEAM", "blue")
    assert store.access(store.get("work")).headers == {"X-Team": "blue", "X-Token": KEY}
    assert files_holding(KEY, home) == []
    store = new_store()
    with pytest.raises(ProviderError, match="No value of the header X-Token"):
        store.access(store.get("work"))
    assert store.access(store.get("work").without_headers(["X-Token"])).headers == {"X-Team": "blue"}


@pytest.mark.parametrize(
    "line", [KEY, f"X {KEY}: a", f"X-A: {KEY}\rX-B: b", f"X-A: é{KEY}", "X-A:", "Content-Length: 1"]
)
def test_a_bad_header_is_refused_without_being_quoted(line):
    with pytest.raises(InputError) as caught:
        new_store().save(WORK, headers=line)
    assert KEY not in caught.value.message


def test_the_second_half_of_a_key_is_kept_like_the_first(gnome_keyring, monkeypatch):
    store, two_part = new_store(), replace(WORK, protocol="ernie-token")
    store.save(two_part, key=KEY)
    assert (store.get("work").is_ready, store.get("work").key_status) == (False, "needs a secret key")
    store.save(two_part, secret="second-half")
    saved = store.get("work")
    assert (saved.is_ready, store.access(saved).secrets) == (True, [KEY, "second-half"])
    assert store.access(replace(saved, base_url="https://other.example")).secret == ""
    monkeypatch.setenv("WORK_SECRET", "from-a-variable")
    assert store.access(replace(saved, secret_variable="WORK_SECRET")).secret == "from-a-variable"


def test_a_preset_without_an_address_asks_for_one_and_then_takes_its_usual_key(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    store = new_store()
    azure = store.get("azure")
    assert (azure.is_ready, azure.key_status) == (False, "needs an address")
    with pytest.raises(InputError, match="needs the address of your server"):
        store.access(azure)
    assert store.access(replace(azure, base_url="https://mine.example")).key == KEY
