"""Downloads that go wrong. They run in this process, which is quicker than starting a worker for each."""

import errno
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.providers.embedded.asking import MODEL
from workbench.core.chunks import Note
from workbench.core.errors import ProviderError
from workbench.providers.embedded.catalogue import embedded_models
from workbench.providers.embedded.store import ModelStore
from workbench.providers.embedded.worker import graph
from workbench.providers.embedded.worker.preparation import prepare


@pytest.fixture
def store(hub, folder, monkeypatch):
    from huggingface_hub import close_session, constants

    # The library reads HF_ENDPOINT only once, when it is imported.
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.address + "/{repo_id}/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield ModelStore(folder, embedded_models()[MODEL])
    close_session()


def prepared(store):
    chunks = []
    prepare(store, chunks.append)
    assert store.is_intact()
    return chunks


def failure(store):
    with pytest.raises(ProviderError) as caught:
        prepare(store, lambda chunk: None)
    assert not store.is_present()
    return caught.value


@pytest.mark.parametrize(("status", "passing"), [(403, False), (404, False), (429, True), (503, True)])
def test_a_refusal_names_its_status(store, hub, status, passing):
    hub.status = status
    error = failure(store)
    assert (error.kind, error.passing) == ("network", passing)
    assert f"answered {status}" in error.message


def test_an_unreachable_hub_names_the_cause(store, hub):
    hub.stop()
    error = failure(store)
    assert error.kind == "network"
    assert "refused" in error.message


def test_a_broken_connection_is_reopened_where_it_broke(store, hub):
    hub.breaks_after = 70_000
    prepared(store)
    assert hub.weight_ranges() == [None, "bytes=70000-", "bytes=140000-"]


def test_a_download_that_gets_no_further_fails_and_can_restart_without_ranges(store, hub):
    hub.breaks_after, hub.ignores_ranges = 70_000, True
    assert failure(store).passing
    hub.breaks_after = None
    prepared(store)


def test_a_damaged_download_is_thrown_away(store, hub):
    hub.corrupts = True
    assert "model.safetensors arrived damaged" in failure(store).message
    hub.corrupts = False
    prepared(store)


@pytest.mark.parametrize("name", ["model.data", "model.onnx", "tokenizer.json", "manifest.json"])
@pytest.mark.parametrize("damage", ["scrambled", "deleted"])
def test_a_damaged_model_is_rebuilt_with_a_note(store, name, damage):
    prepared(store)
    path = store.ready / name
    original = path.read_bytes()
    path.unlink()
    if damage == "scrambled":
        path.write_bytes(original[::-1])
    assert "damaged" in next(chunk.text for chunk in prepared(store) if isinstance(chunk, Note))
    assert path.read_bytes() == original


def test_a_model_of_another_revision_is_not_used(store, folder):
    prepared(store)
    assert not ModelStore(folder, replace(store.model, revision="0" * 40)).is_present()


def test_too_little_space_is_reported_before_the_download(store, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=300 * 10**6))
    assert "needs 484 MB" in failure(store).message
    assert hub.requests == []


def test_a_disk_that_fills_up_keeps_the_download(store, hub, monkeypatch):
    def no_space(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(graph.GraphWriter, "save", no_space)
        assert "too full" in failure(store).message
    prepared(store)
    assert hub.weight_ranges() == [None]


def test_a_folder_that_cannot_be_made_is_named(store, folder):
    folder.write_text("a file is in the way")
    assert f"cannot be saved in {folder}" in failure(store).message
